// What all kinds of Vulkan pipeline have in common.
#pragma once

#include "targets/vulkan/context.h"

namespace rayfuzz::vulkan {

class Pipeline : public gpu::Pipeline {
public:
    Pipeline(const shaders::CompiledProgram& program, vk::PipelineBindPoint pipeline_bind_point)
        : gpu::Pipeline(program), bind_point(pipeline_bind_point) {}

    /// Records the commands that run `launch`. This pipeline and its resources must be bound.
    virtual void record_launch(const vk::raii::CommandBuffer& commands, const gpu::Launch& launch) const = 0;

    vk::PipelineBindPoint bind_point;
    std::vector<vk::raii::Pipeline> libraries;
    vk::raii::Pipeline handle = nullptr;
};

/// The shader modules and specialization constants of a program, for creating its pipeline.
class ShaderModules {
public:
    /// `program` must outlive this object.
    ShaderModules(const Context& context, const shaders::CompiledProgram& program);
    ShaderModules(const ShaderModules&) = delete;
    ShaderModules& operator=(const ShaderModules&) = delete;

    /// The result points into this object.
    vk::PipelineShaderStageCreateInfo get_stage_info(const std::string& entry_point) const;

private:
    const shaders::CompiledProgram& program_;
    std::vector<vk::raii::ShaderModule> modules_;
    std::vector<vk::SpecializationMapEntry> constants_;
    vk::SpecializationInfo specialization_;
};

std::unique_ptr<Pipeline> create_ray_tracing_pipeline(const Context& context, const shaders::CompiledProgram& program,
                                                      vk::PipelineLayout layout, bool allow_micromaps);

/// Creates a compute or graphics pipeline.
std::unique_ptr<Pipeline> create_query_pipeline(const Context& context, const shaders::CompiledProgram& program,
                                                vk::PipelineLayout layout);

}  // namespace rayfuzz::vulkan
