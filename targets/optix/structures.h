// Builds, updates and copies acceleration structures and micromap arrays.
#pragma once

#include <unordered_map>

#include "targets/gpu/arena.h"
#include "targets/optix/memory.h"

namespace rayfuzz::optix {

/// OptiX gives a structure its handle only when it is built or copied. So a gpu::Structure is identified by the address
/// of its memory, and this class maps that address to the handle.
class StructureBuilder final : public gpu::StructureCommands {
public:
    /// `arena` provides device memory that lives until `end_batch`.
    StructureBuilder(Context& context, MemoryManager& memory, gpu::Arena& arena);

    gpu::BuildSizes get_build_sizes(const gpu::BuildInput& input) override;
    gpu::Structure create_structure(gpu::StructureType type, const gpu::BufferRange& memory) override;
    void build(std::span<const gpu::BuildJob> jobs) override;
    void copy_structure(const gpu::Structure& from, const gpu::Structure& to, bool compact) override;
    void serialize(const gpu::Structure& from, const gpu::BufferRange& to) override;
    void deserialize(const gpu::BufferRange& from, const gpu::Structure& to) override;
    void query_sizes(std::span<gpu::SizeQuery> queries) override;

    /// Returns 0 for the address 0.
    OptixTraversableHandle get_handle(gpu::Address address) const;
    void end_batch() { structures_.clear(); }

private:
    struct StructureState {
        gpu::StructureType type = gpu::StructureType::blas;
        OptixTraversableHandle handle = 0;
    };

    void build_placeholder_array();
    std::vector<gpu::Address> upload_instances(std::span<const gpu::BuildJob> jobs);
    void enqueue_build(const gpu::BuildJob& job, gpu::Address instances, CUstream stream);
    void enqueue_relocation(const gpu::Structure& from, const gpu::Structure& to, CUstream stream);

    Context& context_;
    MemoryManager& memory_;
    gpu::Arena& arena_;
    std::unique_ptr<gpu::Buffer> placeholder_array_;
    std::unordered_map<gpu::Address, StructureState> structures_;
};

}  // namespace rayfuzz::optix
