#pragma once

#include "ambiguities/freedoms.h"
#include "execution/executor.h"

namespace rayfuzz {

/// Returns `capabilities` with every feature ignored that would need another pipeline to be compiled.
Capabilities restrict_to_base_program(Capabilities capabilities);

/// Runs generated cases on `executor` for `time`, and counts how often it uses each freedom. No case has all features
/// of a set in `avoided`.
std::map<Freedom, FreedomUsage> sample_freedom_usage(Executor& executor, std::uint64_t seed,
                                                     const std::vector<Features>& avoided, Seconds time);

}  // namespace rayfuzz
