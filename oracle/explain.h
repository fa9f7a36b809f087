// Explains in sentences what happens to a ray: which flag decides each hit, which shaders run, and what it nearly hits.
#pragma once

#include <string>
#include <vector>

#include "oracle/predict.h"

namespace rayfuzz {

/// One paragraph for each of the nearest hits, for the result, and for each near miss. There are at most about 30,
/// however large the scene is. Flags are spelled as in the API of the profile.
using Explanation = std::vector<std::string>;

/// Returns an explanation for each ray. `predictions` must be the result of `predict` for the other arguments.
std::vector<Explanation> explain(const Case& scene, std::span<const RayPrediction> predictions,
                                 const Recording& recording = {}, const Pins& pins = {});

}  // namespace rayfuzz
