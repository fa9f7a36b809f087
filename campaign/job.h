// One thread of a campaign. It has a worker for each target, and divides its time evenly among them.
#pragma once

#include "campaign/failure_handler.h"
#include "campaign/program_scheduler.h"
#include "execution/worker.h"

namespace rayfuzz {

/// The workers of one job. `references` is empty, or has the reference build of each target.
struct WorkerSet {
    std::vector<Worker> targets, references;
};

class Job {
public:
    Job(WorkerSet workers, CampaignState& state);
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;

    Worker& get_worker(TargetIndex target) { return workers_.targets[target]; }
    FailureHandler& get_failure_handler(TargetIndex target) { return handlers_[target]; }

    void run_replays();
    /// Runs generated scenes until none is left or the time is up.
    void run_generated_scenes();

    /// Calls `work`, and accounts for its time, as `activity` unless `work` has recorded it otherwise. Disables the
    /// target if it can no longer be started.
    void run_timed(TargetIndex target, Activity activity, const std::function<void()>& work);
    /// Records a result whose failures have been handled.
    void finish_scenes(TargetIndex target, const BatchRequest& request, const BatchResult& result);

private:
    void run_replay(Replay replay);
    /// Runs a prefix of the request's range, and returns its length.
    std::uint64_t run_batch(TargetIndex target, BatchRequest request);
    Worker& get_steered_worker(TargetIndex target);
    std::uint64_t find_fatal_scene(TargetIndex target, const BatchRequest& request, Failure failure);
    void handle_result(TargetIndex target, const BatchRequest& request, BatchResult result);

    WorkerSet workers_;
    /// Each runs the batches that avoid all known bugs. It keeps its pipelines while crashes and triage restart the
    /// target's first worker, and no known bug corrupts its memory.
    std::map<TargetIndex, Worker> steered_workers_;
    CampaignState& state_;
    std::vector<FailureHandler> handlers_;
    std::vector<ProgramScheduler> program_schedulers_;
    Seconds recorded_time_{};  ///< Of the phases of batches, during the current `run_timed`.
    std::size_t revisit_count_ = 0;
};

}  // namespace rayfuzz
