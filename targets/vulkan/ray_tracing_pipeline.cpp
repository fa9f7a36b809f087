// Creates a ray tracing pipeline and its libraries, and records its launches.
#include <cstring>

#include "targets/vulkan/pipeline.h"

namespace rayfuzz::vulkan {
namespace {

class RayTracingPipeline final : public Pipeline {
public:
    explicit RayTracingPipeline(const shaders::CompiledProgram& program)
        : Pipeline(program, vk::PipelineBindPoint::eRayTracingKHR) {}

    void record_launch(const vk::raii::CommandBuffer& commands, const gpu::Launch& launch) const override {
        if (stack_size) commands.setRayTracingPipelineStackSizeKHR(*stack_size);
        const gpu::ShaderTables& tables = launch.tables;
        const auto get_region = [&](const gpu::BufferRange& table) {
            return vk::StridedDeviceAddressRegionKHR{table.get_address(), tables.stride, table.size};
        };
        const vk::TraceRaysIndirectCommandKHR size{launch.constants.width, launch.constants.height, launch.depth};
        if (launch.indirect.buffer == nullptr) {
            commands.traceRaysKHR(get_region(tables.launch), get_region(tables.miss), get_region(tables.hit),
                                  get_region(tables.callable), size.width, size.height, size.depth);
        } else {
            std::memcpy(launch.indirect.get_bytes().data(), &size, sizeof size);
            commands.traceRaysIndirectKHR(get_region(tables.launch), get_region(tables.miss), get_region(tables.hit),
                                          get_region(tables.callable), launch.indirect.get_address());
        }
    }

    std::optional<std::uint32_t> stack_size;
};

vk::PipelineCreateFlags get_pipeline_flags(PipelineFlags case_flags, bool allow_micromaps) {
    using enum vk::PipelineCreateFlagBits;
    vk::PipelineCreateFlags flags;
    if (case_flags.has(PipelineFlag::skip_triangles)) flags |= eRayTracingSkipTrianglesKHR;
    if (case_flags.has(PipelineFlag::skip_procedural_primitives)) flags |= eRayTracingSkipAabbsKHR;
    if (allow_micromaps) flags |= eRayTracingOpacityMicromapEXT;
    return flags;
}

vk::ShaderGroupShaderKHR to_group_shader(ShaderStage stage) {
    using enum vk::ShaderGroupShaderKHR;
    switch (stage) {
        case ShaderStage::intersection: return eIntersection;
        case ShaderStage::any_hit: return eAnyHit;
        case ShaderStage::closest_hit: return eClosestHit;
        default: return eGeneral;
    }
}

/// The stages and groups that one call of vkCreateRayTracingPipelinesKHR compiles.
class GroupList {
public:
    explicit GroupList(const ShaderModules& modules) : modules_(modules) {}

    void add_group(const shaders::ShaderGroup& group) {
        using enum vk::RayTracingShaderGroupTypeKHR;
        groups.push_back({.type = !group.general.empty()       ? eGeneral
                                  : group.intersection.empty() ? eTrianglesHitGroup
                                                               : eProceduralHitGroup,
                          .generalShader = add_stage(group.general),
                          .closestHitShader = add_stage(group.closest_hit),
                          .anyHitShader = add_stage(group.any_hit),
                          .intersectionShader = add_stage(group.intersection)});
    }

    std::vector<vk::PipelineShaderStageCreateInfo> stages;
    std::vector<vk::RayTracingShaderGroupCreateInfoKHR> groups;

private:
    std::uint32_t add_stage(const std::string& entry_point) {
        if (entry_point.empty()) return vk::ShaderUnusedKHR;
        const auto [entry, is_new] = stage_indices_.emplace(entry_point, static_cast<std::uint32_t>(stages.size()));
        if (is_new) stages.push_back(modules_.get_stage_info(entry_point));
        return entry->second;
    }

