#pragma once

#include "campaign/run_storage.h"
#include "triage/baseline.h"

namespace rayfuzz {

/// The features and rules used to skip duplicate failures before triage.
struct DuplicateFilter {
    Features trigger;
    Rules rules;
};

/// The findings of a run in progress. Every change is written to the storage.
class FindingStore {
public:
    FindingStore(Run& run, const Baseline& baseline, RunStorage& storage)
        : run_(run), baseline_(baseline), storage_(storage) {}

    /// Returns the signatures of the minimized findings that a failure with `comparison` can be a duplicate of.
    std::vector<Signature> get_signatures(TargetIndex target, BuildComparison comparison) const;
    std::vector<DuplicateFilter> get_duplicate_filters(TargetIndex target) const;
    /// Returns the feature sets that steering keeps out of the target's scenes.
    std::vector<Features> get_avoided_triggers(TargetIndex target) const;
    /// Returns whether a bug on the target can corrupt the memory of a worker.
    bool has_unstable_bug(TargetIndex target) const;

    /// Returns whether a failure with the signature `suspected` could minimize to that of a finding.
    bool may_be_duplicate(TargetIndex target, const Signature& suspected, BuildComparison comparison) const;
    /// Counts a failure that has been reduced to `signature`.
    void count_duplicate(TargetIndex target, const Signature& signature, const Finding& duplicate);

    /// Saves a finding that has not been minimized yet, in case the process is killed. Returns its temporary id.
    std::string save_pending(TargetIndex target, Finding finding);
    /// Takes a finding that was saved before its triage out of the run. Its files stay until its result has been saved.
    void forget_pending(const std::string& id);
    /// Removes the files of `id`, unless it is empty or a finding of the run has it.
    void remove_if_unlisted(const std::string& id);

    /// Records that the reference build fails a saved case with `signature`. Two builds round differently, so a
    /// precision bug that both have fails on different cases. A precision finding that matches is therefore shared.
    void add_reference_failure(TargetIndex target, const Signature& signature);

    void add(TargetIndex target, Finding finding);
    /// Copies the cross-checks of `finding` to the stored finding with the same id and target, if there is one.
    void set_cross_checks(const Finding& finding);
    /// Adds a finding whose triage the end of the run cut short. One that could be a known bug or a duplicate, or whose
    /// generated program already has such a finding, is only counted in `failures_not_triaged`.
    void add_unfinished(TargetIndex target, Finding finding);

private:
    void classify(TargetIndex target, Finding& finding);
    std::vector<const Finding*> get_findings(TargetIndex target) const;

    Run& run_;
    const Baseline& baseline_;
    RunStorage& storage_;
    std::set<std::string> pending_ids_;
    std::map<TargetIndex, std::vector<Signature>> reference_signatures_;
};

/// Returns whether `finding` was saved before its triage, which will show whether it is known.
bool is_pending(const Finding& finding);

}  // namespace rayfuzz
