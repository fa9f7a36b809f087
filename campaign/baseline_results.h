// Compares a run with a baseline.
#pragma once

#include "campaign/run.h"
#include "triage/baseline.h"

namespace rayfuzz {

/// Returns whether `target` has shown that it no longer has the bug of `entry`. Such an entry matches nothing there.
bool is_entry_gone(const BaselineEntry& entry, const TargetRun& target);

/// Sets `known`, `baseline_id` and `note` of a finding on `target`.
void classify_finding(Finding& finding, const Baseline& baseline, const TargetRun& target);

/// Classifies the run's findings, and gives each entry that applies to one of its targets a state.
void apply_baseline(Run& run, const Baseline& baseline);

std::string make_empty_baseline_text();

struct BaselineUpdate {
    std::string text;
    Baseline added, removed;
    std::size_t entry_count = 0;
};

/// Adds the run's findings to the text of a baseline file, and removes the entries that are gone. The rest of the text
/// is kept, with its comments. Throws InputError if `text` is not a baseline.
BaselineUpdate update_baseline(std::string_view text, Run run);

}  // namespace rayfuzz
