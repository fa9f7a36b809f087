#include "oracle/geometry/exact_distances.h"

#include "oracle/geometry/exact_arithmetic.h"

namespace rayfuzz {
namespace {

bool tighten_box(const Candidates& candidates, Candidate& box) {
    if (!is_exact(candidates.scene(), candidates.ray(), box.id, *box.primitive)) return false;
    const DTransform& to_object = candidates.scene().instance(box.id.instance).to_object;
    const DVec3 origin = to_object.point(candidates.ray().origin.as<double>());
    const DVec3 direction = to_object.direction(candidates.ray().direction.as<double>());
    const double a = dot(box.primitive->points[0] - origin, direction) / dot(direction, direction);
    const double b = dot(box.primitive->points[1] - origin, direction) / dot(direction, direction);
    candidates.set_exact_t(box, Interval::exactly(std::min(a, b)), Interval::exactly(std::max(a, b)));
    return true;
}

bool tighten_triangle(const Candidates& candidates, Candidate& triangle, bool assume_exact_division) {
    const double t = static_cast<float>(triangle.nominal_t);
    if (std::abs(t - triangle.nominal_t) > 0x1p-48 * std::abs(t)) return false;
    // A target may multiply by the reciprocal of the determinant.
    const auto& [a, b, c] = triangle.primitive->points;
    const DVec3 direction =
        candidates.scene().instance(triangle.id.instance).to_object.direction(candidates.ray().direction.as<double>());
    if (!assume_exact_division && !is_power_of_two(dot(cross(b - a, c - a), direction))) return false;
    if (!is_exact(candidates.scene(), candidates.ray(), triangle.id, *triangle.primitive)) return false;
    candidates.set_exact_t(triangle, Interval::exactly(t));
    triangle.nominal_t = t;
    return true;
}

}  // namespace

bool is_exact(const PreparedScene& scene, const Ray& ray, PrimitiveId id, const PreparedPrimitive& primitive) {
    constexpr int float_bits = std::numeric_limits<float>::digits;
    const PreparedInstance& instance = scene.instance(id.instance);
    if (!instance.has_exact_transform || !primitive.has_exact_encoding || !is_scaled_axis(ray.direction.as<double>()))
        return false;
    const std::optional<Transform>& geometry_transform = scene.geometry(id).transform;
    const DVec3 origin = instance.to_object.point(ray.origin.as<double>());
    const DVec3 direction = instance.to_object.direction(ray.direction.as<double>());
    int product_bits = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // The distances of a box depend only on the axis of the ray.
        if (primitive.box != nullptr && direction[axis] == 0) continue;
        BitSpan sums;
        BitSpan factors;
        sums.add(origin[axis]);
        sums.add(instance.to_object.translation[axis]);
        if (geometry_transform) sums.add(geometry_transform->translation[axis]);
        for (const DVec3 point : primitive.points) {
            sums.add(point[axis]);
            factors.add(point[axis] - origin[axis]);
        }
        if (sums.get_bit_count() > float_bits - 1) return false;
        product_bits += factors.get_bit_count();
    }
    return product_bits <= float_bits;
}

bool has_uncertain_comparison(const Candidates& candidates) {
    constexpr CandidateIndex max_pairwise_count = 32;
    const bool axis_parallel = is_axis_parallel(candidates.ray().direction.as<double>());
    if (!axis_parallel && !candidates.scene().has_collinear_triangles()) return false;
    for (auto a = candidates.begin(); a != candidates.end(); ++a) {
        if (a->primitive->shape == Shape::collinear) return true;
        if (!axis_parallel || a->is_culled()) continue;
        if (a->in_range == Tristate::maybe || candidates.size() > max_pairwise_count) return true;
        const auto ties = [&](const Candidate& b) { return a->t.overlaps(b.t) && a->id != b.id && !b.is_culled(); };
        if (std::any_of(a + 1, candidates.end(), ties)) return true;
    }
    return false;
}

bool tighten_exact_distances(Candidates& candidates, Profile profile, bool assume_exact_division) {
    bool changed = false;
    for (Candidate& candidate : candidates) {
        const PreparedPrimitive& primitive = *candidate.primitive;
        // Vulkan defines only the lines that are parallel to an axis as degenerate.
        const DVec3 extent = primitive.extent;
        if (primitive.shape == Shape::collinear &&
            (profile == Profile::dxr || bound_cross(extent, extent) == DVec3{})) {
            candidate.intersects = Tristate::no;
            changed = true;
        }
        if (candidate.kind != Candidate::Kind::report && candidate.intersects == Tristate::yes &&
            candidates.scene().instance(candidate.id.instance).has_exact_transform) {
            changed |= candidate.kind == Candidate::Kind::box
                           ? tighten_box(candidates, candidate)
                           : tighten_triangle(candidates, candidate, assume_exact_division);
        }
    }
    return changed;
}

}  // namespace rayfuzz
