// The steps of a running intersection shader, or of a query's handling of an AABB candidate.
#include "oracle/history/history_search.h"

namespace rayfuzz {

/// Starts the intersection shader of `box`, and consumes its event if that stage is logged.
void HistorySearch::enter_box(State& state, CandidateIndex box) {
    const Candidate& candidate = get_candidate(box);
    const auto has_any_hit = [](const Candidate& report) { return report.verdict != AnyHit::none; };
    // The bound never increases, so each report that a rerun has in range has already reached any-hit.
    const bool must_skip_any_hit = candidate.classification.no_duplicate && !context_->is_query() &&
                                   candidate.invocation_count != 1 && candidate.first_event < state.event_index &&
                                   std::ranges::any_of(context_->candidates.get_reports(box), has_any_hit);

    if (context_->is_logged(Stage::intersection)) consume_event(state);
    state.box = box;
    state.report_index = 0;
    state.invocation = candidate.is_culled() ? Invocation::culled
                       : must_skip_any_hit   ? Invocation::replayed
                                             : Invocation::normal;
    if (must_skip_any_hit) stack_.emplace_back(state).invocation = Invocation::discarded;
}

bool HistorySearch::leave_box(State& state) const {
    state.box = state.farthest_any_hit = no_candidate;
    state.report_index = 0;
    state.invocation = Invocation::normal;
    count_candidate(state);
    return state.phase != Phase::awaiting_any_hit;
}

bool HistorySearch::advance_report(State& state) {
    if (state.report_index == get_candidate(state.box).report_count) return leave_box(state);
    const CandidateIndex report = state.box + 1 + state.report_index++;
    const Tristate is_reported = get_candidate(report).intersects;
    if (is_reported == Tristate::no) return true;
    if (is_reported == Tristate::maybe) stack_.push_back(state);

    if (state.invocation == Invocation::culled || (state.is_ended && !context_->is_query()))
        return match_report_event(state, report, ReportResult::ignored);
    const Tristate is_in_range = is_report_in_range(state, report);
    if (is_in_range == Tristate::no) return reject_report(state, report);
    if (State rejected = state; is_in_range == Tristate::maybe && reject_report(rejected, report))
        stack_.push_back(rejected);
    return confirm_report(state, report);
}

Tristate HistorySearch::is_report_in_range(const State& state, CandidateIndex report) const {
    const Interval t = context_->get_distance(report);
    const bool is_repeat = state.committed == report;
    // Under DXR, a pin can make ReportHit treat a tie as out of range. Vulkan and queries drop it after confirmation.
    const bool excludes_tie = context_->interpretations.requires_other(Ambiguity::procedural_tie) &&
                              state.committed != no_candidate && context_->recording.profile == Profile::dxr &&
                              !context_->is_query();
    if (is_repeat) return excludes_tie ? Tristate::no : Tristate::yes;
    return logical_and(less_equal(Interval::exactly(get_ray().tmin), t),
                       excludes_tie ? less(t, state.bound) : less_equal(t, state.bound));
}

bool HistorySearch::is_any_hit_next(const State& state, CandidateIndex report) const {
    const Event* event = get_next_event(state);
    return event != nullptr && event->stage == Stage::any_hit && event->id == get_candidate(report).id &&
           context_->matches_report(*event, report);
}

bool HistorySearch::reject_report(State& state, CandidateIndex report) {
    // The event may belong to a later report, so this diagnosis applies only if the search fails at this event.
    if (is_any_hit_next(state, report)) {
        const Interval t = context_->get_distance(report);
        if (t.hi < get_ray().tmin || t.lo > get_ray().tmax || state.committed == no_candidate) {
            fail(state, Priority::wrong_report, Rule::extent_procedural,
                 "{event} is at t = {actual}, outside the ray interval", report, context_->get_nominal_t(report));
        } else {
            fail(state, Priority::wrong_report, Rule::trace_bound,
                 "{event} is at t = {actual}, beyond {hit}, which is committed", state.committed,
                 context_->get_nominal_t(report));
        }
    }
    return match_report_event(state, report, ReportResult::out_of_range);
}

/// Runs the any-hit shader, if any, for a report that is in range.
bool HistorySearch::confirm_report(State& state, CandidateIndex report) {
    const Candidate& hit = get_candidate(report);
    const Interval range = state.committed == report ? state.bound : Interval{get_ray().tmin, state.bound.hi};
    const Interval t = intersect_intervals(context_->get_distance(report), range);
    if (state.invocation == Invocation::discarded) return match_report_event(state, report, ReportResult::unspecified);
    if (hit.verdict == AnyHit::none || context_->is_query() || !context_->is_logged(Stage::any_hit))
        return resolve_report(state, report, t);

    const bool has_event = is_any_hit_next(state, report);
    if (state.invocation == Invocation::replayed) {
        if (has_event)
            fail(state, Priority::wrong_result, Rule::trace_duplicate,
                 "{event} repeats although the geometry forbids duplicates");
        return resolve_report(state, report, t);
    }
    if (State skipped = state; state.invocation == Invocation::after_any_hit &&
                               context_->allows_other(Ambiguity::no_duplicate_unit) &&
                               resolve_report(skipped, report, t)) {
        stack_.push_back(skipped);
    }
    if (!has_event) {
        return fail(state, Priority::wrong_bound, Rule::trace_report, "{hit} is in range but does not reach any-hit",
                    report);
    }
    const Interval logged_t = intersect_intervals(t, context_->get_logged_t(*get_next_event(state)));
    if (is_empty(logged_t)) return false;
    consume_event(state);
    if (state.farthest_any_hit == no_candidate || logged_t.lo > context_->get_distance(state.farthest_any_hit).lo)
        state.farthest_any_hit = report;
    if (hit.classification.no_duplicate) state.invocation = Invocation::after_any_hit;
    return resolve_report(state, report, logged_t);
}

/// Applies the verdict of a report whose distance `t` is in range.
bool HistorySearch::resolve_report(State& state, CandidateIndex report, Interval t) {
    const Candidate& hit = get_candidate(report);
    const bool is_query = context_->is_query();
    if (!hit.is_acceptable()) {
        state.bound.lo = std::max(state.bound.lo, t.lo);
        return match_report_event(state, report, ReportResult::ignored);
    }

    bool may_commit = true;
    bool may_drop = false;
    if (state.is_ended) {
        may_commit = context_->allows_usual(Ambiguity::second_commit);
        may_drop = context_->allows_other(Ambiguity::second_commit);
    }
    if (t.overlaps(state.bound) &&
        (context_->recording.profile == Profile::vulkan || (is_query && state.committed != no_candidate))) {
        may_commit &= !(t.is_exact() && state.bound.is_exact()) || context_->allows_usual(Ambiguity::procedural_tie);
        may_drop |= context_->allows_other(Ambiguity::procedural_tie);
    }
    // A confirmed hit ends the search even if it is then dropped. A query's shader stops only if it calls Abort.
    state.is_ended |= hit.verdict == AnyHit::end_search || ends_on_first_hit();
    if (is_query && hit.verdict == AnyHit::end_search) state.report_index = get_candidate(state.box).report_count;

    if (State dropped = state; may_drop && match_report_event(dropped, report, ReportResult::accepted))
        stack_.push_back(dropped);
    if (!may_commit) return false;
    commit(state, report, t, hit.verdict);
    return match_report_event(state, report, ReportResult::accepted);
}

/// Compares what the shader logged after the report with `result`. The event is optional.
bool HistorySearch::match_report_event(State& state, CandidateIndex report, ReportResult result) {
    const Event* event = get_next_event(state);
    const bool has_event = event != nullptr && event->stage == Stage::report && event->id == get_candidate(report).id &&
                           event->report == get_candidate(report).report;
    if (state.is_ended && !context_->is_query()) {
        if (has_event && !context_->allows_other(Ambiguity::shader_after_end))
            return fail(state, Priority::wrong_report, Rule::trace_stop, "{event} returns after the search has ended");
        if (!has_event && result == ReportResult::accepted && context_->is_logged(Stage::intersection) &&
            !get_logged_fields(get_ray(), Stage::report, Api::pipeline).empty() &&
            !context_->allows_usual(Ambiguity::shader_after_end)) {
            return fail(state, Priority::wrong_report, Rule::trace_stop, "the shader stops at {hit}", report);
        }
    }
    if (!has_event) return true;

    // In a query the shader itself tests the range and the verdict, and logs only the hits that it commits.
    if (context_->is_query() && result != ReportResult::accepted) {
        return fail(state, Priority::wrong_bound, Rule::query_commit,
                    result == ReportResult::ignored
                        ? "{event} commits a hit that the shader ignores"
                        : "{event} lies outside the ray interval, so the shader saw a wrong bound");
    }
    if (event->has.has(Field::accepted) && result != ReportResult::unspecified &&
        (event->answer != 0) != (result == ReportResult::accepted)) {
        return fail(state, Priority::wrong_report, Rule::report_result,
                    result == ReportResult::accepted  ? "{event} returns false although the hit must be accepted"
                    : state.is_ended                  ? "{event} returns true although the search has ended"
                    : result == ReportResult::ignored ? "{event} returns true although the hit is ignored"
                                                      : "{event} returns true although the hit is out of range");
    }
    if (!match_bound(state, *event)) return false;
    consume_event(state);
    return true;
}

}  // namespace rayfuzz
