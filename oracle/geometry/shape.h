// Classifies primitives as regular, degenerate or inactive, after their geometry transform.
#pragma once

#include "scene/case.h"

namespace rayfuzz {

enum class Shape : std::uint8_t {
    regular,     ///< Includes a triangle with no area whose vertices a target may round off their line.
    collinear,   ///< A triangle with three distinct vertices that are on one line in every target.
    degenerate,  ///< A triangle with two equal vertices, or a box that is a point or inverted.
    inactive,
    late_nan,  ///< Inactive because of a NaN that is not the first coordinate.
};

/// `points` are the vertices of `triangle` after the transform of `geometry`.
Shape get_triangle_shape(const Triangle& triangle, const Geometry& geometry, const std::array<DVec3, 3>& points);

Shape get_box_shape(const Box& box);

}  // namespace rayfuzz
