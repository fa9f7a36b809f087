// Decides which failures of one job on one target are triaged, and records the results.
#pragma once

#include "campaign/campaign_state.h"
#include "execution/executor.h"

namespace rayfuzz {

/// Limits the share of a job's time that goes to failures and scenes with the trigger of a known bug.
class KnownBugBudget {
public:
    void add_time(Seconds duration) { total_time_ += duration; }
    void add_batch_time(Seconds duration) { batch_time_ += duration; }
    void add_triage_time(Seconds duration) { triage_time_ += duration; }
    Seconds get_total_time() const { return total_time_; }

    bool allows_batch() const { return batch_time_ < 0.2 * total_time_; }
    bool allows_triage(FailureKind kind, bool is_unusual) const {
        return triage_time_ <= (is_unusual ? 0.25 : kind == FailureKind::precision ? 0.05 : 0.1) * total_time_;
    }

private:
    Seconds total_time_{}, batch_time_{}, triage_time_{};
};

/// The methods throw TargetError and Interrupted, after recording what was found until then.
class FailureHandler {
public:
    /// `others` are asked to run each new finding's case. `reference` may be null.
    FailureHandler(CampaignState& state, TargetIndex target, Executor& executor, std::vector<Executor*> others,
                   Executor* reference)
        : state_(state), target_(target), executor_(executor), others_(std::move(others)), reference_(reference) {}

    /// Makes a finding of each failure, or counts it as a duplicate.
    void handle_failures(const Batch& batch, std::span<const Failure> failures, Source source);
    /// Runs a saved case, also on the reference build.
    void replay_case(const Batch& batch);
    /// Runs the entry's case, to find out whether the bug is still there.
    void replay_entry(const BaselineEntry& entry);
    /// Continues the triage of a finding that an earlier process saved.
    void resume_triage(Finding finding);

    KnownBugBudget budget;
    Seconds triage_time{};

private:
    struct Candidate {
        Failure failure;
        BuildComparison comparison = BuildComparison::not_compared;
    };

    Signature get_signature(const Batch& batch, const Failure& failure);
    bool may_be_duplicate(const Batch& batch, const Candidate& candidate);
    std::vector<Candidate> compare_with_reference(const Batch& batch, std::span<const Failure> failures);
    void handle_candidate(const Batch& batch, const Candidate& candidate, Source source);
    Finding make_candidate_finding(const Batch& batch, const Candidate& candidate, Source source);
    void triage(Finding finding, const std::string& pending_id);
    void run_cross_checks(Finding& finding);
    /// Returns the failures of the entry's case, and records it if the case passes.
    std::vector<Failure> run_entry(const BaselineEntry& entry);
    void record_untriaged(const Batch& batch, const Candidate& candidate, Source source);

    CampaignState& state_;
    TargetIndex target_;
    Executor& executor_;
    std::vector<Executor*> others_;
    Executor* reference_;
    std::map<std::string, unsigned> triage_counts_;  ///< Of suspected duplicates, by what they look like.
};

}  // namespace rayfuzz
