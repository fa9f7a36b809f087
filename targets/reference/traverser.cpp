#include "targets/reference/traverser.h"

#include <thread>

#include "platform/core/signals.h"

namespace rayfuzz::reference {

Traverser::Traverser(const Case& scene, const Behaviour& behaviour)
    : scene_(scene), behaviour_(behaviour), table_(scene) {
    std::erase_if(behaviour_.faults, [&](const Fault* fault) {
        return fault->transformation &&
               std::ranges::count(scene.program.transformations, fault->transformation, &Transformation::type) == 0;
    });
    for (const Blas& blas : scene.blas) {
        Bvh& bvh = bvhs_.emplace_back(blas, follows_other(Ambiguity::nan_position));
        if (follows_other(Ambiguity::silhouette)) bvh.assign_edge_owners(blas);
    }
    for (const Instance& instance : scene.instances) to_object_.push_back(instance.transform.as<double>().inverse());
}

void Traverser::select_primitive(PrimitiveId id) {
    site_.id = id;
    site_.instance = &scene_.instances[id.instance];
    site_.blas = &scene_.blas[site_.instance->blas.value_or(0)];
    site_.geometry = &site_.blas->geometries[id.geometry];
    site_.verdict = AnyHit::none;
}

void Traverser::trace(std::size_t ray_index, Chooser& chooser, std::vector<Event>& events) {
    site_ = {.scene = &scene_, .ray = &scene_.rays[ray_index], .ray_index = ray_index};
    chooser_ = &chooser;
    events_ = &events;
    bound_ = ray().tmax;
    committed_.reset();
    ended_ = false;
    payload_ = 0;
    yielded_count_ = 0;
    invoked_boxes_.clear();
    last_triangle_candidate_.reset();
    inject_process_faults();
    if (has_fault(Effect::never_launched)) return;

    flags_ = scene_.rays[ray_index - (ray_index > 0 && has_fault(Effect::previous_lanes_flags) ? 1 : 0)].flags;
    if (follows_other(Ambiguity::page_missing_skips))
        flags_.remove(RayFlag::skip_triangles | RayFlag::skip_procedural_primitives);
    if (!has_fault(Effect::constant_flags_dropped)) flags_ |= scene_.program.constant_flags;
    if (!is_query() && !has_fault(Effect::pipeline_flags_dropped))
        flags_ |= as_ray_flags(scene_.program.pipeline_flags);
    if (follows_other(Ambiguity::page_cull_front)) flags_.remove(RayFlag::cull_front_facing_triangles);

    collect_candidates();
    for (std::size_t index = 0; index < visits_.size(); ++index) {
        if (ended_ || (is_query() && ray().query_steps && yielded_count_ >= *ray().query_steps)) break;
        chooser.choose_next_visit(visits_, index);
        const Candidate& candidate = candidates_[visits_[index].candidate_index];
        select_primitive(candidate.id);
        site_.geometry->kind == PrimitiveKind::box ? visit_box(candidate) : visit_triangle(candidate);
    }
    finish();
}

void Traverser::inject_process_faults() {
    if (has_fault(Effect::crash)) raise_segmentation_fault();
    while (has_fault(Effect::hang)) std::this_thread::sleep_for(std::chrono::seconds(1));
    for (std::vector<std::vector<char>> allocations; has_fault(Effect::exhaust_memory);)
        allocations.emplace_back(std::size_t{1} << 24, 'x');
}

AnyHit Traverser::get_verdict(const Candidate& candidate, AnyHit scripted) const {
    if (candidate.opaque || has_fault(Effect::any_hit_skipped)) return AnyHit::none;
    if (is_query()) return scripted == AnyHit::none ? AnyHit::accept : scripted;
    return table_.resolve_any_hit(candidate.id.instance, candidate.id.geometry, candidate.record, scripted);
}

void Traverser::run_any_hit(const Hit& hit) {
    log_hit_event(Stage::any_hit, hit);
    if (!has_fault(Effect::payload_write_lost)) ++payload_;
}

void Traverser::commit(const Hit& hit) {
    committed_ = hit;
    if (!has_fault(Effect::bound_not_lowered) || site_.geometry->kind != PrimitiveKind::box) bound_ = hit.t;
    end_search_if_requested();
}

/// Called for each confirmed hit, even one that is then dropped.
void Traverser::end_search_if_requested() {
    ended_ |= (site_.verdict == AnyHit::end_search || flags_.has(RayFlag::accept_first_hit_and_end_search)) &&
              !has_fault(Effect::search_goes_on);
}

void Traverser::visit_triangle(const Candidate& candidate) {
    const Hit hit{candidate, candidate.intersection.t, candidate.front ? hit_kind_front_face : hit_kind_back_face,
                  candidate.intersection.barycentrics};
    site_.verdict = get_verdict(candidate, site_.geometry->triangles[candidate.id.primitive].any_hit);
    const bool is_nearest = hit.t < bound_ || !committed_;
    const bool is_repeat = committed_ && committed_->candidate.id == candidate.id;
    const bool may_repeat = !is_query() || behaviour_.profile == Profile::vulkan;
    const bool is_late = !is_nearest && (is_repeat ? may_repeat && choose_other(Ambiguity::accepted_repeat, hit.t)
                                                   : choose_other(Ambiguity::late_distance_test, hit.t));
    if (!is_nearest && !is_late && !has_fault(Effect::bound_ignored)) return;
    if (site_.verdict != AnyHit::none) {
        ++yielded_count_;
        last_triangle_candidate_ = candidate.id;
        run_any_hit(hit);
    }
    if (site_.verdict == AnyHit::ignore && !has_fault(Effect::ignored_hit_commits)) return;
    if (is_nearest || (is_late && !is_repeat && hit.t == bound_ && choose_option(-hit.t)))
        commit(hit);
    else if (is_late)
        end_search_if_requested();
}

void Traverser::finish() {
    bool ran = false;
    if (committed_) {
        select_primitive(committed_->candidate.id);
        const bool skipped =
            flags_.has(RayFlag::skip_closest_hit_shader) && !has_fault(Effect::closest_hit_not_skipped);
        ran = is_query() ||
              (!skipped && table_.get_record_group(site_.id.instance, committed_->candidate.record).closest_hit);
        if (ran) log_hit_event(Stage::closest_hit, *committed_);
    } else if (is_query() || ray().miss_shader) {
        ran = true;
        Event& event = log_event(Stage::miss, nullptr);
        event.record = ray().miss_index & (has_fault(Effect::miss_index_truncated) ? 0xFF : 0xFFFF);
        if (has_fault(Effect::miss_sees_zero_bound)) event.t_current = 0;
    }
    if (ran) payload_ += ray().actions.has(Action::call) && !has_fault(Effect::callable_skipped) ? 2 : 1;
    if (!get_logged_fields(ray(), Stage::done, behaviour_.api).empty()) log_event(Stage::done, nullptr);
}

}  // namespace rayfuzz::reference
