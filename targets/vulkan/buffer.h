#pragma once

#include "targets/vulkan/context.h"

namespace rayfuzz::vulkan {

/// Returns a buffer with its own allocation, and with every usage that rayfuzz needs.
std::unique_ptr<gpu::Buffer> allocate_buffer(const Context& context, gpu::MemoryKind memory, std::uint64_t size);

vk::Buffer get_buffer_handle(const gpu::BufferRange& range);

}  // namespace rayfuzz::vulkan
