#include "targets/optix/pipeline.h"

#include "targets/optix/cuda_emitter.h"

namespace rayfuzz::optix {

static_assert(sizeof(gpu::ShaderId) == OPTIX_SBT_RECORD_HEADER_SIZE);

// The default stack size is sufficient for a base program.
LinkedPipeline::LinkedPipeline(Context& context, const shaders::CompiledProgram& program, const std::string& code,
                               bool allow_micromaps)
    : Pipeline(program),
      module_(nullptr, context.functions.optixModuleDestroy),
      pipeline_(nullptr, context.functions.optixPipelineDestroy) {
    const OptixModuleCompileOptions module_options{};
    const OptixPipelineCompileOptions options{
        .traversableGraphFlags = OPTIX_TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_LEVEL_INSTANCING,
        .numPayloadValues = static_cast<int>(program.host_interface.payload_size / 4),
        .numAttributeValues = static_cast<int>(program.host_interface.attribute_size / 4),
        .pipelineLaunchParamsVariableName = launch_parameters_name,
        .usesPrimitiveTypeFlags =
            static_cast<unsigned>(OPTIX_PRIMITIVE_TYPE_FLAGS_TRIANGLE | OPTIX_PRIMITIVE_TYPE_FLAGS_CUSTOM),
        .allowOpacityMicromaps = allow_micromaps ? 1 : 0};
    OptixModule module = nullptr;
    RAYFUZZ_CALL_OPTIX(context, optixModuleCreate, context.handle, &module_options, &options, code.data(), code.size(),
                       nullptr, nullptr, &module);
    module_.reset(module);

    for (std::size_t i = 0; i < shape.groups.size(); ++i) group_ids[i] = add_group(context, program, shape.groups[i]);
    // A null record needs the header of a group that has no programs.
    null_miss_id = add_group(context, {.kind = OPTIX_PROGRAM_GROUP_KIND_MISS, .miss = {}});
    null_hit_id = add_group(context, {.kind = OPTIX_PROGRAM_GROUP_KIND_HITGROUP, .hitgroup = {}});

    std::vector<OptixProgramGroup> groups(groups_.size());
    std::ranges::transform(groups_, groups.begin(), [](const auto& group) { return group.get(); });
    const OptixPipelineLinkOptions link_options{.maxTraceDepth = shape.recursion_depth};
    OptixPipeline pipeline = nullptr;
    RAYFUZZ_CALL_OPTIX(context, optixPipelineCreate, context.handle, &options, &link_options, groups.data(),
                       static_cast<unsigned>(groups.size()), nullptr, nullptr, &pipeline);
    pipeline_.reset(pipeline);
}

gpu::ShaderId LinkedPipeline::add_group(Context& context, const OptixProgramGroupDesc& description) {
    const OptixProgramGroupOptions options{};
    OptixProgramGroup group = nullptr;
    RAYFUZZ_CALL_OPTIX(context, optixProgramGroupCreate, context.handle, &description, 1U, &options, nullptr, nullptr,
                       &group);
    groups_.emplace_back(group, context.functions.optixProgramGroupDestroy);
    gpu::ShaderId header{};
    RAYFUZZ_CALL_OPTIX(context, optixSbtRecordPackHeader, group, header.data());
    return header;
}

gpu::ShaderId LinkedPipeline::add_group(Context& context, const shaders::CompiledProgram& program,
                                        const shaders::ShaderGroup& group) {
    using enum ShaderStage;
    std::map<ShaderStage, std::string> symbols;
    for (const auto& [stage, name] : gpu::get_group_shaders(program, group))
        symbols[stage] = get_entry_symbol(stage, name);
    const auto get_module = [&](ShaderStage stage) { return symbols.contains(stage) ? module_.get() : nullptr; };
    const auto get_symbol = [&](ShaderStage stage) {
        return symbols.contains(stage) ? symbols[stage].c_str() : nullptr;
    };
    if (symbols.contains(ray_generation))
        return add_group(
            context, {.kind = OPTIX_PROGRAM_GROUP_KIND_RAYGEN, .raygen = {module_.get(), get_symbol(ray_generation)}});
    if (symbols.contains(miss))
        return add_group(context, {.kind = OPTIX_PROGRAM_GROUP_KIND_MISS, .miss = {module_.get(), get_symbol(miss)}});
    if (symbols.contains(callable)) {
        return add_group(context,
                         {.kind = OPTIX_PROGRAM_GROUP_KIND_CALLABLES,
                          .callables = {.moduleCC = module_.get(), .entryFunctionNameCC = get_symbol(callable)}});
    }
    return add_group(context, {.kind = OPTIX_PROGRAM_GROUP_KIND_HITGROUP,
                               .hitgroup = {get_module(closest_hit), get_symbol(closest_hit), get_module(any_hit),
                                            get_symbol(any_hit), get_module(intersection), get_symbol(intersection)}});
}

}  // namespace rayfuzz::optix
