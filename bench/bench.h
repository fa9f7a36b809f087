#pragma once

#include "base/clock.h"
#include "campaign/run.h"

namespace rayfuzz::bench {

/// Compares each bare target with the same target end to end, and shows the time of each phase.
void measure_throughput(const std::vector<std::string>& targets);
/// Measures how soon each planted fault whose name contains `filter` is found, and how small its case becomes.
void measure_fault_detection(bool is_guided, const std::string& filter);
/// Counts the findings of each planted fault whose name contains `filter`.
void measure_deduplication(const std::string& filter);
/// Measures how often a known fault hides a second one, in `pair_count` ordered pairs or in all.
void measure_fault_pairs(std::size_t pair_count);
/// Registers benchmarks of how the oracle and the parser scale with their input.
void register_scaling_benchmarks();

/// Runs the rayfuzz beside this program. Returns its exit status, and throws if that means bad usage.
int run_rayfuzz(std::vector<std::string> arguments);
/// Runs a campaign command with a temporary --out, and returns what it wrote.
Run run_rayfuzz_campaign(std::vector<std::string> arguments);

}  // namespace rayfuzz::bench
