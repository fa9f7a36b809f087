// Creates the compute and graphics pipelines that run ray queries, and records their launches.
#include "targets/vulkan/pipeline.h"

namespace rayfuzz::vulkan {
namespace {

class ComputePipeline final : public Pipeline {
public:
    ComputePipeline(const Context& context, const shaders::CompiledProgram& program, vk::PipelineLayout layout)
        : Pipeline(program, vk::PipelineBindPoint::eCompute) {
        const ShaderModules modules(context, program);
        handle = context.device.createComputePipeline(
            nullptr, {.stage = modules.get_stage_info(shape.stages.at(0)), .layout = layout});
    }

    void record_launch(const vk::raii::CommandBuffer& commands, const gpu::Launch& launch) const override {
        commands.dispatch(launch.count_workgroups_along_x(), launch.constants.height, launch.depth);
    }
};

/// Draws without attachments: one point for each ray, or one triangle that covers a pixel for each ray.
class GraphicsPipeline final : public Pipeline {
public:
    GraphicsPipeline(const Context& context, const shaders::CompiledProgram& program, vk::PipelineLayout layout)
        : Pipeline(program, vk::PipelineBindPoint::eGraphics) {
        const vk::SubpassDescription subpass;
        render_pass_ = context.device.createRenderPass({.subpassCount = 1, .pSubpasses = &subpass});
        // Every device supports this size, which covers the largest square launch grid.
        constexpr std::uint32_t framebuffer_size = 4096;
        framebuffer_ = context.device.createFramebuffer(
            {.renderPass = *render_pass_, .width = framebuffer_size, .height = framebuffer_size, .layers = 1});

        const ShaderModules modules(context, program);
        std::vector<vk::PipelineShaderStageCreateInfo> stages;
        stages.reserve(shape.stages.size());
        for (const std::string& entry_point : shape.stages) stages.push_back(modules.get_stage_info(entry_point));
        const vk::PipelineVertexInputStateCreateInfo vertex_input;
        const vk::PipelineInputAssemblyStateCreateInfo assembly{.topology = launches_fragments()
                                                                                ? vk::PrimitiveTopology::eTriangleList
                                                                                : vk::PrimitiveTopology::ePointList};
        const vk::PipelineViewportStateCreateInfo viewport{.viewportCount = 1, .scissorCount = 1};
        const vk::PipelineRasterizationStateCreateInfo rasterization{
            .rasterizerDiscardEnable = launches_fragments() ? vk::False : vk::True, .lineWidth = 1};
        const vk::PipelineMultisampleStateCreateInfo multisampling;
        const std::array dynamic_states{vk::DynamicState::eViewport, vk::DynamicState::eScissor};
        const vk::PipelineDynamicStateCreateInfo dynamic_state{.dynamicStateCount = dynamic_states.size(),
                                                               .pDynamicStates = dynamic_states.data()};
        handle =
            context.device.createGraphicsPipeline(nullptr, {.stageCount = static_cast<std::uint32_t>(stages.size()),
                                                            .pStages = stages.data(),
                                                            .pVertexInputState = &vertex_input,
                                                            .pInputAssemblyState = &assembly,
                                                            .pViewportState = &viewport,
                                                            .pRasterizationState = &rasterization,
                                                            .pMultisampleState = &multisampling,
                                                            .pDynamicState = &dynamic_state,
                                                            .layout = layout,
                                                            .renderPass = *render_pass_});
    }

    void record_launch(const vk::raii::CommandBuffer& commands, const gpu::Launch& launch) const override {
        const vk::Rect2D area{.extent = launches_fragments()
                                            ? vk::Extent2D{launch.constants.width, launch.constants.height}
                                            : vk::Extent2D{1, 1}};
        commands.beginRenderPass({.renderPass = *render_pass_, .framebuffer = *framebuffer_, .renderArea = area},
                                 vk::SubpassContents::eInline);
        commands.setViewport(0, vk::Viewport{.width = static_cast<float>(area.extent.width),
                                             .height = static_cast<float>(area.extent.height),
                                             .maxDepth = 1});
        commands.setScissor(0, area);
        commands.draw(launches_fragments() ? 3 : launch.constants.width, 1, 0, 0);
        commands.endRenderPass();
    }

private:
    bool launches_fragments() const { return shape.launch_stage == ShaderStage::fragment; }

    vk::raii::RenderPass render_pass_ = nullptr;
    vk::raii::Framebuffer framebuffer_ = nullptr;
};

}  // namespace

std::unique_ptr<Pipeline> create_query_pipeline(const Context& context, const shaders::CompiledProgram& program,
                                                vk::PipelineLayout layout) {
    if (program.shape.launch_stage == ShaderStage::compute)
        return std::make_unique<ComputePipeline>(context, program, layout);
    return std::make_unique<GraphicsPipeline>(context, program, layout);
}

}  // namespace rayfuzz::vulkan
