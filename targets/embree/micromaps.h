// Opacity micromaps, which Embree lacks, for its filter callback. The lookup shares no code with the oracle or the
// reference traverser.
#pragma once

#include "scene/case.h"

namespace rayfuzz::embree {

/// Returns the stored state at Embree's `u` and `v` on the triangle at `primitive`. `geometry` must have a linkage.
OpacityState sample_micromap(const Geometry& geometry, std::uint32_t primitive, float u, float v);

}  // namespace rayfuzz::embree
