#pragma once

#include <cstring>

#include "targets/gpu/device.h"

namespace rayfuzz::gpu {

/// A linear allocator over a few large buffers, which are reused across batches.
class Arena {
public:
    /// Sufficient for acceleration structures, scratch memory, shader tables and storage buffers in both APIs.
    static constexpr std::uint64_t alignment = 256;

    Arena(Device& device, MemoryKind memory) : device_(&device), memory_(memory) {}

    BufferRange allocate(std::uint64_t size, std::uint64_t range_alignment = alignment);

    template <class T>
    BufferRange upload(std::span<const T> values, std::uint64_t range_alignment = alignment) {
        const BufferRange range = allocate(values.size_bytes(), range_alignment);
        if (!values.empty()) std::memcpy(range.get_bytes().data(), values.data(), values.size_bytes());
        return range;
    }

    /// Frees every range, and the buffers that the last batch did not need.
    void reset();

private:
    Device* device_;
    MemoryKind memory_;
    std::vector<std::unique_ptr<Buffer>> buffers_;
    std::size_t buffer_index_ = 0;
    std::uint64_t used_size_ = 0;
};

struct Arenas {
    explicit Arenas(Device& owner)
        : upload(owner, MemoryKind::upload),
          readback(owner, MemoryKind::readback),
          scratch(owner, MemoryKind::device),
          constant(owner, MemoryKind::device),
          output(owner, MemoryKind::device),
          structure(owner, MemoryKind::structure) {}

    void reset() {
        for (Arena* arena : {&upload, &readback, &scratch, &constant, &output, &structure}) arena->reset();
    }

    // D3D12 gives a whole buffer one state, so shader inputs (`constant`) and outputs (`output`) use separate arenas.
    Arena upload, readback, scratch, constant, output, structure;
};

}  // namespace rayfuzz::gpu
