#include "shaders/program/program.h"

#include <cstring>

#include "shaders/ir/memory_layout.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {
namespace {

/// `bits` is a `float` that is zero or a normal number of half precision.
std::uint64_t convert_to_half_bits(std::uint64_t bits) {
    const std::uint64_t magnitude = bits & 0x7FFFFFFF;
    constexpr std::uint64_t exponent_bias_difference = std::uint64_t{127 - 15} << 23;
    return (bits >> 16 & 0x8000) | (magnitude == 0 ? 0 : (magnitude - exponent_bias_difference) >> 13);
}

std::vector<std::uint32_t> get_record_words(const ShaderProgram& program) {
    if (program.module.find_struct("Record") == nullptr) return {0};
    const MemoryLayout layout = get_memory_layout(
        program.module, make_struct_type("Record"),
        program.target.profile == Profile::vulkan ? LayoutRules::std430 : LayoutRules::constant_buffer);
    if (layout.scalars.size() != program.record_values.size() + 1)
        throw IrError("`record_values` does not have one value for each scalar of `Record` after `index`");
    std::vector<std::uint32_t> words((layout.size + 3) / 4);
    for (std::size_t i = 0; i < program.record_values.size(); ++i) {
        const auto [base, offset] = layout.scalars[i + 1];
        const std::uint64_t value = program.record_values[i];
        const std::uint64_t bits = base == BaseType::float16 ? convert_to_half_bits(value) : value;
        std::memcpy(reinterpret_cast<std::byte*>(words.data()) + offset, &bits, get_bit_count(base) / 8);
    }
    return words;
}

}  // namespace

void remove_unused_entry_points(ShaderProgram& program) {
    const std::vector<std::string> names = get_entry_point_names(program.shape);
    std::erase_if(program.module.functions, [&](const Function& function) {
        return function.stage && std::ranges::count(names, function.name) == 0;
    });
}

ShaderFeatures get_used_features(const ShaderProgram& program, const std::vector<const Function*>& entry_points) {
    using enum ShaderFeature;
    const Usage usage = get_usage(program.module, entry_points);
    ShaderFeatures features;
    for (const std::string& name : usage.intrinsics) {
        if (const std::optional<ShaderFeature> feature = find_intrinsic(name)->feature) features.add(*feature);
    }
    for (const auto& [base, feature] : {std::pair{BaseType::int16, int16},
                                        {BaseType::uint16, int16},
                                        {BaseType::int64, int64},
                                        {BaseType::uint64, int64},
                                        {BaseType::float16, float16},
                                        {BaseType::float64, float64},
                                        {BaseType::ray_query, ray_query},
                                        {BaseType::hit_object, hit_objects}}) {
        if (usage.base_types.contains(base)) features.add(feature);
    }
    if (std::ranges::count(usage.globals, Storage::object_attributes, &Global::storage) > 0) features.add(hit_objects);
    for (const Function* entry_point : entry_points) {
        if (is_ray_tracing_stage(*entry_point->stage)) features.add(ray_pipeline);
        if (entry_point->stage == ShaderStage::vertex && program.shape.launch_stage == ShaderStage::vertex)
            features.add(vertex_stores);
        if (entry_point->stage == ShaderStage::fragment) features.add(fragment_stores);
    }
    if (features.has(hit_objects) && program.target.features.has(hit_objects_ext)) {
        const Usage all = get_usage(program.module, get_entry_points(program.module));
        if (std::ranges::none_of(all.intrinsics, [](const std::string& name) { return name.ends_with("_nv"); }))
            features.add(hit_objects_ext);
    }
    if (program.request.has_micromaps) {
        features.add(micromaps);
        if (features.has(ray_query) && program.target.features.has(micromap_query_mode))
            features.add(micromap_query_mode);
    }
    return features;
}

ProgramInterface get_program_interface(const ShaderProgram& program) {
    const Module& module = program.module;
    // Every hit group of triangles has two floats of attributes, and an unused payload is declared as one word.
    ProgramInterface result{get_used_features(program, get_entry_points(module)), 4, 8, get_record_words(program)};
    for (const Global& global : module.globals) {
        const auto include_in = [&](std::uint32_t& max_size) {
            max_size =
                std::max(max_size, (get_memory_layout(module, global.type, LayoutRules::scalar).size + 3) / 4 * 4);
        };
        using enum Storage;
        if (global.storage == payload || global.storage == incoming_payload) include_in(result.payload_size);
        if (global.storage == hit_attributes || global.storage == object_attributes) include_in(result.attribute_size);
        if (global.storage == specialization && !program.has_specialization_defaults)
            result.specialization_values.push_back(static_cast<std::uint32_t>(global.initializer->bits));
    }
    result.payload_size += program.shape.extra_payload_size;
    return result;
}

}  // namespace rayfuzz::shaders
