#include "targets/gpu/pipeline.h"

namespace rayfuzz::gpu {

std::vector<GroupShader> get_group_shaders(const shaders::CompiledProgram& program, const shaders::ShaderGroup& group) {
    std::vector<GroupShader> group_shaders;
    for (const std::string* name : {&group.general, &group.intersection, &group.any_hit, &group.closest_hit}) {
        if (!name->empty()) group_shaders.push_back({program.entry_points.at(*name).stage, *name});
    }
    return group_shaders;
}

bool needs_explicit_stack_size(const shaders::PipelineShape& shape) {
    constexpr std::uint32_t default_callable_depth = 2;
    return shape.stack_size == shaders::StackSize::computed || shape.callable_depth > default_callable_depth;
}

std::uint64_t compute_stack_size(
    const shaders::CompiledProgram& program,
    const std::function<std::uint64_t(std::uint32_t, ShaderStage)>& get_shader_stack_size) {
    const shaders::PipelineShape& shape = program.shape;
    std::map<ShaderStage, std::uint64_t> max_sizes;
    for (std::uint32_t group = 0; group < shape.groups.size(); ++group) {
        for (const GroupShader& shader : get_group_shaders(program, shape.groups[group]))
            max_sizes[shader.stage] = std::max(max_sizes[shader.stage], get_shader_stack_size(group, shader.stage));
    }
    using enum ShaderStage;
    const std::uint64_t recursing_size = std::max(max_sizes[closest_hit], max_sizes[miss]);
    const std::uint64_t innermost_size = std::max(recursing_size, max_sizes[intersection] + max_sizes[any_hit]);
    const std::uint64_t tracing_size =
        shape.recursion_depth == 0 ? 0 : (shape.recursion_depth - 1) * recursing_size + innermost_size;
    return max_sizes[ray_generation] + tracing_size + shape.callable_depth * max_sizes[callable] +
           shape.extra_stack_size;
}

}  // namespace rayfuzz::gpu
