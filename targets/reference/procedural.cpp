// AABB candidates: the intersection shader of a pipeline, and the equivalent code of a query.
#include "targets/reference/traverser.h"

namespace rayfuzz::reference {

void Traverser::visit_box(const Candidate& candidate) {
    const float entry_t = candidate.intersection.t;
    if (candidate.required && entry_t > bound_ && !chooser_->choose_option(std::bit_cast<Key>(entry_t) + 1, 4)) return;
    const DTransform& to_object = to_object_[candidate.id.instance];
    const std::optional<BoxInterval> box_interval = passage_through(
        site_.geometry->boxes[candidate.id.primitive], to_object.point(ray().origin.as<double>()).as<float>(),
        to_object.direction(ray().direction.as<double>()).as<float>());
    if (is_query() || !table_.get_record_group(candidate.id.instance, candidate.record).null) {
        run_intersection_shader(candidate, box_interval);
    } else if (follows_other(Ambiguity::null_group_on_box) && box_interval && !candidate.culled) {
        const float t = std::max(box_interval->enter, ray().tmin);
        if (t <= std::min(box_interval->leave, bound_)) commit({candidate, t});
    }
}

void Traverser::run_intersection_shader(const Candidate& candidate, const std::optional<BoxInterval>& box_interval) {
    ++yielded_count_;
    log_event(Stage::intersection, &candidate).answer = candidate.opaque;
    const Box& box = site_.geometry->boxes[candidate.id.primitive];
    Invocation invocation = start_invocation(candidate);
    for (std::size_t index = 0; index < box.reports.size(); ++index) {
        const Report& report = box.reports[index];
        const std::optional<float> t = reported_t(report, box_interval);
        if (!t) continue;
        site_.report = index;
        site_.verdict = get_verdict(candidate, box.any_hit_of(report));
        const Hit hit{candidate, *t, report.hit_kind,
                      get_report_attributes(candidate.id.instance, candidate.id.primitive, index)};
        if (!(is_query() ? commit_procedural_hit(hit) : report_hit(hit, invocation))) return;
    }
}

Traverser::Invocation Traverser::start_invocation(const Candidate& candidate) {
    if (is_query() || !forbids_duplicates() || candidate.culled) return Invocation::first;
    const Box& box = site_.geometry->boxes[candidate.id.primitive];
    const auto has_any_hit = [&](const Report& report) {
        return get_verdict(candidate, box.any_hit_of(report)) != AnyHit::none;
    };
    if (std::ranges::none_of(box.reports, has_any_hit)) return Invocation::first;
    if (std::ranges::count(invoked_boxes_, candidate.id) > 0)
        return choose_option(candidate.intersection.t) ? Invocation::replayed : Invocation::discarded;
    invoked_boxes_.push_back(candidate.id);
    return Invocation::first;
}

/// Implements ReportHit. Returns whether control returns to the intersection shader.
bool Traverser::report_hit(const Hit& hit, Invocation& invocation) {
    const float previous_bound = bound_;
    const bool was_ended = ended_;
    const bool rejects_tie =
        hit.t == bound_ && committed_ && behaviour_.profile == Profile::dxr && follows_other(Ambiguity::procedural_tie);
    bool is_accepted =
        is_in_ray_interval(hit.t) && !is_lost_at_extent(hit.t) && !rejects_tie && !ended_ && !hit.candidate.culled;
    if (is_accepted && invocation == Invocation::discarded) {
        // The specification does not say what a repeated ReportHit returns.
        return_from_report(hit, choose_option(hit.t), previous_bound);
        return true;
    }
    if (is_accepted && site_.verdict != AnyHit::none &&
        (invocation == Invocation::first ||
         (invocation == Invocation::after_any_hit && !choose_other(Ambiguity::no_duplicate_unit, hit.t)))) {
        run_any_hit(hit);
        if (forbids_duplicates()) invocation = Invocation::after_any_hit;
    }
    is_accepted &= site_.verdict != AnyHit::ignore;
    if (is_accepted) confirm_procedural_hit(hit);
    if (committed_ && has_fault(Effect::attributes_overwritten))
        committed_->attributes = is_accepted ? std::array{-1.0F, -1.0F} : hit.attributes;
    if (committed_ && has_fault(Effect::hit_kind_overwritten)) committed_->hit_kind = hit.hit_kind;

    if (ended_ && !was_ended && !choose_other(Ambiguity::shader_after_end, hit.t)) return false;
    return_from_report(hit, is_accepted, previous_bound);
    return true;
}

/// Implements a query's range test and commit for one report. Returns false if the shader then calls Abort.
bool Traverser::commit_procedural_hit(const Hit& hit) {
    if (!is_in_ray_interval(hit.t) || site_.verdict == AnyHit::ignore) return true;
    const float previous_bound = bound_;
    const bool is_ignored = (ended_ && choose_other(Ambiguity::second_commit, hit.t)) ||
                            (hit.t == bound_ && committed_ && follows_other(Ambiguity::procedural_tie));
    if (is_ignored)
        end_search_if_requested();
    else if (!is_lost_at_extent(hit.t))
        confirm_procedural_hit(hit);
    return_from_report(hit, true, previous_bound);
    return site_.verdict != AnyHit::end_search;
}

void Traverser::confirm_procedural_hit(const Hit& hit) {
    // Vulkan compares t with the bound after confirmation, and may then drop a tie.
    if (behaviour_.profile == Profile::vulkan && hit.t == bound_ && choose_other(Ambiguity::procedural_tie, hit.t))
        end_search_if_requested();
    else
        commit(hit);
}

bool Traverser::is_lost_at_extent(float t) const {
    return (t == ray().tmin && has_fault(Effect::open_at_tmin)) ||
           (t == bound_ && !committed_ && has_fault(Effect::open_at_tmax));
}

void Traverser::return_from_report(const Hit& hit, bool is_accepted, float previous_bound) {
    if (get_logged_fields(ray(), Stage::report, behaviour_.api).empty()) return;
    Event& event = log_event(Stage::report, &hit.candidate);
    event.t = hit.t;
    event.report = static_cast<std::uint16_t>(site_.report);
    event.answer = is_accepted != has_fault(Effect::result_inverted);
    if (has_fault(Effect::bound_shown_stale)) event.t_current = previous_bound;
}

}  // namespace rayfuzz::reference
