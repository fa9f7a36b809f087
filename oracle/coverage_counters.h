// The flag combinations, rules and features that a run has covered.
#pragma once

#include <array>

#include "oracle/flag_combinations.h"
#include "oracle/rules/interpretations.h"
#include "oracle/rules/rules.h"
#include "scene/features.h"

namespace rayfuzz {

struct CoverageCounters {
    std::uint64_t scenes = 0;
    std::uint64_t rays_checked = 0;                  ///< Includes rays with a violation.
    std::uint64_t rays_undecided = 0;                ///< Every candidate was uncertain.
    std::uint64_t rays_partly_decided = 0;           ///< Some, but not all, candidates were uncertain.
    std::uint64_t rays_with_several_candidates = 0;  ///< Intersected two or more primitives, culled or not.
    FlagCombinations combinations;
    Rules rules;  ///< The rules that an incorrect result would have violated.
    Features features;
    /// For each feature, the number of checked rays in the scenes that have it.
    std::array<std::uint64_t, feature_count> rays_by_feature{};
    /// For each ambiguity and InterpretationKind, the number of sampled rays that are legal only under it.
    std::array<std::array<std::uint64_t, 2>, ambiguity_count> interpretations{};

    /// Records the features of a checked scene with `ray_count` rays. `Checker::check` does not call this.
    void add_features(Features scene_features, std::uint64_t ray_count);

    CoverageCounters& operator+=(const CoverageCounters& other);
};

/// Returns the rules that the generated cases of a target can exercise.
Rules get_applicable_rules(const Capabilities& capabilities);

}  // namespace rayfuzz
