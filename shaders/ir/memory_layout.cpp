#include "shaders/ir/memory_layout.h"

#include <algorithm>
#include <bit>

namespace rayfuzz::shaders {
namespace {

constexpr std::uint32_t constant_buffer_row_size = 16;

std::uint32_t align_offset(std::uint32_t offset, std::uint32_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

void append_member(MemoryLayout& layout, const MemoryLayout& member, std::uint32_t alignment) {
    const std::uint32_t offset = align_offset(layout.size, alignment);
    for (const ScalarSlot& scalar : member.scalars) layout.scalars.push_back({scalar.base, offset + scalar.offset});
    layout.size = offset + member.size;
    layout.alignment = std::max(layout.alignment, alignment);
}

}  // namespace

MemoryLayout get_memory_layout(const Module& module, const Type& type, LayoutRules rules) {
    MemoryLayout layout;
    if (type.is_scalar_or_vector()) {
        const std::uint32_t scalar_size = get_bit_count(type.base) / 8;
        for (std::uint32_t i = 0; i < type.component_count; ++i) layout.scalars.push_back({type.base, i * scalar_size});
        layout.size = scalar_size * type.component_count;
        layout.alignment = rules == LayoutRules::std430 ? std::bit_ceil(layout.size) : scalar_size;
        return layout;
    }
    // In a constant buffer, each aggregate and each element starts a row, and no other member crosses the end of one.
    const bool has_rows = rules == LayoutRules::constant_buffer;
    if (type.is_struct()) {
        for (const Variable& field : module.get_struct(type.struct_name).fields) {
            const MemoryLayout member = get_memory_layout(module, field.type, rules);
            const std::uint32_t row_offset = align_offset(layout.size, member.alignment) % constant_buffer_row_size;
            const bool starts_row = has_rows && row_offset + member.size > constant_buffer_row_size;
            append_member(layout, member, starts_row ? constant_buffer_row_size : member.alignment);
        }
    } else {
        const MemoryLayout element = get_memory_layout(module, type.get_element_type(), rules);
        for (std::uint32_t i = 0; i < type.get_element_count(); ++i)
            append_member(layout, element, has_rows ? constant_buffer_row_size : element.alignment);
        // DXC reserves 32 bits for each component of the last row of a matrix.
        if (has_rows && type.is_matrix() && type.base == BaseType::float16) layout.size += element.size;
    }
    if (has_rows)
        layout.alignment = constant_buffer_row_size;
    else
        layout.size = align_offset(layout.size, layout.alignment);
    return layout;
}

}  // namespace rayfuzz::shaders
