#include "targets/dxr/structures.h"

#include <cstring>

namespace rayfuzz::dxr {
namespace {

/// Both postbuild structures begin with the size.
std::size_t get_postbuild_stride(gpu::SizeKind kind) {
    return kind == gpu::SizeKind::compacted
               ? sizeof(D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_COMPACTED_SIZE_DESC)
               : sizeof(D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_SERIALIZATION_DESC);
}

}  // namespace

gpu::BuildSizes Structures::get_build_sizes(const gpu::BuildInput& input) {
    const auto inputs = converter_.convert_input(input);
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes{};
    RAYFUZZ_CALL_METHOD(device_, GetRaytracingAccelerationStructurePrebuildInfo, &inputs, &sizes);
    return {sizes.ResultDataMaxSizeInBytes, sizes.ScratchDataSizeInBytes, sizes.UpdateScratchDataSizeInBytes};
}

gpu::Structure Structures::create_structure(gpu::StructureType /*type*/, const gpu::BufferRange& memory) {
    return {memory, memory.get_address()};
}

void Structures::build(std::span<const gpu::BuildJob> jobs) {
    for (const gpu::BuildJob& job : jobs) queue_.prepare_access(job.scratch, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    for (const gpu::BuildJob& job : jobs) {
        D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC description{
            job.destination.address, converter_.convert_input(*job.input), job.source ? job.source->address : 0,
            job.scratch.get_address()};
        if (job.source) description.Inputs.Flags |= D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PERFORM_UPDATE;
        RAYFUZZ_CALL_METHOD(queue_.get_commands(), BuildRaytracingAccelerationStructure, &description, 0, nullptr);
    }
}

void Structures::copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) {
    RAYFUZZ_CALL_METHOD(queue_.get_commands(), CopyRaytracingAccelerationStructure, to.address, from.address,
                        compact ? D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_COMPACT
                                : D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_CLONE);
}

void Structures::serialize(const gpu::Structure& from, const gpu::BufferRange& to) {
    queue_.prepare_access(to, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    RAYFUZZ_CALL_METHOD(queue_.get_commands(), CopyRaytracingAccelerationStructure, to.get_address(), from.address,
                        D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_SERIALIZE);
}

void Structures::deserialize(const gpu::BufferRange& from, const gpu::Structure& to) {
    queue_.prepare_access(from, D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE);
    RAYFUZZ_CALL_METHOD(queue_.get_commands(), CopyRaytracingAccelerationStructure, to.address, from.get_address(),
                        D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE_DESERIALIZE);
}

void Structures::query_sizes(std::span<gpu::SizeQuery> queries) {
    std::uint64_t total_size = 0;
    for (const gpu::SizeQuery& query : queries)
        total_size += get_postbuild_stride(query.kind) * query.structures.size();
    if (!postbuild_buffer_ || postbuild_buffer_->size < total_size) {
        postbuild_buffer_ = queue_.allocate(gpu::MemoryKind::device, 2 * total_size);
        postbuild_readback_ = queue_.allocate(gpu::MemoryKind::readback, 2 * total_size);
    }
    const gpu::BufferRange postbuild_range{postbuild_buffer_.get(), 0, total_size};
    const gpu::BufferRange readback_range{postbuild_readback_.get(), 0, total_size};
    queue_.prepare_access(postbuild_range, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    for (gpu::Address destination = postbuild_range.get_address(); const gpu::SizeQuery& query : queries) {
        std::vector<gpu::Address> addresses(query.structures.size());
        std::ranges::transform(query.structures, addresses.begin(), &gpu::Structure::address);
        const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_DESC description{
            destination, query.kind == gpu::SizeKind::compacted
                             ? D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_COMPACTED_SIZE
                             : D3D12_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO_SERIALIZATION};
        RAYFUZZ_CALL_METHOD(queue_.get_commands(), EmitRaytracingAccelerationStructurePostbuildInfo, &description,
                            static_cast<UINT>(addresses.size()), addresses.data());
        destination += get_postbuild_stride(query.kind) * addresses.size();
    }
    queue_.copy(postbuild_range, readback_range);
    queue_.submit();
    for (const std::byte* result = queue_.read(readback_range).data(); gpu::SizeQuery& query : queries) {
        query.sizes.resize(query.structures.size());
        for (std::uint64_t& size : query.sizes) {
            std::memcpy(&size, result, sizeof size);
            result += get_postbuild_stride(query.kind);
        }
    }
}

}  // namespace rayfuzz::dxr
