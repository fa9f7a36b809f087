// The two orders in which the steps of a history are tried: one direct pass, and the exhaustive search.
#include "base/hash.h"
#include "oracle/history/history_search.h"

namespace rayfuzz {

bool HistorySearch::find_history(const CheckContext& context) {
    const Obligations obligations(context);
    return start(context, obligations) && ((uses_direct_pass_ && follow_direct_history()) || search(nullptr));
}

std::vector<CandidateIndex> HistorySearch::find_final_hits(const CheckContext& context) {
    const Obligations obligations(context);
    std::vector<CandidateIndex> final_hits;
    if (start(context, obligations)) search(&final_hits);
    for (CandidateIndex index = 0; has_exceeded_work_limit() && index < context.candidates.size(); ++index) {
        const Candidate& hit = get_candidate(index);
        if ((hit.kind != Candidate::Kind::box || hit.is_null_group_hit) && !hit.is_culled() &&
            (hit.is_acceptable() || hit.may_commit_as_opaque()) &&
            logical_and(hit.intersects, hit.in_range) != Tristate::no)
            final_hits.push_back(index);
    }
    std::ranges::sort(final_hits);
    final_hits.erase(std::ranges::unique(final_hits).begin(), final_hits.end());
    return final_hits;
}

/// Returns false if the trace has a violation that does not depend on the history.
bool HistorySearch::start(const CheckContext& context, const Obligations& obligations) {
    context_ = &context;
    obligations_ = &obligations;
    events_ = context.events;
    if (!events_.empty() && events_.back().stage == Stage::done) events_ = events_.first(events_.size() - 1);
    constexpr std::int64_t min_work_limit = 1 << 22;
    remaining_work_ = min_work_limit + 4 * (context.candidates.size() + std::ssize(events_));
    prepare_step_limit();
    if (obligations.get_violation()) violation_ = *obligations.get_violation();
    return !obligations.get_violation();
}

/// Takes the first successor of each step, and the hidden steps that the events imply. It never backtracks.
bool HistorySearch::follow_direct_history() {
    defers_hidden_steps_ = is_explained_ = false;
    stack_.clear();
    State state = get_initial_state();
    do {
        if (state.box != no_candidate || state.is_ended || state.phase != Phase::after_event) continue;
        const CandidateIndex step = find_implied_step(state);
        if (step == no_candidate) continue;
        stack_.clear();
        push_hidden_step(state, step);
        if (!stack_.empty()) state = stack_.back();
    } while (advance(state) && !is_explained_);
    return is_explained_;
}

/// Returns a hidden step without which the next event, or the end of the ray, cannot follow `state`.
CandidateIndex HistorySearch::find_implied_step(const State& state) {
    const Event* event = get_next_event(state);
    CandidateIndex step = no_candidate;
    if (event == nullptr) {
        step = obligations_->get_skipped_hit(state.committed, state.bound);
    } else if (event->stage == Stage::closest_hit) {
        if (state.committed == no_candidate || get_candidate(state.committed).id != event->id)
            step = context_->event_candidates[state.event_index];
    } else if (const Interval bound = context_->get_logged_bound(*event);
               bound.hi < state.bound.lo && spend_work(context_->candidates.size())) {
        for (CandidateIndex index = 0; index < context_->candidates.size(); ++index) {
            const Candidate& hit = get_candidate(index);
            if (hit.distance.overlaps(bound) && hit.kind == Candidate::Kind::triangle && is_hidden_step(hit) &&
                (step == no_candidate || hit.is_final_hit))
                step = index;
        }
    }
    return step != no_candidate && is_hidden_step(get_candidate(step)) ? step : no_candidate;
}

/// Stops at the first history that explains the events, unless `final_hits` collects all of them.
bool HistorySearch::search(std::vector<CandidateIndex>* final_hits) {
    defers_hidden_steps_ = true;
    violation_rank_.reset();
    if (!visited_.empty()) visited_ = StateSet();
    expansions_.clear();
    stack_.assign(1, get_initial_state());

    // Nearly every trace is explained within a few paths, for which memoization would cost more than it saves.
    constexpr int unmemoized_path_count = 16;
    for (int path_count = 0; !stack_.empty() && !has_exceeded_work_limit(); ++path_count) {
        State state = stack_.back();
        stack_.pop_back();
        if (!follow_path(state, path_count >= unmemoized_path_count)) continue;
        if (final_hits == nullptr) return true;
        final_hits->push_back(state.committed);
    }
    return has_exceeded_work_limit();
}

/// Advances `state` until it explains the events, fails, or was reached before. Only the states from which the work
/// can multiply are memoized: placeholders, and those after a branch or an event.
bool HistorySearch::follow_path(State& state, bool is_memoized) {
    is_explained_ = false;
    bool may_be_reached_again = state.phase >= Phase::expand_hidden_steps;
    while (!is_explained_) {
        if (is_memoized && may_be_reached_again && !mark_visited(state)) return false;
        const std::pair position(state.event_index, stack_.size());
        if (!spend_work(1) || !advance(state)) return false;
        may_be_reached_again = position != std::pair(state.event_index, stack_.size());
    }
    return true;
}

/// Returns false if an equivalent state was visited before.
bool HistorySearch::mark_visited(State state) {
    if (state.committed != no_candidate) {
        // If no later step can name the committed hit, it matters only whether it has a closest hit shader.
        const Candidate& hit = get_candidate(state.committed);
        const CandidateIndex primitive = state.committed - (hit.kind == Candidate::Kind::report ? 1 + hit.report : 0);
        if (get_candidate(primitive).last_event < state.event_index && state.box != primitive &&
            !is_hidden_step(get_candidate(primitive)))
            state.committed = no_candidate - (hit.classification.closest_hit ? 1 : 2);
    }
    constexpr int insertion_work = 3;
    return spend_work(insertion_work) && visited_.insert(state).second;
}

std::size_t HistorySearch::StateHash::operator()(const State& state) const {
    const auto pack = [](auto high, auto low) {
        return static_cast<std::uint64_t>(high) << 32 ^ static_cast<std::uint32_t>(low);
    };
    return mix_hash(mix_hash(pack(state.event_index, state.committed),
                             pack(state.box, state.yielded_mask << 8 | state.report_index)),
                    mix_hash(std::bit_cast<std::uint64_t>(state.bound.lo + 0.0),
                             std::bit_cast<std::uint64_t>(state.bound.hi + 0.0)));
}

}  // namespace rayfuzz
