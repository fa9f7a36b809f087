#include "shaders/transformations/apply.h"

#include <fmt/format.h>

#include "base/names.h"
#include "shaders/ir/checker.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

bool meets_requirement(const ShaderTarget& target, DeviceRequirement requirement) {
    using enum ShaderFeature;
    const ShaderFeatures features = target.features;
    switch (requirement) {
        case DeviceRequirement::types_16_bit: return features.has(int16) || features.has(float16);
        case DeviceRequirement::types_64_bit: return features.has(int64) || features.has(float64);
        case DeviceRequirement::query_structs: return target.profile == Profile::dxr;
        case DeviceRequirement::pipeline_queries: return features.includes({ray_pipeline, ray_query});
        case DeviceRequirement::vertex_queries: return features.has(vertex_stores);
        case DeviceRequirement::fragment_queries: return features.has(fragment_stores);
        case DeviceRequirement::hit_objects: return features.has(hit_objects);
        case DeviceRequirement::hit_objects_nv: return features.has(hit_objects) && target.language == Language::glsl;
        case DeviceRequirement::hit_objects_ext: return features.includes({hit_objects_ext, ray_query});
        default: return true;  // The others concern only the host.
    }
}

bool is_within_limits(const ShaderProgram& program, std::size_t max_inlined_size) {
    const ProgramInterface sizes = get_program_interface(program);
    return sizes.attribute_size <= max_attribute_size && sizes.payload_size <= max_payload_size &&
           4 * sizes.record_words.size() <= max_record_size && get_inlined_size(program.module) <= max_inlined_size;
}

/// glslang passes an element of an array of queries as a pointer, which SPIR-V forbids for a function's argument.
bool is_expressible_in_language(const ShaderProgram& program) {
    const auto is_query_element = [](const Expression& operand) {
        return operand.kind == ExpressionKind::index && operand.type.is_opaque();
    };
    const auto passes_query_element = [&](const Expression& call) {
        return call.kind == ExpressionKind::call && find_intrinsic(call.name) == nullptr &&
               std::ranges::any_of(call.operands, is_query_element);
    };
    return program.target.language != Language::glsl ||
           std::ranges::none_of(program.module.functions, [&](const Function& function) {
               return has_expression(function.body, passes_query_element);
           });
}

bool apply_transformation(ShaderProgram& program, std::size_t index, std::size_t max_inlined_size) {
    const TransformationType type = program.request.program.transformations[index].type;
    if (type == TransformationType::specialize) return true;
    if (!applies_to(type, program.target.api) || !meets_requirement(program.target, get_requirement(type)))
        return false;

    ShaderProgram result = program;
    try {
        RuleContext context(result, index);
        if (!get_rule(type).apply(context)) return false;
        context.add_pending_functions();
        check_module(result.module);
    } catch (const IrError& error) {
        throw IrError(fmt::format("transformation {} ({}): {}", index, get_name(type), error.what()));
    }
    if (!is_within_limits(result, max_inlined_size) || !is_expressible_in_language(result)) return false;
    program = std::move(result);
    return true;
}

}  // namespace

std::vector<bool> apply_transformations(ShaderProgram& program) {
    // Copies of calls multiply when a driver inlines them, and a slow compilation would be reported as a hang.
    constexpr std::size_t max_added_size = 20'000;
    const std::size_t max_inlined_size = get_inlined_size(program.module) + max_added_size;
    std::vector<bool> was_applied(program.request.program.transformations.size());
    for (std::size_t index = 0; index < was_applied.size(); ++index)
        was_applied[index] = apply_transformation(program, index, max_inlined_size);
    return was_applied;
}

}  // namespace rayfuzz::shaders
