// Builds the events that the reference's shaders log.
#include "scene/script.h"
#include "targets/reference/traverser.h"

namespace rayfuzz::reference {

void Traverser::log_failed_self_checks() {
    const std::vector<Transformation>& transformations = scene_.program.transformations;
    for (const Fault* fault : behaviour_.faults) {
        if (fault->effect != Effect::self_check_fails || !fault->applies(site_)) continue;
        const auto found = std::ranges::find(transformations, fault->transformation, &Transformation::type);
        events_->push_back(
            Event::make_self_check({.transformation = static_cast<std::uint32_t>(found - transformations.begin()),
                                    .expected = found->seed,
                                    .actual = ~found->seed}));
    }
}

Vec3 Traverser::fetch_position(PrimitiveId id) const {
    if (last_triangle_candidate_ && has_fault(Effect::fetch_from_last_candidate)) id = *last_triangle_candidate_;
    const Blas& blas = scene_.blas[scene_.instances[id.instance].blas.value_or(0)];
    if (id.primitive < blas.geometries[0].size() && has_fault(Effect::fetch_from_first_geometry)) id.geometry = 0;
    const Geometry& geometry = blas.geometries[id.geometry];
    const std::size_t corner = get_fetched_vertex(ray().builtin) + (has_fault(Effect::fetch_rotated) ? 1 : 0);
    Vec3 position = geometry.triangles[id.primitive].vertices[corner % 3];
    if (std::isnan(position.x) && follows_other(Ambiguity::nan_position)) position.x = 0;
    if (has_fault(Effect::fetch_initial_position)) position = get_initial_position(blas.build, position);
    if (geometry.transform && !has_fault(Effect::fetch_untransformed)) position = geometry.transform->point(position);
    return has_fault(Effect::fetch_in_world_space) ? site_.instance->transform.point(position) : position;
}

Event& Traverser::log_event(Stage stage, const Candidate* candidate) {
    site_.stage = stage;
    log_failed_self_checks();
    const PrimitiveKind kind = candidate != nullptr ? site_.geometry->kind : PrimitiveKind::triangle;
    RayFlags visible_flags = ray().flags | scene_.program.constant_flags;
    if (!follows_other(Ambiguity::page_hint_readback)) visible_flags.remove(RayFlag::coherent_rays_hint);
    if (has_fault(Effect::pipeline_flags_shown)) visible_flags |= as_ray_flags(scene_.program.pipeline_flags);
    Event& event = events_->emplace_back(Event{.stage = stage,
                                               .has = get_logged_fields(ray(), stage, behaviour_.api, kind),
                                               .t_current = bound_,
                                               .ray_flags = static_cast<std::uint16_t>(visible_flags.bits()),
                                               .payload = payload_});
    if (candidate == nullptr) {
        event.builtin = get_builtin_value(ray(), {}, {});
        return event;
    }

    event.id = candidate->id;
    if (has_fault(Effect::primitive_index_shifted)) --event.id.primitive;
    if (has_fault(Effect::geometry_index_zero)) event.id.geometry = 0;
    if (has_fault(Effect::instance_index_shifted)) --event.id.instance;
    event.record = candidate->record + (has_fault(Effect::record_shifted) ? 1 : 0);
    event.instance_id = site_.instance->id & (has_fault(Effect::instance_id_truncated) ? 0xFFFF : 0xFFFFFF);
    if (event.has.has(Field::builtin) && is_position_fetch(ray().builtin)) {
        event.builtin = fetch_position(candidate->id);
    } else if (event.has.has(Field::builtin)) {
        Transform to_world = site_.instance->transform;
        Transform to_object = to_object_[candidate->id.instance].as<float>();
        const bool matrix = ray().builtin >= Builtin::object_to_world_0;
        if (matrix && has_fault(Effect::matrices_swapped)) std::swap(to_world, to_object);
        if (!matrix && has_fault(Effect::object_ray_in_world_space)) to_object = {};
        event.builtin = get_builtin_value(ray(), to_world, to_object);
    }
    return event;
}

Event& Traverser::log_hit_event(Stage stage, const Hit& hit) {
    Event& event = log_event(stage, &hit.candidate);
    event.t = hit.t + (has_fault(Effect::t_shifted_by_tmin) ? ray().tmin : 0);
    event.hit_kind = has_fault(Effect::hit_kind_truncated) ? hit.hit_kind % 64 : hit.hit_kind;
    event.attributes = hit.attributes;
    if (has_fault(Effect::barycentrics_swapped)) std::swap(event.attributes[0], event.attributes[1]);
    return event;
}

}  // namespace rayfuzz::reference
