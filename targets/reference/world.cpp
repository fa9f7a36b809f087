#include "targets/reference/world.h"

#include <map>

namespace rayfuzz::reference {
namespace {

constexpr std::size_t leaf_size = 8;

}  // namespace

// The projection is a shear along the dominant axis, so the rounding of one coordinate does not affect the other.
Line::Line(DVec3 from, DVec3 along) : origin(from), direction(along) {
    const double length = get_max_norm(along);
    const auto [x, y, z] = along * (1 / length);
    if (std::abs(along.x) == length)
        right = {z, 0, -x}, up = DVec3{-y, x, 0} * std::copysign(1.0, x);
    else if (std::abs(along.z) == length)
        right = {0, -z, y}, up = DVec3{z, 0, -x} * std::copysign(1.0, z);
    else
        right = {0, -z, y}, up = DVec3{y, -x, 0} * std::copysign(1.0, y);
}

Bvh::Bvh(const Blas& blas, bool nan_as_zero) {
    for (std::uint32_t g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& geometry = blas.geometries[g];
        for (std::uint32_t p = 0; p < geometry.boxes.size(); ++p) {
            const Box& box = geometry.boxes[p];
            const DVec3 centre = (box.min.as<double>() + box.max.as<double>()) * 0.5;
            if (std::isnan(box.min.x)) continue;
            primitives_.push_back({g,
                                   p,
                                   {},
                                   box.is_inverted() ? centre : box.min.as<double>(),
                                   box.is_inverted() ? centre : box.max.as<double>()});
        }
        for (std::uint32_t p = 0; p < geometry.triangles.size(); ++p) {
            Primitive primitive{g, p};
            bool active = true;
            for (std::size_t i = 0; i < 3; ++i) {
                Vec3 vertex = geometry.triangles[p].vertices[i];
                if (nan_as_zero && i > 0 && std::isnan(vertex.x)) vertex.x = 0;
                primitive.vertices[i] = (geometry.transform ? geometry.transform->point(vertex) : vertex).as<double>();
                active &= !std::isnan(primitive.vertices[i].x);
            }
            primitive.low = min(primitive.vertices[0], min(primitive.vertices[1], primitive.vertices[2]));
            primitive.high = max(primitive.vertices[0], max(primitive.vertices[1], primitive.vertices[2]));
            if (active) primitives_.push_back(primitive);
        }
    }
    if (primitives_.size() > 2 * leaf_size) subdivide(0, primitives_.size());
}

void Bvh::assign_edge_owners(const Blas& blas) {
    using Position = std::array<float, 3>;
    using EdgeKey = std::tuple<std::array<std::array<float, 4>, 3>, Position, Position>;
    std::map<EdgeKey, std::vector<std::optional<bool>*>> edge_users;
    for (Primitive& primitive : primitives_) {
        const Geometry& geometry = blas.geometries[primitive.geometry];
        if (geometry.kind == PrimitiveKind::box || geometry.triangles[primitive.primitive].is_inactive()) continue;
        const auto& [a, b, c] = primitive.vertices;
        if (a == b || b == c || c == a) continue;
        const auto get_position = [&](std::size_t corner) {
            const Vec3 vertex = geometry.triangles[primitive.primitive].vertices[corner % 3];
            return Position{vertex.x, vertex.y, vertex.z};
        };
        for (std::size_t i = 0; i < 3; ++i) {
            const auto [first, second] = std::minmax({get_position(i + 1), get_position(i + 2)});
            edge_users[{geometry.transform.value_or(Transform{}).row_major(), first, second}].push_back(
                &primitive.owns_edge[i]);
        }
    }
    for (const auto& [edge, users] : edge_users) {
        if (users.size() != 2) continue;
        *users[0] = true;
        *users[1] = false;
    }
}

void Bvh::subdivide(std::size_t begin, std::size_t end) {
    const std::span primitives = std::span(primitives_).subspan(begin, end - begin);
    Node node{primitives[0].low, primitives[0].high, begin, end};
    for (const Primitive& primitive : primitives)
        node.low = min(node.low, primitive.low), node.high = max(node.high, primitive.high);
    const std::size_t self = nodes_.size();
    nodes_.push_back(node);
    if (primitives.size() > leaf_size) {
        const DVec3 size = node.high - node.low;
        const std::size_t axis = size.x == get_max_norm(size) ? 0 : size.y == get_max_norm(size) ? 1 : 2;
        std::ranges::nth_element(primitives, primitives.begin() + std::ssize(primitives) / 2, {},
                                 [&](const Primitive& primitive) { return primitive.low[axis]; });
        subdivide(begin, begin + primitives.size() / 2);
        subdivide(begin + primitives.size() / 2, end);
    }
    nodes_[self].skip = nodes_.size();
}

void Bvh::collect(const Line& line, std::vector<const Primitive*>& found) const {
    const auto append = [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) found.push_back(&primitives_[i]);
    };
    if (nodes_.empty()) append(0, primitives_.size());
    for (std::size_t i = 0; i < nodes_.size();) {
        const Node& node = nodes_[i];
        const auto [enter, leave] = intersect_bounds(line, node.low, node.high);
        if (enter <= leave && node.skip == i + 1) append(node.begin, node.end);
        i = enter <= leave ? i + 1 : node.skip;
    }
}

