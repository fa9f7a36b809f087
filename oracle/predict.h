// Computes the legal results of each ray without running a target.
#pragma once

#include <vector>

#include "oracle/rules/classify.h"

namespace rayfuzz {

struct PredictedHit {
    PrimitiveId id;
    std::optional<std::uint16_t> report;  ///< Empty for a triangle.
    float t = 0;
    float t_error = 0;  ///< The bound on the rounding error of `t`.
    std::uint16_t hit_kind = 0;
    Disposition disposition = Disposition::culled;
    Rule rule = Rule::opacity_geometry;
    AnyHit verdict = AnyHit::none;
    bool in_range = true;
    bool is_uncertain = false;  ///< Whether this is a hit depends on rounding.
    bool is_optional = false;   ///< A report outside its box, which counts only if the box is enumerated.
};

struct Outcome {
    std::optional<PredictedHit> hit;  ///< Empty for a miss.
    bool closest_hit = false;
};

struct RayPrediction {
    bool is_decided = true;          ///< False if rounding can change the outcomes, or a hit before them.
    std::vector<PredictedHit> hits;  ///< Along the ray's whole line, nearest first.
    std::vector<Outcome> outcomes;   ///< The final results of all legal histories.
};

/// `scene` must be valid and must not be a probe. `recording.logged` is ignored. Throws InputError if a ray has more
/// than `max_candidates_per_ray`.
std::vector<RayPrediction> predict(const Case& scene, const Recording& recording = {}, const Pins& pins = {});

}  // namespace rayfuzz
