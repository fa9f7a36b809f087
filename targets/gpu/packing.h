// Packs a case's geometry and instances into the buffers that an acceleration structure build reads.
#pragma once

#include "scene/shader_table.h"
#include "targets/gpu/structure_commands.h"

namespace rayfuzz::gpu {

/// Selects the input of a structure's first build, or the input after its last update, which the case lists.
enum class Contents : std::uint8_t { initial, final };

struct PackedGeometry {
    GeometryInput input;  ///< Its addresses are zero.
    std::vector<std::byte> elements, indices, transform;
};

PackedGeometry pack_geometry(const Geometry& geometry, const Build& build, Contents contents);

/// `first_record` is the index of the case's first record in the hit group table, and `blas` has the address of
/// each BLAS.
std::vector<InstanceInput> pack_instances(const Case& scene, const ShaderTable& table, std::uint32_t first_record,
                                          std::span<const Address> blas, Contents contents);

}  // namespace rayfuzz::gpu
