// The reference traverser's geometry, in double precision. It shares nothing with the oracle's.
#pragma once

#include <vector>

#include "scene/case.h"

namespace rayfuzz::reference {

struct Line {
    Line(DVec3 from, DVec3 along);

    DVec3 origin, direction;
    DVec3 right, up;  ///< The rows of a projection along `direction` that preserves handedness.
};

struct Primitive {
    std::uint32_t geometry = 0, primitive = 0;
    std::array<DVec3, 3> vertices;  ///< For a triangle only. The geometry transform is applied.
    DVec3 low, high;
    /// Overrides EdgeRule::one_side for the edge opposite each vertex. See `Bvh::assign_edge_owners`.
    std::array<std::optional<bool>, 3> owns_edge;
};

/// The active primitives of one BLAS, in a binary tree.
class Bvh {
public:
    /// With `nan_as_zero`, a triangle whose first coordinate is a number counts as active.
    Bvh(const Blas& blas, bool nan_as_zero);

    /// Makes one triangle the owner of each edge that exactly two triangles share, so that it is hit once even at a
    /// silhouette. `blas` is the argument of the constructor.
    void assign_edge_owners(const Blas& blas);

    /// Appends to `found` a superset of the primitives that `line` intersects. A small BVH appends all primitives.
    void collect(const Line& line, std::vector<const Primitive*>& found) const;

private:
    struct Node {
        DVec3 low, high;
        std::size_t begin = 0, end = 0;
        std::size_t skip = 0;  ///< The index of the next node outside this subtree.
    };

    void subdivide(std::size_t begin, std::size_t end);

    std::vector<Primitive> primitives_;
    std::vector<Node> nodes_;
};

/// Selects the triangles that are hit by a ray exactly on an edge.
enum class EdgeRule : std::uint8_t {
    one_side,  ///< The triangles on one side of the edge, as if the ray had an infinitesimal offset.
    all_triangles,
    no_triangle,
};

struct TriangleIntersection {
    float t = 0;
    std::array<float, 2> barycentrics{};
    bool clockwise = false;
};

std::optional<TriangleIntersection> intersect_triangle(const Line& line, const Primitive& triangle, EdgeRule rule);

/// Returns the range of t for which `line` is within the slightly padded bounds. It is empty if first > second.
std::pair<double, double> intersect_bounds(const Line& line, DVec3 low, DVec3 high);

}  // namespace rayfuzz::reference
