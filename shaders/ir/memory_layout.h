// The sizes of types in memory, and the offsets of their scalars.
#pragma once

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

enum class LayoutRules : std::uint8_t {
    scalar,           ///< Payloads and attributes in both APIs.
    std430,           ///< Vulkan shader records.
    constant_buffer,  ///< D3D12 shader records.
};

struct ScalarSlot {
    BaseType base = BaseType::uint32;
    std::uint32_t offset = 0;  ///< In bytes.

    friend bool operator==(const ScalarSlot&, const ScalarSlot&) = default;
};

struct MemoryLayout {
    std::uint32_t size = 0, alignment = 1;  ///< In bytes.
    std::vector<ScalarSlot> scalars;        ///< In declaration order.
};

MemoryLayout get_memory_layout(const Module& module, const Type& type, LayoutRules rules);

}  // namespace rayfuzz::shaders
