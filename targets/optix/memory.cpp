#include "targets/optix/memory.h"

#include <cstring>

namespace rayfuzz::optix {

class MemoryManager::CudaBuffer final : public gpu::Buffer {
public:
    explicit CudaBuffer(MemoryManager& manager) : manager_(manager) {}

    ~CudaBuffer() override {
        const CudaApi& cuda = manager_.context_.cuda;
        manager_.upload_buffers_.erase(address);
        if (address != 0) cuda.free_device_memory.call_ignoring_errors(address);
        if (mapped != nullptr) cuda.free_host_memory.call_ignoring_errors(mapped);
    }

private:
    MemoryManager& manager_;
};

std::unique_ptr<gpu::Buffer> MemoryManager::allocate(gpu::MemoryKind kind, std::uint64_t size) {
    using enum gpu::MemoryKind;
    auto buffer = std::make_unique<CudaBuffer>(*this);
    buffer->size = size;
    if (kind == upload || kind == readback) context_.cuda.allocate_host_memory(&buffer->mapped, size);
    if (kind != readback) context_.cuda.allocate_device_memory(&buffer->address, size);
    if (kind == upload) upload_buffers_[buffer->address] = buffer.get();
    return buffer;
}

void MemoryManager::flush_upload_buffers() const {
    for (const auto& [address, buffer] : upload_buffers_)
        context_.cuda.copy_to_device(address, buffer->mapped, buffer->size, context_.stream);
}

const std::byte* MemoryManager::get_host_pointer(gpu::Address address) const {
    const gpu::Buffer& buffer = *std::prev(upload_buffers_.upper_bound(address))->second;
    return buffer.mapped + (address - buffer.address);
}

void MemoryManager::enqueue_copy(const gpu::BufferRange& from, const gpu::BufferRange& to) const {
    const CudaApi& cuda = context_.cuda;
    const bool is_to_host = to.buffer->address == 0;
    const bool is_from_host = from.buffer->mapped != nullptr;
    if (is_from_host && is_to_host)
        std::memcpy(to.get_bytes().data(), from.get_bytes().data(), from.size);
    else if (is_from_host)
        cuda.copy_to_device(to.get_address(), from.get_bytes().data(), from.size, context_.stream);
    else if (is_to_host)
        cuda.copy_to_host(to.get_bytes().data(), from.get_address(), from.size, context_.stream);
    else
        cuda.copy_on_device(to.get_address(), from.get_address(), from.size, context_.stream);
}

}  // namespace rayfuzz::optix
