// Searches for a history, which is an execution of the specification's control flow, that explains a trace.
//
// Most traces have one obvious history, which a direct pass follows without backtracking. If that fails, a depth-first
// search tries the others. Both use the same steps, so each rule is stated once.
//
// A hidden step is one that logs no event: an opaque commit, or a shader of a stage that is
// not logged. Delaying a hidden step keeps the ray interval larger, which permits more. So hidden steps are tried only
// where the delay could change an event or the result, and only after the path without them has failed.
#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "oracle/history/obligations.h"

namespace rayfuzz {

class HistorySearch {
public:
    explicit HistorySearch(bool uses_direct_pass = true) : uses_direct_pass_(uses_direct_pass) {}

    /// Returns false if no history explains the events. `check_events` must have passed.
    bool find_history(const CheckContext& context);
    /// After `find_history` has failed, returns the violation of the history that explains the most events.
    const ViolationRecord& get_violation() const { return violation_; }

    /// Returns the final hit of every history that explains the events, in ascending order. `no_candidate` denotes a
    /// miss.
    std::vector<CandidateIndex> find_final_hits(const CheckContext& context);

    /// Returns whether the last search stopped at its limit, which is linear in the candidates and events.
    /// `find_history` has then returned true, and `find_final_hits` every hit that can be committed.
    bool has_exceeded_work_limit() const { return remaining_work_ < 0; }

private:
    enum class Phase : std::uint8_t {
        after_event,
        after_hidden_step,
        awaiting_any_hit,        ///< An unlogged intersection shader was started to produce the next any-hit event.
        expand_hidden_steps,     ///< A placeholder on the stack for all hidden steps from this state.
        expand_dependent_steps,  ///< The same, but only for `dependent_steps_`.
    };

    /// How the running intersection shader's reports are handled.
    enum class Invocation : std::uint8_t {
        normal,
        after_any_hit,  ///< Any-hit has run in this invocation, and the geometry forbids duplicates.
        replayed,       ///< A rerun that must not repeat any-hit, and reuses its earlier verdicts.
        discarded,      ///< A rerun that must not repeat any-hit, and commits nothing.
        culled,
    };

    struct State {
        Interval bound;  ///< The upper bound of the ray interval: TMax, or the t of the committed hit.
        std::uint32_t event_index = 0;
        CandidateIndex committed = no_candidate;
        CandidateIndex box = no_candidate;               ///< The AABB whose intersection shader is running.
        CandidateIndex farthest_any_hit = no_candidate;  ///< The farthest report of `box` that has an any-hit event.
        std::uint16_t report_index = 0;                  ///< The next report of `box`.
        std::uint16_t yielded_mask = 0;  ///< A bit for each hidden triangle candidate that must not repeat.
        std::uint8_t yielded_count = 0;  ///< The number of candidates so far, if `step_limit_` is set.
        Phase phase = Phase::after_event;
        Invocation invocation = Invocation::normal;
        bool is_ended = false;
        bool is_first_at_bound = false;  ///< No hit at the same t can have been committed before `committed`.

        friend bool operator==(const State&, const State&) = default;
    };

    struct StateHash {
        std::size_t operator()(const State& state) const;
    };
    using StateSet = std::unordered_set<State, StateHash>;

    enum class ReportResult : std::uint8_t { out_of_range, ignored, accepted, unspecified };

    /// Ranks the violations at one event. A later value is a more precise diagnosis.
    enum class Priority : std::uint8_t {
        unexplained,
        wrong_hit,
        wrong_bound,
        wrong_report,
        wrong_result,
        wrong_payload
    };

    // A method that takes a mutable `state` advances it, and pushes the other possible successors to `stack_`. It
    // returns false at a dead end.

    // search_strategies.cpp
    bool start(const CheckContext& context, const Obligations& obligations);
    bool follow_direct_history();
    CandidateIndex find_implied_step(const State& state);
    bool search(std::vector<CandidateIndex>* final_hits);
    bool follow_path(State& state, bool is_memoized);
    bool mark_visited(State state);

