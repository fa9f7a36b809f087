// The inputs of acceleration structures and micromap arrays, and the commands that build and copy them.
#pragma once

#include "scene/micromap_arrays.h"
#include "scene/opt_ins.h"
#include "targets/gpu/buffer.h"

namespace rayfuzz::gpu {

enum class StructureType : std::uint8_t { blas, tlas, micromap_array };

struct Structure {
    BufferRange memory;
    Address address = 0;       ///< 0 for a Vulkan micromap.
    std::uint64_t handle = 0;  ///< The API's handle, if it has one.
};

struct MicromapLinkageInput {
    const MicromapBinding* binding = nullptr;
    Address indices = 0;
    Structure array;  ///< Null if the binding has no array.
};

/// The offsets are not added to the addresses, because Vulkan takes them separately.
struct GeometryInput {
    PrimitiveKind kind = PrimitiveKind::triangle;
    GeometryFlags flags;
    std::uint32_t primitive_count = 0;
    Address elements = 0;  ///< Vertices or boxes.
    std::uint32_t stride = 0;
    std::uint32_t element_offset = 0;  ///< In bytes.
    VertexFormat vertex_format{};
    std::uint32_t vertex_count = 0;
    IndexFormat index_format = IndexFormat::none;
    Address indices = 0;
    std::uint32_t index_offset = 0;  ///< In bytes.
    Address transform = 0;
    std::uint32_t transform_offset = 0;  ///< In bytes.
    std::optional<MicromapLinkageInput> linkage;
};

/// The layout is the same in both APIs.
struct InstanceInput {
    std::array<std::array<float, 4>, 3> transform;
    std::uint32_t id_and_mask;
    std::uint32_t contribution_and_flags;
    Address blas;
};

struct MicromapArrayInput {
    std::span<const MicromapUsage> histogram;
    Address data = 0, descriptors = 0;
};

struct BuildInput {
    StructureType type = StructureType::blas;
    BuildFlags flags;
    BlasOptIns opt_ins;
    std::vector<GeometryInput> geometries;
    Address instances = 0;
    std::uint32_t instance_count = 0;
    MicromapArrayInput micromap_array;
};

struct BuildSizes {
    std::uint64_t structure = 0, build_scratch = 0, update_scratch = 0;
};

struct BuildJob {
    const BuildInput* input = nullptr;
    Structure destination;
    std::optional<Structure> source;  ///< Set for an update.
    BufferRange scratch;
};

enum class SizeKind : std::uint8_t { compacted, serialized };

struct SizeQuery {
    SizeKind kind = SizeKind::compacted;
    std::vector<Structure> structures;  ///< Not empty.
    std::vector<std::uint64_t> sizes;   ///< The result for each structure.
};

/// Commands are recorded, and run at `Device::submit`. All structures of one call have the same type.
class StructureCommands {
public:
    virtual ~StructureCommands() = default;

    virtual BuildSizes get_build_sizes(const BuildInput& input) = 0;
    /// The structure lives until `Device::end_batch`.
    virtual Structure create_structure(StructureType type, const BufferRange& memory) = 0;
    virtual void build(std::span<const BuildJob> jobs) = 0;
    virtual void copy_structure(const Structure& from, const Structure& to, bool compact) = 0;
    virtual void serialize(const Structure& from, const BufferRange& to) = 0;
    virtual void deserialize(const BufferRange& from, const Structure& to) = 0;
    /// Submits the recorded commands once, and sets the `sizes` of each query.
    virtual void query_sizes(std::span<SizeQuery> queries) = 0;
};

}  // namespace rayfuzz::gpu
