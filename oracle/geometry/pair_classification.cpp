// Turns the pairs of a ray and a primitive that the BVH selects into candidates.
#include "oracle/geometry/candidate_collector.h"

namespace rayfuzz {

CandidateCollector::GeometrySurface CandidateCollector::get_surface(PrimitiveId id,
                                                                    std::optional<Tristate> clockwise) const {
    const PreparedScene& scene = packet_[0].scene();
    const SurfaceProperties properties = packet_[0].classifier().get_surface(id, clockwise);
    const FlagCombination combination{.instance = scene.instance(id.instance).source->flags,
                                      .geometry = scene.geometry(id).flags,
                                      .surface = !clockwise                                   ? Surface::box
                                                 : properties.hit_kind == hit_kind_front_face ? Surface::front
                                                                                              : Surface::back};
    return {properties, combination, FlagCombinations::get_index(combination)};
}

/// Adds the coverage of a primitive without a micromap, and returns whether it is a candidate.
RAYFUZZ_INLINE bool CandidateCollector::record_hit(RayState& ray, const GeometrySurface& surface, Tristate intersects,
                                                   Tristate in_range) const {
    const bool is_hit = logical_and(intersects, in_range) == Tristate::yes;
    ray.hit_count += is_hit ? 1 : 0;
    if (options_.combinations != nullptr)
        options_.combinations->add(surface.combination_index + ray.combination_offset, is_hit);
    const Tristate max_kept_result =
        ray.omitting_flags.has(surface.properties.culling_flags) ? Tristate::maybe : Tristate::yes;
    // The subtraction maps `no` to the largest value, so that one branch tests both conditions.
    return static_cast<unsigned>(intersects) - 1 < static_cast<unsigned>(max_kept_result);
}

void CandidateCollector::add_triangles(std::uint32_t instance, std::span<const PreparedPrimitive> triangles,
                                       std::span<const RayPrimitivePair> pairs) {
    intersect_triangles(object_rays_, triangles, pairs, triangle_hits_);
    std::optional<std::uint32_t> geometry;
    bool has_micromaps = false;
    std::array<GeometrySurface, 3> surfaces;  // For each value of `TriangleHit::clockwise`.
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const PreparedPrimitive& triangle = triangles[pairs[i].primitive];
        const PrimitiveId id{instance, triangle.geometry, triangle.index};
        if (geometry != id.geometry) [[unlikely]] {
            geometry = id.geometry;
            has_micromaps = packet_[0].scene().geometry(id).linkage.has_value();
            surfaces = {get_surface(id, Tristate::no), get_surface(id, Tristate::maybe),
                        get_surface(id, Tristate::yes)};
        }
        RayState& ray = *instance_rays_[pairs[i].ray];
        TriangleHit& hit = triangle_hits_[i];
        if (triangle.shape > Shape::collinear) hit = ray.candidates->apply_triangle_shape(hit, triangle.shape);
        const GeometrySurface& surface = surfaces[static_cast<std::size_t>(hit.clockwise)];
        if (hit.intersects == Tristate::no) continue;
        if (has_micromaps)
            add_micromap_triangle(ray, id, triangle, hit, surface);
        else if (record_hit(ray, surface, hit.intersects, ray.candidates->is_triangle_in_range(hit.t)))
            ray.candidates->add_triangle(id, triangle, hit, surface.properties);
    }
}

void CandidateCollector::add_micromap_triangle(RayState& ray, PrimitiveId id, const PreparedPrimitive& triangle,
                                               const TriangleHit& hit, const GeometrySurface& surface) const {
    const Candidate& candidate = ray.candidates->add_triangle(id, triangle, hit, surface.properties);
    if (logical_and(candidate.intersects, candidate.in_range) != Tristate::yes) return;
    ++ray.hit_count;
    if (options_.combinations == nullptr || candidate.classification.has_uncertain_state) return;
    FlagCombination combination = surface.combination;
    combination.ray = ray.candidates->ray().flags | ray.candidates->scene().source().program.constant_flags;
    combination.state = candidate.classification.state;
    options_.combinations->add(FlagCombinations::get_index(combination));
}

void CandidateCollector::add_boxes(std::uint32_t instance, std::span<const PreparedPrimitive> boxes,
                                   std::span<const RayPrimitivePair> pairs) {
    intersect_boxes(object_rays_, boxes, pairs, box_hits_);
    std::optional<std::uint32_t> geometry;
    GeometrySurface surface;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const PreparedPrimitive& box = boxes[pairs[i].primitive];
        const PrimitiveId id{instance, box.geometry, box.index};
        if (geometry != id.geometry) [[unlikely]] {
            geometry = id.geometry;
            surface = get_surface(id, std::nullopt);
        }
        if (box.shape == Shape::inactive) continue;
        RayState& ray = *instance_rays_[pairs[i].ray];
        const BoxHit& hit = box_hits_[i];
        if (record_hit(ray, surface, hit.intersects, ray.candidates->is_box_in_range(hit.enter, hit.leave)) ||
            (options_.scope == CandidateScope::everything && box.has_fixed_report))
            ray.candidates->add_box(id, box, hit, surface.properties);
    }
}

}  // namespace rayfuzz