    // history_search.cpp
    bool advance(State& state);
    bool match_triangle_event(State& state, const Event& event, CandidateIndex triangle);
    bool match_intersection_event(State& state, const Event& event, CandidateIndex box);
    bool match_bound(State& state, const Event& event);
    bool check_triangle_in_range(const State& state, CandidateIndex triangle);
    bool visit_triangle(State& state, CandidateIndex triangle, AnyHit verdict);
    bool may_test_distance_late(bool is_repeat) const;
    void commit(State& state, CandidateIndex hit, Interval t, AnyHit verdict) const;
    void count_candidate(State& state) const;
    bool finish(State& state);
    bool match_final_event(State& state, const Event* event);
    bool check_final_payload(const State& state);

    // hidden_steps.cpp
    void prepare_step_limit();
    bool has_uncollected_box() const;
    void defer_hidden_steps(const State& state);
    void expand_hidden_steps(const State& state);
    void find_hidden_steps();
    bool is_hidden_step(const Candidate& candidate) const;
    bool is_hidden_verdict(AnyHit verdict) const;
    bool may_produce_next_event(const State& state, CandidateIndex index) const;
    void push_hidden_step(State state, CandidateIndex index);
    void push_hidden_triangle(State state, CandidateIndex triangle, AnyHit verdict);

    // report_steps.cpp
    void enter_box(State& state, CandidateIndex box);
    bool leave_box(State& state) const;
    bool advance_report(State& state);
    Tristate is_report_in_range(const State& state, CandidateIndex report) const;
    bool reject_report(State& state, CandidateIndex report);
    bool confirm_report(State& state, CandidateIndex report);
    bool resolve_report(State& state, CandidateIndex report, Interval t);
    bool match_report_event(State& state, CandidateIndex report, ReportResult result);
    bool is_any_hit_next(const State& state, CandidateIndex report) const;

    State get_initial_state() const {
        return {.bound = Interval::exactly(get_ray().tmax), .is_ended = step_limit_ == 0};
    }
    /// Returns false once the work limit is exceeded.
    bool spend_work(std::int64_t step_count) { return (remaining_work_ -= step_count) >= 0; }
    const Event* get_next_event(const State& state) const {
        return state.event_index < events_.size() ? &events_[state.event_index] : nullptr;
    }
    static void consume_event(State& state) {
        ++state.event_index;
        state.phase = Phase::after_event;
    }
    const Candidate& get_candidate(CandidateIndex index) const { return context_->candidates[index]; }
    const Ray& get_ray() const { return context_->candidates.ray(); }
    bool ends_on_first_hit() const { return context_->flags.has(RayFlag::accept_first_hit_and_end_search); }
    Rule get_termination_rule() const;

    /// Records a dead end at the next event of `state`, and returns false.
    bool fail(const State& state, Priority priority, Rule rule, std::string_view format,
              CandidateIndex hit = no_candidate, double actual = 0, double expected = 0);

    const CheckContext* context_ = nullptr;
    const Obligations* obligations_ = nullptr;
    std::span<const Event> events_;  ///< Excludes the `done` event.
    std::vector<State> stack_;
    StateSet visited_;
    bool uses_direct_pass_;
    bool defers_hidden_steps_ = false;  ///< False in the direct pass, which also records no violation.
    std::int64_t remaining_work_ = 0;
    bool is_explained_ = false;
    ViolationRecord violation_;
    std::optional<std::pair<std::uint32_t, Priority>> violation_rank_;

    std::optional<std::uint8_t> step_limit_;  ///< The number of candidates after which the query is aborted.
    bool counts_hidden_steps_ = false;        ///< Whether every hidden candidate is searched, to reach `step_limit_`.
    bool may_abort_anywhere_ = false;         ///< Whether hidden candidates can reach `step_limit_` from any state.

    std::vector<CandidateIndex> hidden_steps_;
    /// The hidden steps whose effect can depend on a preceding hidden step. Any other step has the same effect alone.
    std::vector<CandidateIndex> dependent_steps_;

    struct Expansion {
        double bound = -Interval::unbounded;
        CandidateIndex committed = no_candidate;
    };
    /// For each event, the state with the highest bound from which all hidden steps were tried. Empty until needed.
    std::vector<Expansion> expansions_;
};

}  // namespace rayfuzz
