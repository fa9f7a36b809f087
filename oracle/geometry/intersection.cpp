// The tests select among computed values instead of returning early, so that a loop over them can be vectorized.
#include "oracle/geometry/intersection.h"

namespace rayfuzz {
namespace {

// Outside this range, a product of three lengths can overflow or underflow a float.
constexpr double min_safe_length = 1e-9;
constexpr double max_safe_length = 1e11;

/// An absolute error that covers flushing a product of small components to zero.
constexpr double underflow_error = 0x1p-120;

RAYFUZZ_INLINE bool is_in_safe_range(const ObjectRay& ray, const PreparedPrimitive& primitive) {
    const double magnitude = get_max_norm(ray.origin) + get_max_norm(primitive.magnitude);
    return std::min(magnitude, ray.length) > min_safe_length && std::max(magnitude, ray.length) < max_safe_length;
}

/// Returns the values of t at which `ray` crosses the two faces of `box` that are perpendicular to `axis`.
RAYFUZZ_INLINE BoxHit intersect_slab(const ObjectRay& ray, const PreparedPrimitive& box, std::size_t axis,
                                     double depth) {
    const double component = std::abs(ray.direction[axis]);
    const double component_error = ray.direction_error[axis];
    const double sign = ray.direction[axis] < 0 ? -1 : 1;
    // If the sign of the component is uncertain, the ray counts as parallel to the slab, and its drift within `depth`
    // as an error of the origin. The large scale then maps "inside" to every t and "outside" to none.
    const bool is_parallel = component <= 2 * component_error;
    const double scale = is_parallel ? 1e100 : 1 / component;
    const double relative_drift = is_parallel ? 0 : 2 * component_error * scale;
    const double origin_error =
        ray.origin_error[axis] + underflow_error + (is_parallel ? depth * (component + component_error) : 0);
    const auto intersect_face = [&](double position) {
        const double distance = sign * (position - ray.origin[axis]);
        const double position_error = origin_error + ray.relative_error * std::abs(position);
        return Interval::around(distance * scale,
                                (position_error + relative_drift * (std::abs(distance) + position_error)) * scale);
    };
    const double low = box.points[0][axis];
    const double high = box.points[1][axis];
    return {.enter = intersect_face(sign < 0 ? high : low), .leave = intersect_face(sign < 0 ? low : high)};
}

RAYFUZZ_INLINE TriangleHit compute_triangle_hit(const ObjectRay& ray, const PreparedPrimitive& triangle) {
    const DVec3 a = triangle.points[0] - ray.origin;
    const DVec3 ab = triangle.points[1] - triangle.points[0];
    const DVec3 ac = triangle.points[2] - triangle.points[0];
    const DVec3 normal = cross(ab, ac);
    const DVec3 moment = cross(ray.direction, a);
    const double determinant = dot(normal, ray.direction);
    // Edge function i is the determinant times the barycentric weight of vertex i.
    const double e1 = -dot(moment, ac);
    const double e2 = dot(moment, ab);
    const double e0 = determinant - e1 - e2;

    const DVec3 abs_direction = abs_components(ray.direction);
    const double depth = ray.get_depth(max(abs_components(a), max(abs_components(a + ab), abs_components(a + ac))));
    const DVec3 position_error = ray.origin_error + (triangle.magnitude + abs_direction * depth) * ray.relative_error;
    const double product_error = underflow_error * (1 + ray.length) * (1 + ray.length);
    const double safe_edge_error =
        dot(position_error + ray.direction_error * depth, bound_cross(abs_direction, triangle.extent)) + product_error;
    const bool has_safe_extent = get_max_norm(triangle.extent) > min_safe_length;
    const double edge_error =
        is_in_safe_range(ray, triangle) && has_safe_extent ? safe_edge_error : Interval::unbounded;
    const bool is_miss = std::min(e0, std::min(e1, e2)) < -edge_error && std::max(e0, std::max(e1, e2)) > edge_error;

    // If the triangle is edge-on to within rounding, the division by the determinant can give any result.
    const double min_determinant = std::abs(determinant) - 3 * edge_error;
    const bool is_edge_on = min_determinant <= 0;
    const bool is_parallel = determinant == 0;
    const DVec3 t_axis{is_parallel ? ray.direction.x : normal.x, is_parallel ? ray.direction.y : normal.y,
                       is_parallel ? ray.direction.z : normal.z};
    const double reciprocal = 1 / dot(t_axis, ray.direction);
    const double max_reciprocal = 1 / min_determinant;
    const double t = dot(a, t_axis) * reciprocal;
    // The face areas of the bounding box bound both the normal and the products that cancel in computing it.
    const DVec3 face_areas = bound_cross(triangle.extent, triangle.extent) * 0.5;
    const double plane_error = dot(face_areas, position_error + ray.direction_error * std::abs(t));
    const DVec3 sheared_extent = triangle.extent + abs_direction * ray.get_depth(triangle.extent);
    const double interpolation_error = ray.relative_error / 4 * sheared_extent.x * sheared_extent.y * sheared_extent.z;
    const Interval t_bounds = Interval::around(t, (plane_error + interpolation_error + product_error) * max_reciprocal);
    const int uncertain_edges = (std::abs(e0) <= edge_error ? 1 : 0) | (std::abs(e1) <= edge_error ? 2 : 0) |
                                (std::abs(e2) <= edge_error ? 4 : 0);
    return {.intersects = is_miss                              ? Tristate::no
                          : is_edge_on || uncertain_edges != 0 ? Tristate::maybe
                                                               : Tristate::yes,
            .clockwise = is_edge_on ? Tristate::maybe : to_tristate(determinant < 0),
            .nominal_t = t,
            .t = {is_edge_on ? -Interval::unbounded : t_bounds.lo, is_edge_on ? Interval::unbounded : t_bounds.hi},
            .barycentrics = {static_cast<float>(is_edge_on ? 0 : e1 * reciprocal),
                             static_cast<float>(is_edge_on ? 0 : e2 * reciprocal)},
            .barycentric_error = static_cast<float>(is_edge_on ? Interval::unbounded : 4 * edge_error * max_reciprocal),
            .uncertain_edges = static_cast<std::uint8_t>(is_edge_on ? 0 : uncertain_edges)};
}

RAYFUZZ_INLINE BoxHit compute_box_hit(const ObjectRay& ray, const PreparedPrimitive& box) {
    const DVec3 low = box.points[0];
    const DVec3 high = box.points[1];
    const double depth = ray.get_depth(max(abs_components(low - ray.origin), abs_components(high - ray.origin)));
    const BoxHit x = intersect_slab(ray, box, 0, depth);
    const BoxHit y = intersect_slab(ray, box, 1, depth);
    const BoxHit z = intersect_slab(ray, box, 2, depth);
    const Interval enter{std::max(x.enter.lo, std::max(y.enter.lo, z.enter.lo)),
                         std::max(x.enter.hi, std::max(y.enter.hi, z.enter.hi))};
    const Interval leave{std::min(x.leave.lo, std::min(y.leave.lo, z.leave.lo)),
                         std::min(x.leave.hi, std::min(y.leave.hi, z.leave.hi))};
    // A ray enters a slab before it leaves it, even if the slab has no thickness, so only different axes are compared.
    const bool is_certain = x.enter.hi <= std::min(y.leave.lo, z.leave.lo) &&
                            y.enter.hi <= std::min(x.leave.lo, z.leave.lo) &&
                            z.enter.hi <= std::min(x.leave.lo, y.leave.lo);

    const bool is_inverted = low.x > high.x || low.y > high.y || low.z > high.z;
    const bool is_safe = is_in_safe_range(ray, box);
    const auto select_interval = [&](Interval computed) {
        return Interval{is_inverted ? 0
                        : is_safe   ? computed.lo
                                    : -Interval::unbounded,
                        is_inverted ? 0
                        : is_safe   ? computed.hi
                                    : Interval::unbounded};
    };
    const bool is_miss = is_inverted || (is_safe && enter.lo > leave.hi);
    return {is_miss                 ? Tristate::no
            : is_safe && is_certain ? Tristate::yes
                                    : Tristate::maybe,
            select_interval(enter), select_interval(leave)};
}

}  // namespace

TriangleHit intersect_triangle(const ObjectRay& ray, const PreparedPrimitive& triangle) {
    return compute_triangle_hit(ray, triangle);
}

BoxHit intersect_box(const ObjectRay& ray, const PreparedPrimitive& box) {
    return compute_box_hit(ray, box);
}

void intersect_triangles(const ObjectRays& rays, std::span<const PreparedPrimitive> primitives,
                         std::span<const RayPrimitivePair> pairs, std::span<TriangleHit> hits) {
    for_each_vectorized(pairs.size(), [=, &rays](std::size_t i) {
        hits[i] = compute_triangle_hit(rays.load(pairs[i].ray), primitives[pairs[i].primitive]);
    });
}

void intersect_boxes(const ObjectRays& rays, std::span<const PreparedPrimitive> primitives,
                     std::span<const RayPrimitivePair> pairs, std::span<BoxHit> hits) {
    for_each_vectorized(pairs.size(), [=, &rays](std::size_t i) {
        hits[i] = compute_box_hit(rays.load(pairs[i].ray), primitives[pairs[i].primitive]);
    });
}

Interval get_report_t_interval(const BoxHit& box_hit, double along) {
    const auto [enter, leave] = std::pair(box_hit.enter, box_hit.leave);
    // The shader's interpolation rounds three times.
    const double error = 0x1p-22 * std::max(std::abs(enter.lo), std::abs(leave.hi));
    if (box_hit.intersects != Tristate::yes) return {enter.lo - error, leave.hi + error};
    return {(1 - along) * enter.lo + along * leave.lo - error, (1 - along) * enter.hi + along * leave.hi + error};
}

}  // namespace rayfuzz
