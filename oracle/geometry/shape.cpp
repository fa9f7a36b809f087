#include "oracle/geometry/shape.h"

namespace rayfuzz {
namespace {

/// Determines which relations between the transformed vertices of a triangle hold however a target rounds.
class TransformedVertices {
public:
    TransformedVertices(const Triangle& triangle, const Geometry& geometry)
        : vertices_(triangle.vertices),
          format_(geometry.layout.vertex_format),
          transform_(geometry.transform.value_or(Transform{}).as<double>()) {}

    bool are_equal(std::size_t a, std::size_t b) const {
        return has_equal_coordinate(a, b, 0) && has_equal_coordinate(a, b, 1) && has_equal_coordinate(a, b, 2);
    }

    /// Vertices that are collinear in exact arithmetic stay collinear if no coordinate is rounded, or if all
    /// coordinates that vary between them come from identical rows of the transform.
    bool remain_collinear() const {
        bool is_exact = true;
        bool has_identical_rows = true;
        std::optional<std::size_t> varying_axis;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            if (has_equal_coordinate(0, 1, axis) && has_equal_coordinate(0, 2, axis)) continue;
            for (std::size_t corner = 0; corner < 3; ++corner) is_exact &= is_exact_coordinate(corner, axis);
            if (varying_axis)
                has_identical_rows &= transform_.row_major()[axis] == transform_.row_major()[*varying_axis];
            varying_axis = axis;
        }
        return is_exact || has_identical_rows;
    }

private:
    DVec3 get_products(std::size_t corner, std::size_t axis) const {
        return multiply_components(transform_.rows[axis], vertices_[corner].as<double>());
    }

    /// A coordinate is exact if its inputs are, and if every partial sum of its four terms is a float.
    bool is_exact_coordinate(std::size_t corner, std::size_t axis) const {
        const DVec3 products = get_products(corner, axis);
        for (std::size_t i = 0; i < 3; ++i) {
            if (products[i] != 0 && !is_decoded_exactly(format_, vertices_[corner][i])) return false;
        }
        const std::array terms{products.x, products.y, products.z, transform_.translation[axis]};
        for (unsigned subset = 1; subset < 1U << terms.size(); ++subset) {
            double sum = 0;
            for (std::size_t i = 0; i < terms.size(); ++i) sum += (subset >> i & 1) != 0 ? terms[i] : 0;
            if (static_cast<float>(sum) != sum) return false;
        }
        return true;
    }

    bool has_equal_coordinate(std::size_t a, std::size_t b, std::size_t axis) const {
        if (get_products(a, axis) == get_products(b, axis)) return true;
        const DVec3 row = transform_.rows[axis];
        return dot(row, vertices_[a].as<double>()) == dot(row, vertices_[b].as<double>()) &&
               is_exact_coordinate(a, axis) && is_exact_coordinate(b, axis);
    }

    std::array<Vec3, 3> vertices_;
    VertexFormat format_;
    DTransform transform_;
};

}  // namespace

Shape get_triangle_shape(const Triangle& triangle, const Geometry& geometry, const std::array<DVec3, 3>& points) {
    const auto& [a, b, c] = points;
    if (std::isnan(a.x)) return Shape::inactive;
    if (triangle.is_inactive()) return Shape::late_nan;
    if (cross(b - a, c - a) != DVec3{}) return Shape::regular;
    const TransformedVertices vertices(triangle, geometry);
    if (vertices.are_equal(0, 1) || vertices.are_equal(1, 2) || vertices.are_equal(2, 0)) return Shape::degenerate;
    return vertices.remain_collinear() ? Shape::collinear : Shape::regular;
}

Shape get_box_shape(const Box& box) {
    if (box.is_inactive()) return Shape::inactive;
    return box.is_inverted() || box.min == box.max ? Shape::degenerate : Shape::regular;
}

}  // namespace rayfuzz
