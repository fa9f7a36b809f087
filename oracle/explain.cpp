#include "oracle/explain.h"

#include "oracle/explanation/hit_sentences.h"
#include "oracle/explanation/near_misses.h"
#include "oracle/geometry/candidate_collector.h"
#include "oracle/geometry/exact_distances.h"

namespace rayfuzz {
namespace {

constexpr std::size_t max_explained_hit_count = 8;

bool is_outcome(const Candidate& hit, const Outcome& outcome) {
    return outcome.hit && outcome.hit->id == hit.id && hit.kind != Candidate::Kind::box &&
           outcome.hit->report.value_or(0) == hit.report;
}

/// Returns a bound on the t of every outcome. A miss is sorted last, and has no bound.
double get_max_final_t(const RayPrediction& prediction) {
    if (prediction.outcomes.empty()) return Interval::unbounded;
    const std::optional<PredictedHit>& farthest = prediction.outcomes.back().hit;
    return farthest ? farthest->t + farthest->t_error : Interval::unbounded;
}

/// Explains the hits within the extents, nearest first. A culled box stands for its reports.
void explain_hits(const HitDescriber& describer, const Candidates& candidates, const RayPrediction& prediction,
                  Explanation& explanation) {
    std::vector<const Candidate*> hits;
    for (const Candidate& hit : candidates) {
        if (logical_and(hit.intersects, hit.in_range) != Tristate::no &&
            !(hit.kind == Candidate::Kind::report && hit.is_culled()))
            hits.push_back(&hit);
    }
    const std::size_t omitted_count = keep_smallest(hits, max_explained_hit_count, [](const Candidate* hit) {
        return std::tuple(std::isnan(hit->nominal_t) ? Interval::unbounded : hit->nominal_t, hit->id, hit);
    });
    for (const Candidate* hit : hits)
        explanation.push_back(describer.describe_hit(*hit, hit->t.lo > get_max_final_t(prediction)));
    if (omitted_count > 0)
        explanation.push_back(
            fmt::format("Not explained: {} farther along the ray.", format_counted(omitted_count, "hit")));
}

void explain_outcomes(const HitDescriber& describer, const Candidates& candidates, const RayPrediction& prediction,
                      Explanation& explanation) {
    if (prediction.outcomes.size() > 1) explanation.push_back(describer.describe_choice(prediction));
    constexpr std::size_t max_outcome_count = 3;
    for (const Outcome& outcome :
         std::span(prediction.outcomes).first(std::min(prediction.outcomes.size(), max_outcome_count))) {
        const auto hit = std::ranges::find_if(candidates, [&](const Candidate& candidate) {
            return is_outcome(candidate, outcome) ||
                   (outcome.hit && outcome.hit->id == candidate.id && candidate.classification.null_group);
        });
        if (!outcome.hit || hit != candidates.end())
            explanation.push_back(
                describer.describe_outcome(outcome.hit ? &*hit : nullptr, prediction.outcomes.size() == 1));
    }
}

}  // namespace

std::vector<Explanation> explain(const Case& scene, std::span<const RayPrediction> predictions,
                                 const Recording& recording, const Pins& pins) {
    const PreparedScene prepared(scene, 1, NearMissFinder::bounds_margin);
    const AllowedInterpretations allowed(recording, pins);
    const NearMissFinder near_misses(prepared);
    const auto collector = std::make_unique<CandidateCollector>();
    Candidates candidates;
    std::vector<Explanation> explanations(scene.rays.size());
    for (std::size_t i = 0; i < scene.rays.size(); ++i) {
        candidates.reset(prepared, scene.rays[i], recording.api, allowed.with_usual_pins());
        collector->collect({&candidates, 1}, {CandidateScope::line});
        tighten_exact_distances(candidates, recording.profile, true);
        const HitDescriber describer(candidates, recording, allowed.get_open());
        explain_hits(describer, candidates, predictions[i], explanations[i]);
        explain_outcomes(describer, candidates, predictions[i], explanations[i]);
        near_misses.append_sentences(candidates, get_max_final_t(predictions[i]), explanations[i]);
    }
    return explanations;
}

}  // namespace rayfuzz
