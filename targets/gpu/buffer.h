// Device memory, as Vulkan and D3D12 both provide it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace rayfuzz::gpu {

using Address = std::uint64_t;

enum class MemoryKind : std::uint8_t {
    upload,    ///< Written by the host.
    readback,  ///< Read by the host.
    device,
    structure,  ///< For acceleration structures and micromap arrays only.
};

class Buffer {
public:
    virtual ~Buffer() = default;

    std::uint64_t size = 0;
    Address address = 0;
    std::byte* mapped = nullptr;  ///< The host address of upload memory. For readback memory, see `Device::read`.
};

struct BufferRange {
    Buffer* buffer = nullptr;
    std::uint64_t offset = 0, size = 0;

    Address get_address() const { return buffer == nullptr ? 0 : buffer->address + offset; }
    std::span<std::byte> get_bytes() const { return {buffer->mapped + offset, size}; }
    BufferRange get_subrange(std::uint64_t from, std::uint64_t byte_count) const {
        return {buffer, offset + from, byte_count};
    }
};

}  // namespace rayfuzz::gpu
