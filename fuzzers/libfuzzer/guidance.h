// What libFuzzer follows: the driver's own coverage if it is instrumented, and otherwise the oracle's counters.
#pragma once

#include <string>

#include "oracle/coverage_counters.h"

namespace rayfuzz {

/// Returns the file name of a loaded library that reports its coverage to libFuzzer, or an empty string.
std::string find_instrumented_library();

/// Reports to libFuzzer each pair of a rule and a feature, and each flag combination, that the current input is the
/// first to exercise.
void report_oracle_coverage(const CoverageCounters& counters);

}  // namespace rayfuzz
