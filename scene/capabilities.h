#pragma once

#include <string>

#include "scene/features.h"
#include "scene/trace.h"

namespace rayfuzz {

using VertexFormats = EnumSet<VertexFormat, vertex_format_count>;

/// The constant flags that generators use, and for which precompiled shaders exist.
inline constexpr std::array<RayFlags, 3> common_constant_flags = {
    RayFlag::accept_first_hit_and_end_search, RayFlag::force_opaque,
    RayFlag::cull_non_opaque | RayFlag::cull_back_facing_triangles};

/// The features of runner protocol 1. Features that were added later are supported only by targets that list them.
Features get_protocol_1_features();

/// Returns the later features that are new kinds of input and that `profile` allows. They need no new API calls, so a
/// target that passes its input through to the API can add them to `supported`.
Features get_extended_input_features(Profile profile);

/// The cases that a target can run.
struct Capabilities {
    Recording recording;
    Features supported;         ///< A case that has any other feature is skipped.
    Features refused;           ///< Exceptions to `supported`.
    Features ignored_features;  ///< Supported, but without effect on this target, so they are not generated.
    VertexFormats vertex_formats = VertexFormats::all();
    bool any_constant_flags = true;  ///< If false, only `common_constant_flags` are supported.
    std::uint32_t max_subdivision_level = max_micromap_level;  ///< For both micromap formats.

    /// Returns the features of protocol 1 that the API allows. A target then refuses what it lacks, and adds each later
    /// feature that it implements to `supported`.
    static Capabilities of(const Recording& recording);

    Features get_unsupported_features() const { return (Features::all() - supported) | refused; }
    Features get_generated_features() const { return supported - refused - ignored_features; }
    /// Returns the ray flags whose features are unsupported.
    RayFlags get_refused_ray_flags() const;

    /// Returns the reason why the target cannot run `scene`, or nullopt if it can.
    std::optional<std::string> obstacle(const Case& scene) const;
};

/// Returns the capabilities that `a` and `b` have in common, with the recording of `a`.
Capabilities intersect_capabilities(const Capabilities& a, const Capabilities& b);

}  // namespace rayfuzz
