#include "targets/vulkan/resources.h"

#include "targets/vulkan/buffer.h"
#include "targets/vulkan/build_info.h"

namespace rayfuzz::vulkan {
namespace {

constexpr vk::ShaderStageFlags all_stages = vk::ShaderStageFlagBits::eAll;
constexpr std::uint32_t buffer_binding_count = 3;

/// Calls `apply` with a write of `tlas` to one descriptor.
template <class Apply>
void write_tlas_descriptor(vk::DescriptorSet set, std::uint32_t binding, vk::AccelerationStructureKHR tlas,
                           const Apply& apply) {
    const vk::WriteDescriptorSetAccelerationStructureKHR structure{.accelerationStructureCount = 1,
                                                                   .pAccelerationStructures = &tlas};
    apply(vk::WriteDescriptorSet{.pNext = &structure,
                                 .dstSet = set,
                                 .dstBinding = binding,
                                 .descriptorCount = 1,
                                 .descriptorType = vk::DescriptorType::eAccelerationStructureKHR});
}

}  // namespace

ShaderResources::ShaderResources(const Context& context) : context_(context) {
    using enum vk::DescriptorType;
    using shaders::TlasBinding;
    const vk::raii::Device& device = context.device;
    const std::array<vk::DescriptorSetLayoutBinding, buffer_binding_count + 1> bindings = {{
        {0, eStorageBuffer, 1, all_stages},
        {1, eStorageBuffer, 1, all_stages},
        {2, eStorageBuffer, 1, all_stages},
        {3, eAccelerationStructureKHR, 1, all_stages},
    }};
    buffer_set_layout_ =
        device.createDescriptorSetLayout({.bindingCount = bindings.size(), .pBindings = bindings.data()});
    add_layout(TlasBinding::address, {*buffer_set_layout_});

    const vk::DescriptorSetLayoutBinding tlas{0, eAccelerationStructureKHR, 1, all_stages};
    tlas_set_layout_ = device.createDescriptorSetLayout({.bindingCount = 1, .pBindings = &tlas});
    add_layout(TlasBinding::descriptor, {*buffer_set_layout_, *tlas_set_layout_});
    if (!context.support.programs.has_root_descriptors) return;
    pushed_tlas_set_layout_ = device.createDescriptorSetLayout(
        {.flags = vk::DescriptorSetLayoutCreateFlagBits::ePushDescriptorKHR, .bindingCount = 1, .pBindings = &tlas});
    add_layout(TlasBinding::root_descriptor, {*buffer_set_layout_, *pushed_tlas_set_layout_});
}

void ShaderResources::add_layout(shaders::TlasBinding tlas_binding,
                                 const std::vector<vk::DescriptorSetLayout>& set_layouts) {
    const vk::PushConstantRange constants{all_stages, 0, sizeof(shaders::LaunchConstants)};
    layouts_.emplace(tlas_binding, context_.device.createPipelineLayout(
                                       {.setLayoutCount = static_cast<std::uint32_t>(set_layouts.size()),
                                        .pSetLayouts = set_layouts.data(),
                                        .pushConstantRangeCount = 1,
                                        .pPushConstantRanges = &constants}));
}

// Resetting the pool frees the set.
vk::DescriptorSet ShaderResources::allocate_set(const vk::raii::DescriptorSetLayout& set_layout) const {
    return context_.device
        .allocateDescriptorSets({.descriptorPool = *pool_, .descriptorSetCount = 1, .pSetLayouts = &*set_layout})[0]
        .release();
}

void ShaderResources::begin_launches(const gpu::Bindings& bindings, std::span<const gpu::Launch> launches) {
    using enum vk::DescriptorType;
    const auto set_count = static_cast<std::uint32_t>(launches.size() + 1);
    if (set_count <= pool_set_count_) {
        pool_.reset();
    } else {
        pool_set_count_ = set_count;
        const std::array<vk::DescriptorPoolSize, 2> sizes = {
            {{eStorageBuffer, buffer_binding_count}, {eAccelerationStructureKHR, set_count}}};
        pool_ = context_.device.createDescriptorPool({.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                                      .maxSets = set_count,
                                                      .poolSizeCount = sizes.size(),
                                                      .pPoolSizes = sizes.data()});
    }
    buffer_set_ = allocate_set(buffer_set_layout_);

    const auto get_buffer_info = [](const gpu::BufferRange& range) {
        return vk::DescriptorBufferInfo{get_buffer_handle(range), range.offset, range.size};
    };
    const std::array buffers{get_buffer_info(bindings.script), get_buffer_info(bindings.log),
                             get_buffer_info(bindings.state)};
    const vk::WriteDescriptorSet buffer_write{.dstSet = buffer_set_,
                                              .descriptorCount = buffer_binding_count,
                                              .descriptorType = eStorageBuffer,
                                              .pBufferInfo = buffers.data()};
    // Without null descriptors no ray uses the null TLAS, but its descriptor must still be valid.
    const gpu::Structure null_tlas = context_.support.has_null_descriptors ? gpu::Structure{} : launches[0].tlas;
    write_tlas_descriptor(buffer_set_, buffer_binding_count, get_structure_handle(null_tlas),
                          [&](const vk::WriteDescriptorSet& tlas_write) {
                              context_.device.updateDescriptorSets({buffer_write, tlas_write}, {});
                          });
}

void ShaderResources::bind(const vk::raii::CommandBuffer& commands, vk::PipelineBindPoint bind_point,
                           const gpu::Launch& launch) {
    const shaders::TlasBinding tlas_binding = launch.pipeline->shape.tlas_binding;
    const vk::PipelineLayout layout = get_layout(tlas_binding);
    commands.bindDescriptorSets(bind_point, layout, 0, buffer_set_, {});
    commands.pushConstants<shaders::LaunchConstants>(layout, all_stages, 0, launch.constants);
    if (tlas_binding == shaders::TlasBinding::root_descriptor) {
        write_tlas_descriptor(nullptr, 0, get_structure_handle(launch.tlas), [&](const vk::WriteDescriptorSet& write) {
            commands.pushDescriptorSetKHR(bind_point, layout, 1, write);
        });
    } else if (tlas_binding == shaders::TlasBinding::descriptor) {
        const vk::DescriptorSet set = allocate_set(tlas_set_layout_);
        write_tlas_descriptor(set, 0, get_structure_handle(launch.tlas), [&](const vk::WriteDescriptorSet& write) {
            context_.device.updateDescriptorSets(write, {});
        });
        commands.bindDescriptorSets(bind_point, layout, 1, set, {});
    }
}

}  // namespace rayfuzz::vulkan
