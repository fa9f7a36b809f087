#pragma once

#include "targets/dxr/build_inputs.h"
#include "targets/dxr/queue.h"

namespace rayfuzz::dxr {

/// Builds and copies acceleration structures and micromap arrays.
class Structures final : public gpu::StructureCommands {
public:
    Structures(const Runtime& runtime, Queue& queue) : device_(*runtime.device), queue_(queue) {}

    gpu::BuildSizes get_build_sizes(const gpu::BuildInput& input) override;
    gpu::Structure create_structure(gpu::StructureType type, const gpu::BufferRange& memory) override;
    void build(std::span<const gpu::BuildJob> jobs) override;
    void copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) override;
    void serialize(const gpu::Structure& from, const gpu::BufferRange& to) override;
    void deserialize(const gpu::BufferRange& from, const gpu::Structure& to) override;
    void query_sizes(std::span<gpu::SizeQuery> queries) override;

private:
    ID3D12Device5& device_;
    Queue& queue_;
    BuildInputConverter converter_;
    std::unique_ptr<gpu::Buffer> postbuild_buffer_, postbuild_readback_;
};

}  // namespace rayfuzz::dxr
