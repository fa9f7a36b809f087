// The state that the checks of one ray share.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "oracle/geometry/candidates.h"

namespace rayfuzz {

/// A violation whose message is not formatted yet. Most are dead ends of the search, so creating one must be cheap.
struct ViolationRecord {
    Rule rule = Rule::trace_sound;
    std::uint32_t event = 0;  ///< The index of the illegal event, or the event count if an event is missing.
    std::string_view format;  ///< A format string with the named arguments {event}, {hit}, {actual} and {expected}.
    CandidateIndex hit = no_candidate;
    double actual = 0, expected = 0;
};

struct RayViolation {
    ViolationRecord record;
    bool is_precision = false;  ///< Whether the violation is already known to be a precision finding.
};

constexpr Interval intersect_intervals(Interval a, Interval b) {
    return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

constexpr bool is_empty(Interval interval) {
    return interval.lo > interval.hi;
}

/// The trace of one ray, with the data needed to check it.
struct CheckContext {
    Candidates& candidates;
    InterpretationTracker& interpretations;
    const Recording& recording;
    std::span<const Event> events;
    RayFlags flags;  ///< The result of `get_effective_flags`.
    /// For each event, the index of its triangle or AABB. It may be longer than `events`.
    std::vector<CandidateIndex>& event_candidates;
    /// The relative error allowed in a logged distance. It is 0 except when a violation is tested for precision.
    double tolerance = 0;

    bool is_query() const { return recording.api == Api::query; }
    bool is_logged(Stage stage) const { return recording.logged.has(stage); }
    bool allows_usual(Ambiguity ambiguity) const {
        return interpretations.allows(ambiguity, InterpretationKind::usual);
    }
    bool allows_other(Ambiguity ambiguity) const {
        return interpretations.allows(ambiguity, InterpretationKind::other);
    }

    Interval& get_distance(CandidateIndex index) const { return candidates[index].distance; }

    /// Returns the distances that the logged `value` may stand for. The result is empty for NaN.
    RAYFUZZ_INLINE Interval to_interval(float value) const {
        if (tolerance == 0 && !std::isnan(value)) [[likely]]
            return Interval::exactly(value);
        if (std::isnan(value)) return {Interval::unbounded, -Interval::unbounded};
        if (std::isinf(value)) return Interval::exactly(value);
        return Interval::around(value, tolerance * std::max(std::abs(value), std::numeric_limits<float>::min()));
    }

    /// Returns whether `t_current` of `event` is the t of its hit. Otherwise it is the upper bound of the ray interval.
    bool is_t_current_of_hit(const Event& event) const {
        return event.stage == Stage::closest_hit || (event.stage == Stage::any_hit && !is_query());
    }

    /// Returns the constraint that `event` puts on the t of its hit. It is unbounded if the values are omitted.
    RAYFUZZ_INLINE Interval get_logged_t(const Event& event) const {
        const Interval t = event.has.has(Field::t) ? to_interval(event.t) : Interval::everything();
        return event.has.has(Field::t_current) && is_t_current_of_hit(event)
                   ? intersect_intervals(t, to_interval(event.t_current))
                   : t;
    }

    /// Returns the constraint that `event` puts on the upper bound of the ray interval.
    RAYFUZZ_INLINE Interval get_logged_bound(const Event& event) const {
        return event.has.has(Field::t_current) && !is_t_current_of_hit(event) ? to_interval(event.t_current)
                                                                              : Interval::everything();
    }

    RAYFUZZ_INLINE bool matches_t(const Event& event, CandidateIndex hit) const {
        return !is_empty(intersect_intervals(get_distance(hit), get_logged_t(event)));
    }

    /// Returns whether every value of `event` agrees with `report`, which must belong to the AABB of the event.
    bool matches_report(const Event& event, CandidateIndex report) const {
        return (!event.has.has(Field::hit_kind) || event.hit_kind == candidates[report].hit_kind) &&
               (!event.has.has(Field::attributes) || event.attributes == candidates[report].attributes) &&
               matches_t(event, report);
    }

    /// Returns the t of `hit` for a message: the logged value if there is one.
    double get_nominal_t(CandidateIndex hit) const {
        return get_distance(hit).is_exact() ? get_distance(hit).lo : candidates[hit].nominal_t;
    }
};

}  // namespace rayfuzz