std::pair<double, double> intersect_bounds(const Line& line, DVec3 low, DVec3 high) {
    const double padding = 1e-9 * (get_max_norm(low) + get_max_norm(high) + get_max_norm(line.origin));
    std::pair<double, double> span{-infinity, infinity};
    const auto clip = [&](double from, double to, double step) {
        if (step == 0) {
            if (from > padding || to < -padding) span = {infinity, -infinity};
            return;
        }
        const double scale = 1 / step;
        span.first = std::max(span.first, (step > 0 ? from - padding : to + padding) * scale);
        span.second = std::min(span.second, (step > 0 ? to + padding : from - padding) * scale);
    };
    clip(low.x - line.origin.x, high.x - line.origin.x, line.direction.x);
    clip(low.y - line.origin.y, high.y - line.origin.y, line.direction.y);
    clip(low.z - line.origin.z, high.z - line.origin.z, line.direction.z);
    return span;
}

// Each vertex is projected along the ray on its own and rounded to single precision. The products below are then exact,
// so all triangles around an edge or vertex agree on which side of it the ray passes.
std::optional<TriangleIntersection> intersect_triangle(const Line& line, const Primitive& triangle, EdgeRule rule) {
    const std::array<DVec3, 3>& vertices = triangle.vertices;
    std::array<DVec3, 3> projected;
    for (std::size_t i = 0; i < 3; ++i) {
        const DVec3 from_origin = vertices[i] - line.origin;
        projected[i] = {static_cast<float>(dot(from_origin, line.right)), static_cast<float>(dot(from_origin, line.up)),
                        0};
    }
    const std::array weights{cross(projected[1], projected[2]).z, cross(projected[2], projected[0]).z,
                             cross(projected[0], projected[1]).z};
    const double total = weights[0] + weights[1] + weights[2];
    if (total == 0 || weights[0] * total < 0 || weights[1] * total < 0 || weights[2] * total < 0) return std::nullopt;
    const DVec3 normal = cross(vertices[1] - vertices[0], vertices[2] - vertices[0]);
    if (dot(normal, line.direction) == 0) return std::nullopt;

    for (std::size_t i = 0; i < 3; ++i) {
        if (weights[i] != 0 || rule == EdgeRule::all_triangles) continue;
        const DVec3 edge = projected[(i + 2) % 3] - projected[(i + 1) % 3];
        const bool is_on_hit_side = (edge.y != 0 ? edge.y : edge.x) * total > 0;
        const bool is_on_vertex = std::ranges::count(weights, 0.0) > 1;
        if (rule == EdgeRule::no_triangle ||
            !(is_on_vertex ? is_on_hit_side : triangle.owns_edge[i].value_or(is_on_hit_side)))
            return std::nullopt;
    }
    const double t = dot(vertices[0] - line.origin, normal) / dot(normal, line.direction);
    return TriangleIntersection{static_cast<float>(t),
                                {static_cast<float>(weights[1] / total), static_cast<float>(weights[2] / total)},
                                total < 0};
}

}  // namespace rayfuzz::reference
