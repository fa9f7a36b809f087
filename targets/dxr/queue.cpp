#include "targets/dxr/queue.h"

#include <utility>

namespace rayfuzz::dxr {
namespace {

using gpu::BufferRange;
using gpu::MemoryKind;

void unmap_readback(Buffer& buffer) {
    if (buffer.memory != MemoryKind::readback || std::exchange(buffer.mapped, nullptr) == nullptr) return;
    const D3D12_RANGE written_range{};
    RAYFUZZ_CALL_METHOD(*buffer.resource, Unmap, 0, &written_range);
}

}  // namespace

Queue::Queue(const Runtime& runtime) : device_(*runtime.device), checker_(runtime.checker) {
    constexpr D3D12_COMMAND_LIST_TYPE direct = D3D12_COMMAND_LIST_TYPE_DIRECT;
    const D3D12_COMMAND_QUEUE_DESC queue{.Type = direct};
    queue_ = create_object<ID3D12CommandQueue>(checker_, "CreateCommandQueue", [&](REFIID id, void** out) {
        return device_.CreateCommandQueue(&queue, id, out);
    });
    allocator_ = create_object<ID3D12CommandAllocator>(checker_, "CreateCommandAllocator", [&](REFIID id, void** out) {
        return device_.CreateCommandAllocator(direct, id, out);
    });
    commands_ = create_object<ID3D12GraphicsCommandList4>(checker_, "CreateCommandList", [&](REFIID id, void** out) {
        return device_.CreateCommandList(0, direct, allocator_.get(), nullptr, id, out);
    });
    fence_ = create_object<ID3D12Fence>(checker_, "CreateFence", [&](REFIID id, void** out) {
        return device_.CreateFence(0, D3D12_FENCE_FLAG_NONE, id, out);
    });
}

std::unique_ptr<gpu::Buffer> Queue::allocate(MemoryKind memory, std::uint64_t size) const {
    constexpr std::array<std::pair<D3D12_HEAP_TYPE, D3D12_RESOURCE_STATES>, 4> kinds = {
        {{D3D12_HEAP_TYPE_UPLOAD, D3D12_RESOURCE_STATE_GENERIC_READ},
         {D3D12_HEAP_TYPE_READBACK, D3D12_RESOURCE_STATE_COPY_DEST},
         {D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON},
         {D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE}}};
    const auto& kind = kinds[static_cast<std::size_t>(memory)];
    const D3D12_HEAP_PROPERTIES heap{.Type = kind.first};
    const bool is_host_visible = heap.Type != D3D12_HEAP_TYPE_DEFAULT;
    const D3D12_RESOURCE_DESC description{
        .Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
        .Width = size,
        .Height = 1,
        .DepthOrArraySize = 1,
        .MipLevels = 1,
        .SampleDesc = {1, 0},
        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
        .Flags = is_host_visible ? D3D12_RESOURCE_FLAG_NONE : D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
    auto buffer = std::make_unique<Buffer>();
    buffer->resource = create_object<ID3D12Resource>(checker_, "CreateCommittedResource", [&](REFIID id, void** out) {
        return device_.CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description, kind.second, nullptr, id,
                                               out);
    });
    buffer->memory = memory;
    buffer->size = size;
    buffer->address = RAYFUZZ_CALL_METHOD(*buffer->resource, GetGPUVirtualAddress);
    if (memory == MemoryKind::upload) map_buffer(*buffer, {});
    return buffer;
}

// Clearing needs descriptors, so a pattern is copied. Only builds and copies may write to acceleration structure
// memory.
void Queue::fill(const BufferRange& range, std::uint32_t word) {
    constexpr std::uint64_t pattern_size = 1 << 20;
    if (get_buffer(range).memory == MemoryKind::structure) return;
    std::unique_ptr<gpu::Buffer>& pattern = patterns_[word];
    if (!pattern) {
        pattern = allocate(MemoryKind::upload, pattern_size);
        std::fill_n(reinterpret_cast<std::uint32_t*>(pattern->mapped), pattern_size / sizeof word, word);
    }
    for (std::uint64_t filled_size = 0; filled_size < range.size; filled_size += pattern_size) {
        const std::uint64_t size = std::min(pattern_size, range.size - filled_size);
        copy({pattern.get(), 0, size}, range.get_subrange(filled_size, size));
    }
}

void Queue::copy(const BufferRange& from, const BufferRange& to) {
    prepare_access(from, D3D12_RESOURCE_STATE_COPY_SOURCE);
    prepare_access(to, D3D12_RESOURCE_STATE_COPY_DEST);
    RAYFUZZ_CALL_METHOD(*commands_, CopyBufferRegion, get_buffer(to).resource.get(), to.offset,
                        get_buffer(from).resource.get(), from.offset, from.size);
}

// Map is where D3D12 invalidates the CPU's caches, so readback memory is mapped again for each read.
std::span<const std::byte> Queue::read(const BufferRange& range) const {
    Buffer& buffer = get_buffer(range);
    unmap_readback(buffer);
    map_buffer(buffer, {range.offset, range.offset + range.size});
    return range.get_bytes();
}

void Queue::submit() {
    checker_.call("ID3D12GraphicsCommandList::Close", [&] { return commands_->Close(); });
    // A driver thread may fail during any of these calls, so all are reported under one name.
    checker_.call("ExecuteCommandLists", [&] {
        ID3D12CommandList* list = commands_.get();
        queue_->ExecuteCommandLists(1, &list);
        HRESULT result = queue_->Signal(fence_.get(), ++submission_count_);
        // A null event blocks. The supervisor enforces the timeout.
        if (SUCCEEDED(result)) result = fence_->SetEventOnCompletion(submission_count_, nullptr);
        if (SUCCEEDED(result)) checker_.require_no_device_error();
        return result;
    });
    for (Buffer* buffer : std::exchange(transitioned_buffers_, {})) buffer->state = D3D12_RESOURCE_STATE_COMMON;
    checker_.call("ID3D12CommandAllocator::Reset", [&] { return allocator_->Reset(); });
    checker_.call("ID3D12GraphicsCommandList::Reset", [&] { return commands_->Reset(allocator_.get(), nullptr); });
}

void Queue::prepare_access(const BufferRange& range, D3D12_RESOURCE_STATES state) {
    Buffer& buffer = get_buffer(range);
    unmap_readback(buffer);
    if (buffer.memory != MemoryKind::device || buffer.state == state) return;
    const D3D12_RESOURCE_BARRIER transition{.Transition = {buffer.resource.get(),
                                                           D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES,
                                                           std::exchange(buffer.state, state), state}};
    RAYFUZZ_CALL_METHOD(*commands_, ResourceBarrier, 1, &transition);
    transitioned_buffers_.push_back(&buffer);
}

std::uint64_t Queue::get_timestamp_frequency() const {
    UINT64 ticks_per_second = 0;
    return SUCCEEDED(RAYFUZZ_CALL_METHOD(*queue_, GetTimestampFrequency, &ticks_per_second)) ? ticks_per_second : 0;
}

void Queue::map_buffer(Buffer& buffer, const D3D12_RANGE& read_range) const {
    checker_.call("ID3D12Resource::Map",
                  [&] { return buffer.resource->Map(0, &read_range, reinterpret_cast<void**>(&buffer.mapped)); });
}

}  // namespace rayfuzz::dxr
