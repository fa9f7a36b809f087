// The steps of a history that log no event.
#include "oracle/history/history_search.h"

namespace rayfuzz {

void HistorySearch::prepare_step_limit() {
    step_limit_ = context_->is_query() ? get_ray().query_steps : std::nullopt;
    counts_hidden_steps_ = may_abort_anywhere_ = false;
    if (!step_limit_ || (context_->is_logged(Stage::intersection) && context_->is_logged(Stage::any_hit))) return;

    // Counting hidden candidates exactly is exponential in their number. With more than fit in `yielded_mask`, they
    // are assumed to suffice.
    constexpr int max_candidate_count = std::numeric_limits<decltype(State::yielded_mask)>::digits;
    may_abort_anywhere_ = context_->candidates.size() > max_candidate_count ||
                          (!context_->is_logged(Stage::intersection) && has_uncollected_box());
    counts_hidden_steps_ = !may_abort_anywhere_;
}

/// Returns whether an AABB that is not among the candidates may be enumerated. It would commit nothing.
bool HistorySearch::has_uncollected_box() const {
    const Candidates& candidates = context_->candidates;
    const Case& scene = candidates.scene().source();
    const Classifier& classifier = candidates.classifier();
    for (std::uint32_t instance = 0; instance < scene.instances.size() && !get_ray().null_tlas; ++instance) {
        if (!scene.instances[instance].blas) continue;
        const std::vector<Geometry>& geometries = scene.blas[*scene.instances[instance].blas].geometries;
        for (std::uint32_t geometry = 0; geometry < geometries.size(); ++geometry) {
            const std::vector<Box>& boxes = geometries[geometry].boxes;
            if (boxes.empty() ||
                classifier.classify({instance, geometry, 0}, std::nullopt).disposition == Disposition::culled)
                continue;
            for (PrimitiveId id{instance, geometry, 0}; id.primitive < boxes.size(); ++id.primitive) {
                if (!boxes[id.primitive].is_inactive() && std::ranges::count(candidates, id, &Candidate::id) == 0)
                    return true;
            }
        }
    }
    return false;
}

/// Pushes a placeholder, so that the hidden steps from `state` are computed only if the search backtracks to it.
void HistorySearch::defer_hidden_steps(const State& state) {
    if (!defers_hidden_steps_ || state.is_ended ||
        (state.phase == Phase::after_hidden_step && dependent_steps_.empty()))
        return;
    stack_.emplace_back(state).phase =
        state.phase == Phase::after_hidden_step ? Phase::expand_dependent_steps : Phase::expand_hidden_steps;
}

RAYFUZZ_COLD void HistorySearch::expand_hidden_steps(const State& state) {
    if (expansions_.empty()) {
        find_hidden_steps();
        expansions_.resize(events_.size() + 1);
    }
    // The independent steps from a higher bound at this event lead to the same states. Skipping them here keeps the
    // search quadratic.
    Expansion& expansion = expansions_[state.event_index];
    if (state.phase == Phase::expand_dependent_steps || (state.bound.hi <= expansion.bound && !step_limit_)) {
        spend_work(std::ssize(dependent_steps_));
        for (const CandidateIndex index : dependent_steps_) push_hidden_step(state, index);
        // The earlier expansion could not commit the triangle that was already its committed hit.
        if (state.phase == Phase::expand_hidden_steps && expansion.committed != no_candidate &&
            expansion.committed != state.committed && is_hidden_step(get_candidate(expansion.committed))) {
            push_hidden_step(state, expansion.committed);
        }
        return;
    }
    expansion = {state.bound.hi, state.committed};
    spend_work(std::ssize(hidden_steps_));
    for (const CandidateIndex index : hidden_steps_) {
        if (!dependent_steps_.empty() || may_produce_next_event(state, index)) push_hidden_step(state, index);
    }
}

bool HistorySearch::is_hidden_step(const Candidate& candidate) const {
    if (candidate.kind == Candidate::Kind::report || candidate.is_culled()) return false;
    if (candidate.kind == Candidate::Kind::box) {
        if (candidate.classification.null_group) return candidate.is_null_group_hit;
        return !context_->is_logged(Stage::intersection) && candidate.primitive->shape < Shape::inactive;
    }
    return candidate.intersects != Tristate::no &&
           (is_hidden_verdict(candidate.verdict) || candidate.may_commit_as_opaque());
}

/// Returns whether a triangle with `verdict` changes the state without logging an event.
bool HistorySearch::is_hidden_verdict(AnyHit verdict) const {
    return (verdict != AnyHit::ignore || counts_hidden_steps_) &&
           (verdict == AnyHit::none || !context_->is_logged(Stage::any_hit));
}

void HistorySearch::find_hidden_steps() {
    hidden_steps_.clear();
    dependent_steps_.clear();
    // The bound determines which report ends the search, and whether a report logs an any-hit event.
    const auto depends_on_bound = [&](const Candidate& report) {
        return report.verdict == AnyHit::end_search ||
               (report.verdict == AnyHit::none && report.classification.disposition == Disposition::any_hit &&
                context_->is_logged(Stage::any_hit));
    };
    // If distance is tested late, a triangle beyond the committed hit can end the search. The farthest one suffices.
    CandidateIndex terminating_triangle = no_candidate;
    for (CandidateIndex index = 0; index < context_->candidates.size(); ++index) {
        const Candidate& candidate = get_candidate(index);
        if (!is_hidden_step(candidate)) continue;
        hidden_steps_.push_back(index);
        if (counts_hidden_steps_ || (candidate.kind == Candidate::Kind::box &&
                                     std::ranges::any_of(context_->candidates.get_reports(index), depends_on_bound))) {
            dependent_steps_.push_back(index);
        } else if (candidate.kind == Candidate::Kind::triangle && candidate.verdict == AnyHit::end_search &&
                   candidate.in_range != Tristate::no &&
                   (terminating_triangle == no_candidate ||
                    candidate.t.hi > get_candidate(terminating_triangle).t.hi)) {
            terminating_triangle = index;
        }
    }
    if (terminating_triangle != no_candidate && context_->allows_other(Ambiguity::late_distance_test))
        dependent_steps_.push_back(terminating_triangle);
}

/// Returns false if the next event is certain to fail directly after the hidden step for `index`.
bool HistorySearch::may_produce_next_event(const State& state, CandidateIndex index) const {
    const Event* event = get_next_event(state);
    if (event == nullptr) return true;
    if (event->stage == Stage::closest_hit) return event->id == get_candidate(index).id;
    return get_candidate(index).kind == Candidate::Kind::box ||
           context_->get_distance(index).overlaps(context_->get_logged_bound(*event));
}

void HistorySearch::push_hidden_step(State state, CandidateIndex index) {
    const Candidate& candidate = get_candidate(index);
    state.phase = Phase::after_hidden_step;
    if (candidate.is_null_group_hit) {
        // No shader reports a t, so any point of the AABB may be committed.
        const Interval t = intersect_intervals({candidate.t.lo, candidate.leave.hi}, {get_ray().tmin, state.bound.hi});
        if (is_empty(t)) return;
        commit(state, index, t, AnyHit::none);
    } else if (candidate.kind == Candidate::Kind::box) {
        enter_box(state, index);
    } else {
        if (candidate.may_commit_as_opaque()) push_hidden_triangle(state, index, AnyHit::none);
        if (is_hidden_verdict(candidate.verdict)) push_hidden_triangle(state, index, candidate.verdict);
        return;
    }
    stack_.push_back(state);
}

void HistorySearch::push_hidden_triangle(State state, CandidateIndex triangle, AnyHit verdict) {
    if (counts_hidden_steps_ && verdict != AnyHit::none && get_candidate(triangle).classification.no_duplicate &&
        !context_->allows_other(Ambiguity::no_duplicate_query)) {
        const auto bit = static_cast<std::uint16_t>(1U << triangle);
        if ((state.yielded_mask & bit) != 0) return;
        state.yielded_mask |= bit;
    }
    const Interval t = context_->get_distance(triangle);
    if (t.hi > get_ray().tmin && t.lo < get_ray().tmax && visit_triangle(state, triangle, verdict))
        stack_.push_back(state);
}

}  // namespace rayfuzz
