// Rewrites that keep the hits of a case and express them with fewer features, so that a bug minimizes to one trigger.
#pragma once

#include "generators/reduction_steps.h"

namespace rayfuzz {

/// Returns a step that multiplies every t by `factor`, a power of two. That can change the order of traversal.
ReductionStep make_distance_scaling_step(float factor);

/// Applies each geometry transform to its vertices, which can make triangles degenerate or inactive.
void bake_geometry_transforms(Case& scene);

/// Splits the reports of each box among copies of the box.
void separate_reports(Case& scene);

/// Replaces `from` with `to` in every ray, and in the constant flags. Returns whether any had it.
bool replace_ray_flag(Case& scene, RayFlag from, RayFlag to);

void move_opacity_into_geometry(Case& scene);
void replace_missing_shaders_with_opacity(Case& scene);
void move_winding_into_vertices(Case& scene);
void move_constant_flags_into_rays(Case& scene);

/// Transforms the rays into the object space of the instance at `instance_index`, and removes all instance transforms.
void move_into_object_space(Case& scene, std::size_t instance_index);

/// Scales the scene by a power of two, which keeps every t, so that the first ray's direction is close to 1.
void normalize_scale(Case& scene);

/// Moves the reflection of each mirrored transform into coordinate `axis` of the positions, which leaves the scene as
/// it is. For at least one of two axes, the transform does not become the identity.
void move_reflections_into_positions(Case& scene, std::size_t axis);

/// Half floats can hold most of what the other formats can, and also positions outside the unit cube.
void use_half_floats(Case& scene);

/// Keeps a hit that is exactly at TMin there.
void move_origin_to_tmin(Case& scene);

void round_rays(Case& scene, float step);

}  // namespace rayfuzz