    const ShaderModules& modules_;
    std::map<std::string, std::uint32_t> stage_indices_;
};

struct PipelineLinker {
    /// Creates `library`, or the pipeline if it is absent. Returns null if that would have no groups.
    vk::raii::Pipeline link(std::optional<std::uint32_t> library) {
        const shaders::PipelineShape& shape = program.shape;
        GroupList list(modules);
        for (std::uint32_t i = 0; i < shape.groups.size(); ++i) {
            if (shape.groups[i].library != library) continue;
            list.add_group(shape.groups[i]);
            linked_groups.push_back(i);
        }
        std::vector<vk::Pipeline> children;
        for (std::uint32_t i = 0; i < shape.libraries.size(); ++i) {
            if (shape.libraries[i].parent != library) continue;
            if (vk::raii::Pipeline child = link(i); *child)
                children.push_back(*libraries.emplace_back(std::move(child)));
        }
        if (list.groups.empty() && children.empty()) return nullptr;

        const vk::PipelineLibraryCreateInfoKHR library_info{.libraryCount = static_cast<std::uint32_t>(children.size()),
                                                            .pLibraries = children.data()};
        const vk::RayTracingPipelineInterfaceCreateInfoKHR sizes{
            .maxPipelineRayPayloadSize = program.host_interface.payload_size,
            .maxPipelineRayHitAttributeSize = program.host_interface.attribute_size};
        const auto stack_size_state = vk::DynamicState::eRayTracingPipelineStackSizeKHR;
        const vk::PipelineDynamicStateCreateInfo dynamic_state{.dynamicStateCount = 1,
                                                               .pDynamicStates = &stack_size_state};
        return context.device.createRayTracingPipelineKHR(
            nullptr, nullptr,
            {.flags = library ? flags | vk::PipelineCreateFlagBits::eLibraryKHR : flags,
             .stageCount = static_cast<std::uint32_t>(list.stages.size()),
             .pStages = list.stages.data(),
             .groupCount = static_cast<std::uint32_t>(list.groups.size()),
             .pGroups = list.groups.data(),
             .maxPipelineRayRecursionDepth = shape.recursion_depth,
             .pLibraryInfo = children.empty() ? nullptr : &library_info,
             .pLibraryInterface = library || !children.empty() ? &sizes : nullptr,
             .pDynamicState = gpu::needs_explicit_stack_size(shape) ? &dynamic_state : nullptr,
             .layout = layout});
    }

    const Context& context;
    const shaders::CompiledProgram& program;
    vk::PipelineLayout layout;
    vk::PipelineCreateFlags flags;
    std::vector<vk::raii::Pipeline>& libraries;
    ShaderModules modules{context, program};
    /// Indices into `shape.groups`, in Vulkan's order: a pipeline's own groups, then those of each of its libraries.
    std::vector<std::uint32_t> linked_groups;
};

}  // namespace

std::unique_ptr<Pipeline> create_ray_tracing_pipeline(const Context& context, const shaders::CompiledProgram& program,
                                                      vk::PipelineLayout layout, bool allow_micromaps) {
    auto pipeline = std::make_unique<RayTracingPipeline>(program);
    PipelineLinker linker{context, program, layout, get_pipeline_flags(program.shape.flags, allow_micromaps),
                          pipeline->libraries};
    pipeline->handle = linker.link(std::nullopt);

    // A handle is 32 bytes on every device.
    const auto group_count = static_cast<std::uint32_t>(linker.linked_groups.size());
    const std::vector<gpu::ShaderId> ids = pipeline->handle.getRayTracingShaderGroupHandlesKHR<gpu::ShaderId>(
        0, group_count, group_count * sizeof(gpu::ShaderId));
    std::vector<std::uint32_t> vulkan_indices(group_count);
    for (std::uint32_t i = 0; i < group_count; ++i) {
        pipeline->group_ids[linker.linked_groups[i]] = ids[i];
        vulkan_indices[linker.linked_groups[i]] = i;
    }
    if (gpu::needs_explicit_stack_size(program.shape)) {
        pipeline->stack_size =
            static_cast<std::uint32_t>(gpu::compute_stack_size(program, [&](std::uint32_t group, ShaderStage stage) {
                return pipeline->handle.getRayTracingShaderGroupStackSizeKHR(vulkan_indices[group],
                                                                             to_group_shader(stage));
            }));
    }
    return pipeline;
}

}  // namespace rayfuzz::vulkan
