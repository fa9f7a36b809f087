// A queue with one command list, which is recording except during a submission, and the buffers that it uses.
#pragma once

#include "targets/dxr/runtime.h"

namespace rayfuzz::dxr {

struct Buffer final : gpu::Buffer {
    Com<ID3D12Resource> resource;
    gpu::MemoryKind memory{};
    /// Only device memory changes state, and it decays to the common state after each submission.
    D3D12_RESOURCE_STATES state = D3D12_RESOURCE_STATE_COMMON;
};

inline Buffer& get_buffer(const gpu::BufferRange& range) {
    return *static_cast<Buffer*>(range.buffer);
}

/// The public methods up to `submit` implement those of gpu::Device.
class Queue {
public:
    explicit Queue(const Runtime& runtime);

    std::unique_ptr<gpu::Buffer> allocate(gpu::MemoryKind memory, std::uint64_t size) const;
    void fill(const gpu::BufferRange& range, std::uint32_t word);
    void copy(const gpu::BufferRange& from, const gpu::BufferRange& to);
    std::span<const std::byte> read(const gpu::BufferRange& range) const;
    void submit();

    ID3D12GraphicsCommandList4& get_commands() const { return *commands_; }
    /// Records the transition that a write to or a read from `range` in `state` needs.
    void prepare_access(const gpu::BufferRange& range, D3D12_RESOURCE_STATES state);
    /// Returns the number of timestamp ticks per second, or 0 if the queue has no timestamps.
    std::uint64_t get_timestamp_frequency() const;

private:
    void map_buffer(Buffer& buffer, const D3D12_RANGE& read_range) const;

    ID3D12Device5& device_;
    const CallChecker& checker_;
    Com<ID3D12CommandQueue> queue_;
    Com<ID3D12CommandAllocator> allocator_;
    Com<ID3D12GraphicsCommandList4> commands_;
    Com<ID3D12Fence> fence_;
    UINT64 submission_count_ = 0;
    std::map<std::uint32_t, std::unique_ptr<gpu::Buffer>> patterns_;
    std::vector<Buffer*> transitioned_buffers_;
};

}  // namespace rayfuzz::dxr
