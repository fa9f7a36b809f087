// Replays, generates, runs, checks and triages, on several targets at once.
#pragma once

#include "campaign/job.h"

namespace rayfuzz {

struct CampaignConfig {
    WorkerSet workers;  ///< Of the first job. The other jobs get copies.
    unsigned job_count = 1;
    bool fail_fast = false;
    Baseline baseline;
    std::optional<std::vector<Batch>> corpus;  ///< Replayed first, after the cases of the baseline.
    std::optional<Case> original_scene;        ///< If it is set, every scene is a variation of it.
    /// What each job does after the replays.
    std::function<void(Job&, CampaignState&)> explore = [](Job& job, CampaignState& /*state*/) {
        job.run_generated_scenes();
    };
    /// Called at the end for each new finding, on several threads. It must return by the deadline.
    std::function<void(Finding&, const Environment&, const TargetInfo&, Instant)> verify_reproducer;
    /// Called several times a second.
    std::function<void(const Run&)> report_progress = [](const Run& /*run*/) {};
};

TargetRun make_target_run(Worker& worker, Features excluded = {});

/// Continues `run` until its limits or an interrupt. Its targets are those of `config`. Throws what `storage` throws,
/// and InternalError; `run` then has what was done until then.
void run_campaign(Run& run, CampaignConfig config, RunStorage& storage);

}  // namespace rayfuzz
