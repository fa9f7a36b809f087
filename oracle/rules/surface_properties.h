// The part of the classification that does not depend on the ray: the effect of the geometry and instance flags.
#pragma once

#include <optional>

#include "oracle/geometry/interval.h"
#include "oracle/rules/interpretations.h"
#include "oracle/rules/rules.h"

namespace rayfuzz {

inline constexpr RayFlags skip_flags = RayFlag::skip_triangles | RayFlag::skip_procedural_primitives;
inline constexpr RayFlags face_cull_flags = RayFlag::cull_front_facing_triangles | RayFlag::cull_back_facing_triangles;
inline constexpr RayFlags opacity_cull_flags = RayFlag::cull_opaque | RayFlag::cull_non_opaque;

struct Opacity {
    bool opaque = false;
    Rule rule = Rule::opacity_geometry;  ///< The rule that decides `opaque`.
};

struct SurfaceProperties {
    Opacity opacity;
    std::uint16_t hit_kind = 0;  ///< For a triangle only. It is 0 if the facing is uncertain.
    RayFlags culling_flags;      ///< The ray flags that cull the surface.
    RayFlags force_flags;        ///< The ray flags that override `opacity`.
};

/// `clockwise` is the winding of a triangle as seen from the ray origin, and empty for an AABB. `opacity` is that of
/// the geometry or of the micro-triangle.
SurfaceProperties get_surface_properties(InstanceFlags instance, std::optional<Tristate> clockwise, Opacity opacity,
                                         const AllowedInterpretations& interpretations);

}  // namespace rayfuzz
