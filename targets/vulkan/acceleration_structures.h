#pragma once

#include "targets/vulkan/queue.h"

namespace rayfuzz::vulkan {

/// Builds and copies acceleration structures, which include the micromaps of VK_KHR_opacity_micromap.
class AccelerationStructures final : public gpu::StructureCommands {
public:
    AccelerationStructures(const Context& context, const Queue& queue) : context_(context), queue_(queue) {}

    gpu::BuildSizes get_build_sizes(const gpu::BuildInput& input) override;
    gpu::Structure create_structure(gpu::StructureType type, const gpu::BufferRange& memory) override;
    void build(std::span<const gpu::BuildJob> jobs) override;
    void copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) override;
    void serialize(const gpu::Structure& from, const gpu::BufferRange& to) override;
    void deserialize(const gpu::BufferRange& from, const gpu::Structure& to) override;
    void query_sizes(std::span<gpu::SizeQuery> queries) override;

    void destroy_all() { structures_.clear(); }

private:
    const Context& context_;
    const Queue& queue_;
    std::vector<vk::raii::AccelerationStructureKHR> structures_;
};

}  // namespace rayfuzz::vulkan
