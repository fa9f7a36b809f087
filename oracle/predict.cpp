#include "oracle/predict.h"

#include "oracle/geometry/candidate_collector.h"
#include "oracle/geometry/exact_distances.h"
#include "oracle/history/history_search.h"

namespace rayfuzz {
namespace {

/// Returns the classification of `hit` under the usual interpretations, unless a pin excludes them.
Classification get_usual_classification(const CheckContext& context, const Candidate& hit) {
    if (!hit.classification.may_be_culled) return hit.classification;
    InterpretationTracker usual(context.interpretations.get_allowed().with_usual_pins());
    const Classifier classifier(context.candidates.scene(), context.candidates.ray(), context.recording.api, usual);
    return classifier.classify(hit.id, hit.clockwise, context.candidates.get_opacity_states(hit));
}

PredictedHit make_predicted_hit(const CheckContext& context, CandidateIndex index) {
    const Candidate& hit = context.candidates[index];
    const Classification classification = get_usual_classification(context, hit);
    const Tristate in_range = hit.in_range;
    PredictedHit predicted{.id = hit.id,
                           .t = static_cast<float>(hit.nominal_t),
                           .t_error = static_cast<float>(hit.t.is_exact() ? 0 : (hit.t.hi - hit.t.lo) / 2),
                           .hit_kind = hit.hit_kind,
                           .disposition = classification.disposition,
                           .rule = classification.rule,
                           .verdict = hit.verdict,
                           .in_range = in_range != Tristate::no,
                           .is_uncertain = logical_and(hit.intersects, in_range) == Tristate::maybe ||
                                           (in_range != Tristate::no && classification.is_uncertain())};
    if (hit.kind == Candidate::Kind::report) {
        const Candidate& box = context.candidates[index - 1 - hit.report];
        predicted.report = hit.report;
        predicted.is_optional =
            logical_and(box.intersects, box.in_range) == Tristate::no || box.primitive->shape != Shape::regular;
        predicted.is_uncertain |= predicted.in_range && logical_and(box.intersects, box.in_range) == Tristate::maybe;
    }
    if (predicted.disposition == Disposition::any_hit && hit.verdict == AnyHit::none) {
        predicted.disposition = Disposition::accepted;
        predicted.rule = Rule::opacity_commit;
    }
    if (!predicted.in_range) {
        predicted.disposition = Disposition::culled;
        predicted.rule = hit.kind == Candidate::Kind::report ? Rule::extent_procedural : Rule::extent_triangle;
    }
    return predicted;
}

bool is_order_uncertain(const Candidates& candidates, std::span<const CandidateIndex> final_hits) {
    std::vector<Interval> distances;
    for (const CandidateIndex final_hit : final_hits) {
        if (final_hit != no_candidate) distances.push_back(candidates[final_hit].t);
    }
    std::ranges::sort(distances, {}, &Interval::lo);
    return std::ranges::adjacent_find(distances, [](Interval a, Interval b) {
               return a.overlaps(b) && !(a.is_exact() && b.is_exact());
           }) != distances.end();
}

/// The outcomes are the final hits of all histories that explain an empty trace with no logged stage.
RayPrediction predict_ray(const CheckContext& context, HistorySearch& search) {
    const Candidates& candidates = context.candidates;
    const std::vector<CandidateIndex> final_hits = search.find_final_hits(context);
    // If the first hit ends the search, the order of the distances does not affect the outcomes.
    RayPrediction prediction{.is_decided = !search.has_exceeded_work_limit() &&
                                           (context.flags.has(RayFlag::accept_first_hit_and_end_search) ||
                                            !is_order_uncertain(candidates, final_hits))};
    double farthest_final_t = -Interval::unbounded;
    prediction.outcomes.reserve(final_hits.size());
    for (const CandidateIndex hit : final_hits) {
        const bool is_miss = hit == no_candidate;
        farthest_final_t =
            std::max(farthest_final_t,
                     is_miss || candidates[hit].is_null_group_hit ? Interval::unbounded : candidates[hit].t.hi);
        prediction.outcomes.push_back(
            is_miss ? Outcome{}
                    : Outcome{make_predicted_hit(context, hit), candidates[hit].classification.closest_hit});
    }
    for (CandidateIndex i = 0; i < candidates.size(); ++i) {
        if (candidates[i].kind == Candidate::Kind::box || candidates[i].intersects == Tristate::no) continue;
        const PredictedHit& hit = prediction.hits.emplace_back(make_predicted_hit(context, i));
        prediction.is_decided &=
            !hit.is_uncertain || hit.disposition == Disposition::culled || candidates[i].t.lo > farthest_final_t;
    }

    const auto is_nearer = [](const PredictedHit& a, const PredictedHit& b) {
        const auto get_t = [](const PredictedHit& hit) { return std::isnan(hit.t) ? infinity : hit.t; };
        return get_t(a) != get_t(b) ? get_t(a) < get_t(b) : std::tie(a.id, a.report) < std::tie(b.id, b.report);
    };
    std::ranges::sort(prediction.hits, is_nearer);
    std::ranges::sort(prediction.outcomes, [&](const Outcome& a, const Outcome& b) {
        return a.hit && (!b.hit || is_nearer(*a.hit, *b.hit));
    });
    return prediction;
}

}  // namespace

std::vector<RayPrediction> predict(const Case& scene, const Recording& recording, const Pins& pins) {
    Recording unlogged = recording;
    unlogged.logged = {};
    const PreparedScene prepared(scene);
    const AllowedInterpretations allowed(recording, pins);
    // In a large scene, testing every primitive for every ray would take quadratic time.
    constexpr std::uint64_t max_exhaustive_candidate_count = 256;
    const CandidateScope scope = prepared.get_max_candidate_count() <= max_exhaustive_candidate_count
                                     ? CandidateScope::everything
                                     : CandidateScope::line;
    const auto collector = std::make_unique<CandidateCollector>();
    Candidates candidates;
    std::vector<CandidateIndex> event_candidates;
    HistorySearch search;

    std::vector<RayPrediction> predictions;
    predictions.reserve(scene.rays.size());
    for (const Ray& ray : scene.rays) {
        candidates.reset(prepared, ray, recording.api, allowed);
        collector->collect({&candidates, 1}, {scope});
        tighten_exact_distances(candidates, recording.profile, true);
        for (Candidate& candidate : candidates) candidate.distance = candidate.t;
        predictions.push_back(predict_ray({candidates,
                                           candidates.interpretations(),
                                           unlogged,
                                           {},
                                           get_effective_flags(scene, ray, recording.api),
                                           event_candidates},
                                          search));
    }
    return predictions;
}

}  // namespace rayfuzz
