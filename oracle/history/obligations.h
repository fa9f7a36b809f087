// The candidates that a search must have found, unless it was ended early.
#pragma once

#include <optional>

#include "oracle/history/check_context.h"

namespace rayfuzz {

/// Each required candidate that the trace does not account for limits the distance of the final hit. Only the lowest
/// limits matter, so checking a final hit takes constant time.
class Obligations {
public:
    explicit Obligations(const CheckContext& context);

    /// Returns a violation that does not depend on the final hit: too many hits on a shared edge.
    const std::optional<ViolationRecord>& get_violation() const { return violation_; }

    /// `final_hit` is the committed hit or `no_candidate`, and `bound` is its distance. `is_first_at_bound` states that
    /// no other hit at that distance can have been committed before it.
    std::optional<ViolationRecord> check(CandidateIndex final_hit, Interval bound, bool is_first_at_bound) const;

    /// Returns the nearest required candidate if it is nearer than the final hit, and otherwise `no_candidate`.
    CandidateIndex get_skipped_hit(CandidateIndex final_hit, Interval bound) const {
        return nearest_limit_.is_exceeded(final_hit, bound) ? nearest_limit_.hit : no_candidate;
    }

private:
    struct DistanceLimit {
        double t = Interval::unbounded;
        CandidateIndex hit = no_candidate;
        Rule rule = Rule::trace_closest;

        bool is_exceeded(CandidateIndex final_hit, Interval bound) const {
            return hit != no_candidate && (final_hit == no_candidate || bound.lo > t);
        }
        void tighten(const DistanceLimit& other) {
            if (hit == no_candidate || other.t < t) *this = other;
        }
    };

    void add_triangle(CandidateIndex index, Rule rule_if_unlogged, Rule rule_if_nearer);
    void add_box(CandidateIndex index);
    void add_report(CandidateIndex index, double box_entry_t);
    void add_shared_edges();
    bool is_required(const Candidate& hit) const;

    const CheckContext& context_;
    DistanceLimit nearest_limit_;  ///< The final hit is no farther than this.
    DistanceLimit tie_limit_;      ///< The nearest acceptable report of an AABB that has no event.
    std::optional<ViolationRecord> violation_;
};

}  // namespace rayfuzz
