// The descriptors and pipeline layouts through which shaders reach their buffers and TLAS.
#pragma once

#include "targets/vulkan/context.h"

namespace rayfuzz::vulkan {

/// Set 0 has the buffers and the null TLAS. Set 1 has the scene's TLAS if shaders do not use its address.
class ShaderResources {
public:
    explicit ShaderResources(const Context& context);

    vk::PipelineLayout get_layout(shaders::TlasBinding tlas_binding) const { return *layouts_.at(tlas_binding); }

    /// Writes set 0 for `launches`, and frees the sets of the launches before them.
    void begin_launches(const gpu::Bindings& bindings, std::span<const gpu::Launch> launches);
    /// Binds the descriptor sets and push constants of `launch`.
    void bind(const vk::raii::CommandBuffer& commands, vk::PipelineBindPoint bind_point, const gpu::Launch& launch);

private:
    void add_layout(shaders::TlasBinding tlas_binding, const std::vector<vk::DescriptorSetLayout>& set_layouts);
    vk::DescriptorSet allocate_set(const vk::raii::DescriptorSetLayout& set_layout) const;

    const Context& context_;
    vk::raii::DescriptorSetLayout buffer_set_layout_ = nullptr;
    vk::raii::DescriptorSetLayout tlas_set_layout_ = nullptr;
    vk::raii::DescriptorSetLayout pushed_tlas_set_layout_ = nullptr;
    std::map<shaders::TlasBinding, vk::raii::PipelineLayout> layouts_;
    vk::raii::DescriptorPool pool_ = nullptr;
    std::uint32_t pool_set_count_ = 0;
    vk::DescriptorSet buffer_set_;
};

}  // namespace rayfuzz::vulkan
