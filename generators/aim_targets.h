// The primitives that rays are aimed at, and points on them.
#pragma once

#include "generators/generator_context.h"

namespace rayfuzz {

/// A primitive in world space, as one corner and the edges that start there. The third edge of a triangle is zero.
struct AimTarget {
    Vec3 corner;
    std::array<Vec3, 3> edges;
    bool triangle = false;
    Vec3 axis_scales{1, 1, 1};  ///< Powers of two: how much larger than an ordinary primitive it is on each axis.
    std::uint32_t subdivision_level = 0;  ///< Of the micromap of a triangle.

    float get_scale() const { return get_max_norm(axis_scales); }
};

AimTarget make_aim_target(const Instance& instance, const Geometry& geometry, std::size_t primitive);

/// Returns all primitives of a small scene, or a sample of a large one. The result is never empty.
std::vector<AimTarget> choose_aim_targets(GeneratorContext& context, const Case& scene, bool has_mixed_scales);

/// On a subdivided triangle, the point is mostly near the center of a micro-triangle.
Vec3 choose_interior_point(GeneratorContext& context, const AimTarget& aim_target);

/// Returns a point on an edge of a triangle, which may be a vertex.
Vec3 choose_edge_point(GeneratorContext& context, const AimTarget& aim_target);

}  // namespace rayfuzz
