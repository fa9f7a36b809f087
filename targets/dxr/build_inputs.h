// Converts build inputs to D3D12 structures.
#pragma once

#include <deque>

#include "targets/dxr/com.h"
#include "targets/gpu/structure_commands.h"

namespace rayfuzz::dxr {

class BuildInputConverter {
public:
    /// The result points into `input` and into this object, until the next call.
    D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS convert_input(const gpu::BuildInput& input);

private:
    std::vector<D3D12_RAYTRACING_GEOMETRY_DESC> geometries_;
#if RAYFUZZ_HAS_D3D12_MICROMAPS
    void link_micromaps(D3D12_RAYTRACING_GEOMETRY_DESC& geometry, const gpu::MicromapLinkageInput& linkage);

    std::deque<std::pair<D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC, D3D12_RAYTRACING_GEOMETRY_OMM_LINKAGE_DESC>>
        linked_triangles_;
    D3D12_RAYTRACING_OPACITY_MICROMAP_ARRAY_DESC micromap_array_{};
#endif
};

}  // namespace rayfuzz::dxr
