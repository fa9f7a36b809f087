// CUDA memory for the buffers of targets/gpu/.
#pragma once

#include <map>

#include "targets/gpu/buffer.h"
#include "targets/optix/context.h"

namespace rayfuzz::optix {

/// OptiX reads build inputs from device memory, so an upload buffer is host memory with a copy on the device.
class MemoryManager {
public:
    explicit MemoryManager(Context& context) : context_(context) {}

    /// The buffer must be destroyed before this object.
    std::unique_ptr<gpu::Buffer> allocate(gpu::MemoryKind kind, std::uint64_t size);

    /// Enqueues the copies of all upload buffers to the device.
    void flush_upload_buffers() const;
    /// Returns the host memory that corresponds to `address`, which is in an upload buffer.
    const std::byte* get_host_pointer(gpu::Address address) const;

    void enqueue_copy(const gpu::BufferRange& from, const gpu::BufferRange& to) const;

private:
    class CudaBuffer;

    Context& context_;
    std::map<gpu::Address, const gpu::Buffer*> upload_buffers_;
};

}  // namespace rayfuzz::optix
