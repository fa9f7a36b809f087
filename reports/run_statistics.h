// The parts of a run's summary that the terminal and the reports share.
#pragma once

#include "campaign/run.h"

namespace rayfuzz {

/// Returns the percentage of the target's time for each `Activity`, in order.
std::vector<std::string> format_time_shares(const TargetRun& target);

/// Returns a phrase for each trigger that steering held back, and for the failures that were not triaged. Each
/// continues a sentence whose subject is the target.
std::vector<std::string> describe_untested(const TargetRun& target);

}  // namespace rayfuzz
