#include "oracle/history/ray_check.h"

#include "oracle/geometry/exact_distances.h"
#include "oracle/history/event_check.h"

namespace rayfuzz {

std::optional<RayViolation> check_ray(CheckContext context, HistorySearch& search) {
    if (const std::optional<ViolationRecord> violation = check_events(context)) return RayViolation{*violation};
    if (!search.find_history(context))
        return RayViolation{search.get_violation(), search.get_violation().rule == Rule::tri_watertight};

    Candidates& candidates = context.candidates;
    if (context.tolerance > 0 || !has_uncertain_comparison(candidates) ||
        !tighten_exact_distances(candidates, context.recording.profile, false)) {
        return std::nullopt;
    }
    // The exact distances replace the logged ones, so that the verdict is the same if those are omitted.
    context.tolerance = relaxed_tolerance;
    for (Candidate& candidate : candidates) {
        if (candidate.t.is_exact()) candidate.distance = candidate.t;
    }
    return search.find_history(context) ? std::nullopt : std::optional(RayViolation{search.get_violation(), true});
}

}  // namespace rayfuzz
