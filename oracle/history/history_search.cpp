// The steps of a history for triangles and for the end of a ray.
#include "oracle/history/history_search.h"

#include <cmath>

namespace rayfuzz {

RAYFUZZ_COLD bool HistorySearch::fail(const State& state, Priority priority, Rule rule, std::string_view format,
                                      CandidateIndex hit, double actual, double expected) {
    if (!defers_hidden_steps_) return false;
    if (const std::pair rank(state.event_index, priority); rank > violation_rank_) {
        violation_rank_ = rank;
        violation_ = {rule, state.event_index, format, hit, actual, expected};
    }
    return false;
}

Rule HistorySearch::get_termination_rule() const {
    return ends_on_first_hit() ? Rule::trace_first : context_->is_query() ? Rule::query_control : Rule::trace_stop;
}

bool HistorySearch::advance(State& state) {
    if (state.box != no_candidate) return advance_report(state);
    if (state.phase >= Phase::expand_hidden_steps) {
        expand_hidden_steps(state);
        return false;
    }
    const Event* event = get_next_event(state);
    if (event == nullptr || event->stage == Stage::closest_hit || event->stage == Stage::miss) return finish(state);
    if (state.is_ended)
        return fail(state, Priority::wrong_hit, get_termination_rule(), "{event} comes after the search has ended");

    const CandidateIndex hit = context_->event_candidates[state.event_index];
    if (event->stage == Stage::intersection) return match_intersection_event(state, *event, hit);
    if (get_candidate(hit).kind == Candidate::Kind::triangle) return match_triangle_event(state, *event, hit);
    fail(state, Priority::unexplained, Rule::trace_report,
         "{event} does not follow from a report of a running intersection shader", hit);
    if (context_->is_logged(Stage::intersection)) return false;

    defer_hidden_steps(state);
    state.phase = Phase::awaiting_any_hit;
    enter_box(state, hit);
    return true;
}

bool HistorySearch::match_triangle_event(State& state, const Event& event, CandidateIndex triangle) {
    if (!check_triangle_in_range(state, triangle)) return false;
    // Hidden steps cannot be delayed past an event that shows the bound or ends the search.
    if (step_limit_ || get_candidate(triangle).verdict == AnyHit::end_search ||
        (context_->is_query() && event.has.has(Field::t_current))) {
        defer_hidden_steps(state);
    }
    if (!match_bound(state, event)) return false;

    const State before = state;
    consume_event(state);
    return visit_triangle(state, triangle, get_candidate(triangle).verdict) ||
           fail(before, Priority::wrong_bound, Rule::trace_bound,
                "{event} is at t = {actual}, no nearer than {hit}, which is committed", before.committed,
                context_->get_nominal_t(triangle));
}

bool HistorySearch::match_intersection_event(State& state, const Event& event, CandidateIndex box) {
    defer_hidden_steps(state);
    if (!match_bound(state, event)) return false;
    enter_box(state, box);
    return true;
}

bool HistorySearch::match_bound(State& state, const Event& event) {
    if (!event.has.has(Field::t_current)) return true;
    const Interval bound = intersect_intervals(state.bound, context_->get_logged_bound(event));
    if (!is_empty(bound)) {
        state.bound = bound;
        return true;
    }
    const double expected = state.bound.is_exact() ? state.bound.hi : get_candidate(state.committed).nominal_t;
    if (event.stage == Stage::report) {
        return fail(state, Priority::wrong_result, Rule::report_t_current,
                    "after {event} the bound is {actual}, not {expected}", no_candidate, event.t_current, expected);
    }
    return fail(state, Priority::wrong_bound, Rule::trace_silent,
                "{event} sees the bound {actual}, which is neither {expected} nor the t of a nearer opaque hit",
                no_candidate, event.t_current, expected);
}

bool HistorySearch::check_triangle_in_range(const State& state, CandidateIndex triangle) {
    if (get_candidate(triangle).intersects == Tristate::no)
        return fail(state, Priority::wrong_report, Rule::prim_degenerate, "{event} names a triangle with no area");
    const Interval t = context_->get_distance(triangle);
    return (t.hi > get_ray().tmin && t.lo < get_ray().tmax) ||
           fail(state, Priority::wrong_report, Rule::extent_triangle,
                "{event} is at t = {actual}, outside the open ray interval", triangle,
                context_->get_nominal_t(triangle));
}

/// Returns whether a triangle that is no nearer than the committed hit may be confirmed before it is dropped.
bool HistorySearch::may_test_distance_late(bool is_repeat) const {
    if (!is_repeat) return context_->allows_other(Ambiguity::late_distance_test);
    // DXR settles this for queries, where only a pin allows a repeat.
    return context_->is_query() && context_->recording.profile == Profile::dxr
               ? context_->interpretations.requires_other(Ambiguity::accepted_repeat)
               : context_->allows_other(Ambiguity::accepted_repeat);
}

/// Applies `verdict` to `triangle`, which must overlap the initial extents. Records no violation.
bool HistorySearch::visit_triangle(State& state, CandidateIndex triangle, AnyHit verdict) {
    const bool is_acceptable = verdict != AnyHit::ignore;
    Interval t = context_->get_distance(triangle);
    if (t.lo <= get_ray().tmin) t.lo = std::nextafter(double{get_ray().tmin}, Interval::unbounded);
    if (verdict != AnyHit::none) count_candidate(state);

    const bool is_repeat = state.committed == triangle;
    const Tristate is_nearer = is_repeat ? Tristate::no : less(t, state.bound);
    if (is_nearer != Tristate::yes && state.committed != no_candidate) {
        const bool may_win_tie = !is_repeat && is_acceptable && t.overlaps(state.bound);
        if ((may_win_tie || verdict != AnyHit::none) && may_test_distance_late(is_repeat)) {
            State dropped = state;
            dropped.is_ended |= verdict == AnyHit::end_search;
            if (may_win_tie) commit(stack_.emplace_back(state), triangle, intersect_intervals(t, state.bound), verdict);
            if (is_nearer == Tristate::no) {
                state = dropped;
                return true;
            }
            stack_.push_back(dropped);
        }
    }
    if (is_nearer == Tristate::no) return false;

    // Only an exact bound is excluded from t. Otherwise overlapping hits would generate an endless series of states.
    if (t.hi >= state.bound.hi)
        t.hi = state.bound.is_exact() ? std::nextafter(state.bound.hi, -Interval::unbounded) : state.bound.hi;
    if (is_acceptable)
        commit(state, triangle, t, verdict);
    else
        state.bound.lo = std::max(state.bound.lo, t.lo);
    return true;
}

void HistorySearch::commit(State& state, CandidateIndex hit, Interval t, AnyHit verdict) const {
    state.committed = hit;
    state.bound = t;
    // An earlier hit at `t` would have excluded a triangle, and any farther report of the same invocation.
    state.is_first_at_bound = state.box == no_candidate ? get_candidate(hit).kind == Candidate::Kind::triangle
                                                        : state.farthest_any_hit != no_candidate &&
                                                              context_->get_distance(state.farthest_any_hit).lo > t.hi;
    state.is_ended |= verdict == AnyHit::end_search || ends_on_first_hit();
}

/// Counts a candidate that a query has finished handling.
void HistorySearch::count_candidate(State& state) const {
    if (step_limit_) state.is_ended |= ++state.yielded_count == *step_limit_;
}

bool HistorySearch::finish(State& state) {
    defer_hidden_steps(state);
    if (!match_final_event(state, get_next_event(state))) return false;
    if (!state.is_ended && !may_abort_anywhere_) {
        if (const std::optional<ViolationRecord> violation =
                obligations_->check(state.committed, state.bound, state.is_first_at_bound)) {
            // The violation is a missing event, so it keeps its own event index.
            const auto previous_rank = violation_rank_;
            fail(state, Priority::wrong_result, violation->rule, violation->format);
            if (violation_rank_ != previous_rank) violation_ = *violation;
            return false;
        }
    }
    is_explained_ = check_final_payload(state);
    return is_explained_;
}

/// `event` is the closest hit or miss event, or null if the trace has neither.
bool HistorySearch::match_final_event(State& state, const Event* event) {
    const bool is_miss = state.committed == no_candidate;
    if (event == nullptr) {
        if (is_miss) {
            return !(context_->is_logged(Stage::miss) && (get_ray().miss_shader || context_->is_query())) ||
                   fail(state, Priority::wrong_hit, Rule::end_shader, "neither closest hit nor miss runs");
        }
        return !(context_->is_logged(Stage::closest_hit) &&
                 get_candidate(state.committed).classification.closest_hit) ||
               fail(state, Priority::wrong_hit, Rule::end_shader,
                    "closest hit does not run although {hit} is committed", state.committed);
    }
    if (event->stage == Stage::miss) {
        return is_miss || fail(state, Priority::wrong_hit, Rule::end_shader, "{event} runs although {hit} is committed",
                               state.committed);
    }

    const CandidateIndex primitive = context_->event_candidates[state.event_index];
    const bool is_triangle = get_candidate(primitive).kind == Candidate::Kind::triangle;
    if (is_triangle && !check_triangle_in_range(state, primitive)) return false;
    if (const Interval t = context_->get_logged_t(*event); t.hi < get_ray().tmin || t.lo > get_ray().tmax) {
        return fail(state, Priority::wrong_report, Rule::extent_procedural,
                    "{event} is at t = {actual}, outside the ray interval", primitive, t.lo);
    }
    if (is_miss)
        return fail(state, Priority::wrong_hit, Rule::trace_closest, "{event} names a hit that was never committed");
    const Interval t = intersect_intervals(state.bound, context_->get_logged_t(*event));
    if (get_candidate(state.committed).id == event->id &&
        (is_triangle || context_->matches_report(*event, state.committed))) {
        if (is_empty(t)) {
            return fail(state, Priority::wrong_report, Rule::ray_param,
                        "{event} sees a t that differs from the committed {expected}", state.committed, 0,
                        state.bound.hi);
        }
        state.bound = t;
        return true;
    }
    const bool is_tie = event->has.has(Field::t) && state.bound == Interval::exactly(event->t);
    const Rule rule = state.is_ended ? get_termination_rule() : is_tie ? Rule::trace_tie : Rule::trace_closest;
    return fail(state, Priority::wrong_hit, rule, "{event} is not about {hit}, which is committed", state.committed);
}

/// Checks the number of payload writes that the caller of TraceRay sees.
bool HistorySearch::check_final_payload(const State& state) {
    if (events_.size() == context_->events.size() || context_->is_query() || !context_->is_logged(Stage::any_hit))
        return true;
    const Event& done = context_->events.back();
    if (!done.has.has(Field::payload)) return true;
    const bool runs_final_shader = state.committed == no_candidate
                                       ? get_ray().miss_shader
                                       : get_candidate(state.committed).classification.closest_hit;
    const int final_write_count = !runs_final_shader ? 0 : get_ray().actions.has(Action::call) ? 2 : 1;
    const auto expected =
        static_cast<std::uint16_t>(std::ranges::count(events_, Stage::any_hit, &Event::stage) + final_write_count);
    if (done.payload == expected) return true;
    State at_done = state;
    at_done.event_index = static_cast<std::uint32_t>(events_.size());
    return fail(at_done, Priority::wrong_payload, Rule::value_payload,
                "{event} sees {actual} payload writes, not {expected}", no_candidate, done.payload, expected);
}

}  // namespace rayfuzz
