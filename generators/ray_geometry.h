// Places primitives relative to the first ray of a case, for steps that simplify or rewrite it.
#pragma once

#include <functional>

#include "scene/case.h"

namespace rayfuzz {

struct ObjectSpaceRay {
    Vec3 origin, direction;
};

/// Calls `visit` for each geometry, with the first ray in the object space of the last instance of its BLAS.
void visit_geometries(Case& scene, const std::function<void(Geometry&, const ObjectSpaceRay&)>& visit);

/// Returns the triangle's vertices after the transform of `geometry`.
std::array<Vec3, 3> get_transformed_vertices(const Geometry& geometry, const Triangle& triangle);
/// Returns where the line of `ray` passes through the inside of the triangle, if it does.
std::optional<float> find_hit_distance(const std::array<Vec3, 3>& vertices, const ObjectSpaceRay& ray);

/// Returns a front-facing triangle across `ray` at `t`, or one beside the ray if there is no `t`.
Triangle make_triangle_across(const ObjectSpaceRay& ray, std::optional<float> t, AnyHit any_hit = AnyHit::accept);
/// Returns a box that `ray` passes through, with one report at `t`.
Box make_box_around(const ObjectSpaceRay& ray, float t, AnyHit any_hit);
/// Returns a box beside `ray` that has no reports.
Box make_box_beside(const ObjectSpaceRay& ray);

}  // namespace rayfuzz
