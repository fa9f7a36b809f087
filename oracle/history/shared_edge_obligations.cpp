// The obligations of a ray that passes through a shared edge or vertex.
#include <algorithm>

#include "oracle/geometry/exact_distances.h"
#include "oracle/geometry/shared_edges.h"
#include "oracle/history/obligations.h"

namespace rayfuzz {

RAYFUZZ_COLD void Obligations::add_shared_edges() {
    const Candidates& candidates = context_.candidates;
    InterpretationTracker& interpretations = context_.interpretations;
    for (SharedEdgeGroup& group : find_shared_edge_groups(candidates, context_.recording.profile)) {
        if (interpretations.allows(Ambiguity::shared_edge, InterpretationKind::other)) return;
        if (group.is_silhouette && interpretations.allows(Ambiguity::silhouette, InterpretationKind::other)) {
            // A ray that only passes near a silhouette hits both triangles or neither under either interpretation.
            const auto is_exact_hit = [&](CandidateIndex i) {
                return is_exact(candidates.scene(), candidates.ray(), candidates[i].id, *candidates[i].primitive);
            };
            if (interpretations.allows(Ambiguity::silhouette, InterpretationKind::usual) ||
                !std::ranges::all_of(group.triangles, is_exact_hit))
                continue;
            group.legal_hit_sets = {{group.triangles[0]}, {group.triangles[1]}};
        }

        // Each hit set that contains all logged hits limits the final hit to its nearest triangle that would have been
        // logged or committed. The trace is legal if it meets the loosest of these limits.
        const auto is_logged = [&](CandidateIndex i) { return candidates[i].is_logged(); };
        const auto logged_count = std::ranges::count_if(group.triangles, is_logged);
        std::optional<DistanceLimit> loosest_limit;
        for (const std::vector<CandidateIndex>& hit_set : group.legal_hit_sets) {
            if (std::ranges::count_if(hit_set, is_logged) < logged_count) continue;
            DistanceLimit limit;
            for (const CandidateIndex i : hit_set) {
                const Candidate& triangle = candidates[i];
                if (!is_logged(i) && is_required(triangle) &&
                    (triangle.is_acceptable() || context_.is_logged(Stage::any_hit)))
                    limit.tighten({triangle.t.hi, i, Rule::tri_watertight});
            }
            if (!loosest_limit || limit.t > loosest_limit->t) loosest_limit = limit;
        }
        if (!loosest_limit) {
            violation_ = ViolationRecord{Rule::tri_watertight, static_cast<std::uint32_t>(context_.events.size()),
                                         "{actual} triangles are hit at the edge or vertex of {hit}",
                                         group.triangles[0], static_cast<double>(logged_count)};
        } else if (loosest_limit->hit != no_candidate) {
            nearest_limit_.tighten(*loosest_limit);
        }
    }
}

}  // namespace rayfuzz
