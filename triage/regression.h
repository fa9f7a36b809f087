// Compares a target with a reference build, which is normally the previous build of the same driver.
#pragma once

#include "execution/executor.h"

namespace rayfuzz {

/// Returns whether `reference` crashes or hangs on `batch`, or fails on the ray of `failure`. A wrong result does not
/// count as the same as a crash or hang. A batch that `reference` cannot run does not fail there.
bool fails_on_reference(Executor& reference, std::span<const Case> batch, const Failure& failure);

/// Runs `scene` on both builds. Returns the first failure of each rule among the rays that fail only on `executor`.
std::vector<Failure> find_regressions(Executor& executor, Executor& reference, const Case& scene);

}  // namespace rayfuzz
