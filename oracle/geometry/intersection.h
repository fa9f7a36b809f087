// Ray-primitive intersection, with bounds on the results that single-precision arithmetic can give.
// The section "Rounding" of docs/oracle.md derives the bounds.
#pragma once

#include "oracle/geometry/object_ray.h"

namespace rayfuzz {

/// If `intersects` is `no`, only `nominal_t` and `barycentrics` have a meaning. They locate the ray in the triangle's
/// plane.
struct TriangleHit {
    Tristate intersects = Tristate::no;    ///< Ignores the ray extents.
    Tristate clockwise = Tristate::maybe;  ///< The winding as seen from the ray.
    double nominal_t = 0;
    Interval t;
    std::array<float, 2> barycentrics{};
    float barycentric_error = 0;
    std::uint8_t uncertain_edges = 0;  ///< Bit i is set if the ray may be on either side of the edge opposite vertex i.
};

TriangleHit intersect_triangle(const ObjectRay& ray, const PreparedPrimitive& triangle);

struct BoxHit {
    Tristate intersects = Tristate::no;  ///< Ignores the ray extents.
    Interval enter, leave;
};

BoxHit intersect_box(const ObjectRay& ray, const PreparedPrimitive& box);

struct RayPrimitivePair {
    std::uint32_t ray = 0, primitive = 0;
};

/// Each sets `hits[i]` to the result of the function above for `pairs[i]`, which indexes `rays` and `primitives`.
void intersect_triangles(const ObjectRays& rays, std::span<const PreparedPrimitive> primitives,
                         std::span<const RayPrimitivePair> pairs, std::span<TriangleHit> hits);
void intersect_boxes(const ObjectRays& rays, std::span<const PreparedPrimitive> primitives,
                     std::span<const RayPrimitivePair> pairs, std::span<BoxHit> hits);

/// Returns the t of a report at the fraction `along` of the way through a box.
Interval get_report_t_interval(const BoxHit& box_hit, double along);

}  // namespace rayfuzz
