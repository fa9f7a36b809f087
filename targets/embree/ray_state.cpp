#include "targets/embree/ray_state.h"

#include "scene/script.h"
#include "targets/embree/micromaps.h"

namespace rayfuzz::embree {

CaseContext::CaseContext(const Case& source) : scene(source), table(source) {
    for (const Instance& instance : source.instances) to_object.push_back(instance.transform.inverse());
}

void RayState::begin_ray(const CaseContext& case_context, const Ray& ray) {
    case_context_ = &case_context;
    ray_ = &ray;
    flags_ =
        ray.flags | case_context.scene.program.constant_flags | as_ray_flags(case_context.scene.program.pipeline_flags);
    accepts_first_hit_ = flags_.has(RayFlag::accept_first_hit_and_end_search);
    skips_closest_hit_ = flags_.has(RayFlag::skip_closest_hit_shader);
    has_hit_ = has_ended_ = false;
    current_t_ = ray.tmax;
    payload_ = 0;
    visited_primitives_.clear();
    events_.clear();
}

const Geometry& RayState::get_geometry(PrimitiveId id) const {
    const Case& scene = case_context_->scene;
    return scene.blas[scene.instances[id.instance].blas.value_or(0)].geometries[id.geometry];
}

std::optional<RayState::Hit> RayState::make_candidate(PrimitiveId id, bool is_opaque, RayFlag skip) const {
    if (has_ended_ || flags_.has(skip)) return std::nullopt;
    const InstanceFlags instance = case_context_->scene.instances[id.instance].flags;
    const bool is_opaque_before_ray_flags =
        instance.has(InstanceFlag::force_opaque) || (is_opaque && !instance.has(InstanceFlag::force_non_opaque));
    if (flags_.has(is_opaque_before_ray_flags ? RayFlag::cull_opaque : RayFlag::cull_non_opaque)) return std::nullopt;
    return Hit{.id = id,
               .record = case_context_->table.get_first_record(id.instance) + (ray_->contribution & 0xF) +
                         id.geometry * (ray_->multiplier & 0xF),
               .opaque = flags_.has(RayFlag::force_opaque) ||
                         (is_opaque_before_ray_flags && !flags_.has(RayFlag::force_non_opaque))};
}

// Spatial splits put a primitive into several leaves, and Embree has no flag against that.
bool RayState::check_duplicate(PrimitiveId id) {
    return !visited_primitives_.insert(id).second;
}

bool RayState::try_commit(const Hit& hit, AnyHit scripted, bool run_any_hit) {
    const AnyHit verdict =
        run_any_hit ? case_context_->table.resolve_any_hit(hit.id.instance, hit.id.geometry, hit.record, scripted)
                    : AnyHit::none;
    if (verdict != AnyHit::none) {
        log_event(Stage::any_hit, &hit);
        ++payload_;
    }
    if (verdict == AnyHit::ignore) return false;
    committed_ = hit;
    has_hit_ = true;
    current_t_ = hit.t;
    has_ended_ = accepts_first_hit_ || verdict == AnyHit::end_search;
    return true;
}

bool RayState::process_triangle(PrimitiveId id, const Vec3* vertices, float t, std::array<float, 2> barycentrics,
                                float facing) {
    if (t <= ray_->tmin || t >= current_t_) return false;
    const Geometry& geometry = get_geometry(id);
    const InstanceFlags instance = case_context_->scene.instances[id.instance].flags;
    bool is_opaque = geometry.flags.has(GeometryFlag::opaque);
    if (geometry.linkage && !instance.has(InstanceFlag::disable_omms)) {
        // The low bit of a state is its opacity, and the high bit leaves the decision to any-hit.
        const bool masks_high_bit =
            flags_.has(RayFlag::force_omm_2_state) || instance.has(InstanceFlag::force_omm_2_state);
        const unsigned bits =
            static_cast<unsigned>(sample_micromap(geometry, id.primitive, barycentrics[0], barycentrics[1])) &
            (masks_high_bit ? 1 : 3);
        if (bits == 0) return false;
        is_opaque = bits == 1;
    }
    std::optional<Hit> hit = make_candidate(id, is_opaque, RayFlag::skip_triangles);
    if (!hit) return false;

    const bool is_front_face = instance.has(InstanceFlag::triangle_front_counterclockwise) ? facing > 0 : facing < 0;
    if (!instance.has(InstanceFlag::triangle_cull_disable) &&
        flags_.has(is_front_face ? RayFlag::cull_front_facing_triangles : RayFlag::cull_back_facing_triangles)) {
        return false;
    }
    if (geometry.flags.has(GeometryFlag::no_duplicate_anyhit_invocation) && check_duplicate(id)) return false;
    hit->t = t;
    hit->hit_kind = is_front_face ? hit_kind_front_face : hit_kind_back_face;
    hit->attributes = barycentrics;
    hit->vertices = vertices;
    return try_commit(*hit, geometry.triangles[id.primitive].any_hit, !hit->opaque);
}

bool RayState::process_box(PrimitiveId id, const Box& box, Vec3 origin, Vec3 direction) {
    const Geometry& geometry = get_geometry(id);
    std::optional<Hit> hit =
        make_candidate(id, geometry.flags.has(GeometryFlag::opaque), RayFlag::skip_procedural_primitives);
    if (!hit || case_context_->table.get_record_group(id.instance, hit->record).null) return false;
    if (geometry.flags.has(GeometryFlag::no_duplicate_anyhit_invocation) && check_duplicate(id)) return false;

    log_event(Stage::intersection, &*hit);
    const std::optional<BoxInterval> box_interval = passage_through(box, origin, direction);
    const bool logs_reports = ray_->reads.has(Read::report_result | Read::t_after_report);
    bool any_accepted = false;
    for (std::size_t r = 0; r < box.reports.size() && !has_ended_; ++r) {
        const Report& report = box.reports[r];
        const std::optional<float> t = reported_t(report, box_interval);
        if (!t) continue;
        hit->t = *t;
        hit->hit_kind = report.hit_kind;
        hit->attributes = get_report_attributes(id.instance, id.primitive, r);
        const bool accepted =
            *t >= ray_->tmin && *t <= current_t_ && try_commit(*hit, box.any_hit_of(report), !hit->opaque);
        any_accepted |= accepted;
        if (has_ended_ || !logs_reports) continue;
        Event& event = log_event(Stage::report, &*hit);
        event.report = static_cast<std::uint16_t>(r);
        event.answer = accepted;
    }
    return any_accepted;
}

std::span<const Event> RayState::end_ray(const std::optional<PrimitiveId>& embree_hit) {
    const bool runs_final_shader =
        embree_hit ? !skips_closest_hit_ &&
                         case_context_->table.get_record_group(committed_.id.instance, committed_.record).closest_hit
                   : ray_->miss_shader;
    if (runs_final_shader) {
        if (embree_hit)
            log_event(Stage::closest_hit, &committed_).id = *embree_hit;
        else
            log_event(Stage::miss, nullptr).record = ray_->miss_index & 0xFFFF;
        payload_ += ray_->actions.has(Action::call) ? 2 : 1;
    }
    if (ray_->reads.has(Read::payload)) log_event(Stage::done, nullptr);
    return events_;
}

Event& RayState::log_event(Stage stage, const Hit* hit) {
    const RayFlags traced =
        (ray_->flags | case_context_->scene.program.constant_flags).without(RayFlag::coherent_rays_hint);
    const PrimitiveKind kind =
        hit != nullptr && hit->vertices != nullptr ? PrimitiveKind::triangle : PrimitiveKind::box;
    Event& event = events_.emplace_back(Event{.stage = stage,
                                              .has = get_logged_fields(*ray_, stage, Api::pipeline, kind),
                                              .t_current = current_t_,
                                              .ray_flags = static_cast<std::uint16_t>(traced.bits()),
                                              .payload = payload_});
    if (hit == nullptr) {
        if (event.has.has(Field::builtin)) event.builtin = get_builtin_value(*ray_, {}, {});
        return event;
    }
    const Instance& instance = case_context_->scene.instances[hit->id.instance];
    event.id = hit->id;
    event.t = hit->t;
    event.hit_kind = hit->hit_kind;
    event.attributes = hit->attributes;
    event.record = hit->record;
    event.instance_id = instance.id;
    if (!event.has.has(Field::builtin)) return event;
    event.builtin = kind == PrimitiveKind::triangle && is_position_fetch(ray_->builtin)
                        ? hit->vertices[get_fetched_vertex(ray_->builtin)]
                        : get_builtin_value(*ray_, instance.transform, case_context_->to_object[hit->id.instance]);
    return event;
}

}  // namespace rayfuzz::embree
