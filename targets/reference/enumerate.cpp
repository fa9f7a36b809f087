// Collects the candidates of a ray, and applies the flags and masks to each.
#include <bit>

#include "scene/script.h"
#include "targets/reference/traverser.h"

namespace rayfuzz::reference {

void Traverser::collect_candidates() {
    candidates_.clear();
    visits_.clear();
    const bool uses_previous_tlas = site_.ray_index > 0 && has_fault(Effect::previous_lanes_tlas);
    if (scene_.rays[site_.ray_index - (uses_previous_tlas ? 1 : 0)].null_tlas) return;

    for (std::uint32_t i = 0; i < scene_.instances.size(); ++i) {
        const Instance& instance = scene_.instances[i];
        if (!instance.blas) continue;
        const Line line{to_object_[i].point(ray().origin.as<double>()),
                        to_object_[i].direction(ray().direction.as<double>())};
        primitives_.clear();
        bvhs_[*instance.blas].collect(line, primitives_);
        for (const Primitive* primitive : primitives_) {
            const Candidate candidate{.id = {i, primitive->geometry, primitive->primitive}};
            select_primitive(candidate.id);
            if (has_fault(Effect::lost)) continue;
            site_.geometry->kind == PrimitiveKind::box ? collect_box(candidate, line, *primitive)
                                                       : collect_triangle(candidate, line, *primitive);
        }
    }
}

void Traverser::collect_triangle(Candidate candidate, const Line& line, const Primitive& primitive) {
    const EdgeRule rule = has_fault(Effect::edge_missed) ? EdgeRule::no_triangle
                          : has_fault(Effect::edge_hit_twice) || follows_other(Ambiguity::shared_edge)
                              ? EdgeRule::all_triangles
                              : EdgeRule::one_side;
    Primitive widened;
    const auto& [a, b, c] = primitive.vertices;
    const bool is_widened = has_fault(Effect::degenerate_hit) && (c == a || c == b);
    if (is_widened) widened.vertices = {a, b, c + DVec3{4, 0, 0}};
    const std::optional<TriangleIntersection> intersection =
        intersect_triangle(line, is_widened ? widened : primitive, rule);
    if (!intersection) return;
    if (has_fault(Effect::closed_at_tmin) ? intersection->t < ray().tmin : intersection->t <= ray().tmin) return;
    if (has_fault(Effect::closed_at_tmax) ? intersection->t > ray().tmax : intersection->t >= ray().tmax) return;
    candidate.intersection = *intersection;
    apply_flags(candidate, true);
    if (!candidate.culled)
        add_candidate(candidate, !forbids_duplicates() || (is_query() && follows_other(Ambiguity::no_duplicate_query)));
}

void Traverser::collect_box(Candidate candidate, const Line& line, const Primitive& primitive) {
    const double scale = has_fault(Effect::stale_position) ? site_.blas->build.initial_scale : 1;
    const auto [enter, leave] = intersect_bounds(line, primitive.low * scale, primitive.high * scale);
    candidate.intersection.t = std::nextafter(static_cast<float>(enter), -infinity);
    candidate.required =
        enter <= leave && enter <= ray().tmax && leave >= ray().tmin && primitive.low != primitive.high;
    if (!candidate.required &&
        !chooser_->choose_option(std::bit_cast<Key>(candidate.intersection.t) ^ candidate.id.primitive, 16))
        return;
    apply_flags(candidate, false);
    if (candidate.culled && !(candidate.is_culled_only_by_opacity && !is_query() &&
                              choose_other(Ambiguity::culled_box_shader, candidate.intersection.t)))
        return;
    add_candidate(candidate, !(forbids_duplicates() && follows_other(Ambiguity::no_duplicate_rerun)));
}

void Traverser::add_candidate(const Candidate& candidate, bool may_repeat) {
    const auto key = std::bit_cast<Key>(candidate.intersection.t);
    const std::uint32_t repeat_count = !may_repeat                     ? 0
                                       : has_fault(Effect::duplicated) ? 1
                                                                       : chooser_->choose_repeat_count(key);
    const auto lane_offset = static_cast<Key>(has_fault(Effect::order_depends_on_lane) ? site_.ray_index : 0);
    for (std::uint32_t i = 0; i <= repeat_count; ++i)
        visits_.push_back({key + i * 0x5000'0000 + lane_offset, static_cast<std::uint32_t>(candidates_.size())});
    candidates_.push_back(candidate);
}

// Each later flag overrides the earlier ones.
bool Traverser::apply_force_flags(bool opaque) const {
    const InstanceFlags instance = site_.instance->flags;
    const auto force = [&](bool to_opaque, bool to_non_opaque) { opaque = to_opaque || (opaque && !to_non_opaque); };
    const auto force_by_instance = [&] {
        const bool is_misnumbered =
            follows_other(Ambiguity::page_enum_values) && instance.has(InstanceFlag::force_opaque);
        force(instance.has(InstanceFlag::force_opaque) && !is_misnumbered,
              instance.has(InstanceFlag::force_non_opaque) || is_misnumbered);
    };
    force_by_instance();
    force(flags_.has(RayFlag::force_opaque), flags_.has(RayFlag::force_non_opaque));
    if (follows_other(Ambiguity::page_force_override)) force_by_instance();
    return opaque;
}

void Traverser::apply_flags(Candidate& candidate, bool triangle) {
    const InstanceFlags instance = site_.instance->flags;
    candidate.record = table_.get_first_record(candidate.id.instance);
    if (!is_query()) candidate.record += ray().contribution % 16 + ray().multiplier % 16 * candidate.id.geometry;

    const std::optional<OpacityState> state = get_opacity_state(candidate);
    candidate.culled = state == OpacityState::transparent;
    if (candidate.culled) return;
    const bool is_opaque_geometry = apply_force_flags(site_.geometry->flags.has(GeometryFlag::opaque));
    const bool stays_unknown = state && is_unknown(*state) && is_query() && follows_other(Ambiguity::omm_query_force);
    candidate.opaque = state ? !stays_unknown && apply_force_flags(state == OpacityState::opaque) : is_opaque_geometry;
    const bool culls_by_geometry_flag = candidate.opaque != is_opaque_geometry &&
                                        flags_.has(RayFlag::cull_opaque | RayFlag::cull_non_opaque) &&
                                        choose_other(Ambiguity::omm_opacity_cull, -candidate.intersection.t);
    candidate.opaque ^= has_fault(Effect::opacity_flipped);

    const bool clockwise = (candidate.intersection.clockwise || follows_other(Ambiguity::page_winding)) !=
                           has_fault(Effect::facing_flipped);
    const bool front = clockwise != instance.has(InstanceFlag::triangle_front_counterclockwise);
    candidate.front = follows_other(Ambiguity::winding_hit_kind) ? clockwise : front;

    const bool culling = !instance.has(InstanceFlag::triangle_cull_disable);
    const bool lacks_any_hit = !is_query() && !table_.get_record_group(candidate.id.instance, candidate.record).any_hit;
    const bool opaque_for_culls = (culls_by_geometry_flag ? is_opaque_geometry : candidate.opaque) ||
                                  (lacks_any_hit && follows_other(Ambiguity::missing_any_hit));
    const bool is_masked_out =
        static_cast<std::uint8_t>(site_.instance->mask & ray().mask) == 0 && !has_fault(Effect::mask_ignored);
    const bool skipped = flags_.has(triangle ? RayFlag::skip_triangles : RayFlag::skip_procedural_primitives) &&
                         !has_fault(Effect::skip_ignored);
    const bool is_face_culled =
        triangle && culling &&
        flags_.has(front ? RayFlag::cull_front_facing_triangles : RayFlag::cull_back_facing_triangles) &&
        !(site_.geometry->linkage && choose_other(Ambiguity::omm_face_cull, candidate.intersection.t));
    const bool is_opacity_culled = flags_.has(opaque_for_culls ? RayFlag::cull_opaque : RayFlag::cull_non_opaque) &&
                                   (culling || !follows_other(Ambiguity::page_cull_disable)) &&
                                   !has_fault(Effect::opacity_cull_ignored);
    candidate.is_culled_only_by_opacity = is_opacity_culled && !is_masked_out && !skipped && !is_face_culled;
    candidate.culled = is_masked_out || skipped || is_face_culled || is_opacity_culled;
}

}  // namespace rayfuzz::reference
