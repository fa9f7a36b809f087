#pragma once

#include "targets/vulkan/queue.h"

namespace rayfuzz::vulkan {

/// Builds and copies the micromaps of VK_EXT_opacity_micromap, which have their own handle type and commands.
class ExtMicromaps final : public gpu::StructureCommands {
public:
    ExtMicromaps(const Context& context, const Queue& queue) : context_(context), queue_(queue) {}

    gpu::BuildSizes get_build_sizes(const gpu::BuildInput& input) override;
    gpu::Structure create_structure(gpu::StructureType type, const gpu::BufferRange& memory) override;
    void build(std::span<const gpu::BuildJob> jobs) override;
    void copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) override;
    void serialize(const gpu::Structure& from, const gpu::BufferRange& to) override;
    void deserialize(const gpu::BufferRange& from, const gpu::Structure& to) override;
    void query_sizes(std::span<gpu::SizeQuery> queries) override;

    void destroy_all() { micromaps_.clear(); }

private:
    const Context& context_;
    const Queue& queue_;
    std::vector<vk::raii::MicromapEXT> micromaps_;
};

}  // namespace rayfuzz::vulkan
