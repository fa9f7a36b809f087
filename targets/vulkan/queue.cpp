#include "targets/vulkan/queue.h"

#include "platform/core/api_call.h"

namespace rayfuzz::vulkan {

Queue::Queue(const Context& context)
    : context_(context),
      queue_(context.device.getQueue(context.queue_family, 0)),
      pool_(context.device.createCommandPool({.queueFamilyIndex = context.queue_family})),
      commands_(std::move(context.device.allocateCommandBuffers({.commandPool = *pool_, .commandBufferCount = 1})[0])),
      fence_(context.device.createFence({})) {
    begin_commands();
}

void Queue::begin_commands() const {
    commands_.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
}

void Queue::record_barrier_before(vk::PipelineStageFlags stages, vk::AccessFlags access) const {
    const vk::MemoryBarrier memory_barrier{.srcAccessMask = vk::AccessFlagBits::eMemoryWrite, .dstAccessMask = access};
    commands_.pipelineBarrier(vk::PipelineStageFlagBits::eAllCommands, stages, {}, memory_barrier, {}, {});
}

void Queue::record_barrier() const {
    record_barrier_before(vk::PipelineStageFlagBits::eAllCommands,
                          vk::AccessFlagBits::eMemoryRead | vk::AccessFlagBits::eMemoryWrite);
}

void Queue::submit() const {
    record_barrier_before(vk::PipelineStageFlagBits::eHost, vk::AccessFlagBits::eHostRead);
    commands_.end();
    {
        // A driver thread may fail during either call, so both are reported under one name.
        const ApiCallScope scope("vkQueueSubmit");
        queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &*commands_}, *fence_);
        // The supervisor enforces the timeout.
        static_cast<void>(context_.device.waitForFences(*fence_, vk::True, UINT64_MAX));
    }
    context_.device.resetFences(*fence_);
    pool_.reset();
    begin_commands();
    context_.require_no_debug_messages();
}

void Queue::query_sizes(
    std::span<gpu::SizeQuery> queries, const std::array<vk::QueryType, 2>& query_types,
    const std::function<void(std::span<const gpu::Structure>, vk::QueryType, vk::QueryPool)>& record_query) const {
    std::vector<vk::raii::QueryPool> pools;
    for (const gpu::SizeQuery& query : queries) {
        const vk::QueryType type = query_types[static_cast<std::size_t>(query.kind)];
        const auto count = static_cast<std::uint32_t>(query.structures.size());
        pools.push_back(context_.device.createQueryPool({.queryType = type, .queryCount = count}));
        commands_.resetQueryPool(*pools.back(), 0, count);
        record_query(query.structures, type, *pools.back());
    }
    submit();
    for (std::size_t i = 0; i < queries.size(); ++i) {
        const auto count = static_cast<std::uint32_t>(queries[i].structures.size());
        queries[i].sizes =
            pools[i]
                .getResults<std::uint64_t>(0, count, count * sizeof(std::uint64_t), sizeof(std::uint64_t),
                                           vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait)
                .value;
    }
}

}  // namespace rayfuzz::vulkan
