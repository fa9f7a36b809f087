// A queue with one command buffer, which is recording except during a submission.
#pragma once

#include "targets/vulkan/context.h"

namespace rayfuzz::vulkan {

class Queue {
public:
    explicit Queue(const Context& context);

    const vk::raii::CommandBuffer& get_commands() const { return commands_; }
    void record_barrier() const;
    /// Runs the recorded commands and waits for them.
    void submit() const;

    /// Implements `StructureCommands::query_sizes`. `query_types` is indexed by SizeKind, and `record_query` records
    /// the command that writes the sizes of some structures to a pool.
    void query_sizes(
        std::span<gpu::SizeQuery> queries, const std::array<vk::QueryType, 2>& query_types,
        const std::function<void(std::span<const gpu::Structure>, vk::QueryType, vk::QueryPool)>& record_query) const;

private:
    void begin_commands() const;
    void record_barrier_before(vk::PipelineStageFlags stages, vk::AccessFlags access) const;

    const Context& context_;
    vk::raii::Queue queue_;
    vk::raii::CommandPool pool_;
    vk::raii::CommandBuffer commands_;
    vk::raii::Fence fence_;
};

}  // namespace rayfuzz::vulkan
