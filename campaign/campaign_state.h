// The state that the jobs of a campaign share.
#pragma once

#include <map>
#include <semaphore>

#include "base/synchronized.h"
#include "campaign/campaign_clock.h"
#include "campaign/finding_store.h"
#include "campaign/work_queue.h"
#include "platform/child_process.h"
#include "targets/target.h"

namespace rayfuzz {

struct TargetPlan {
    TargetInfo info;
    Environment environment;  ///< Of its workers.
    std::uint32_t batch_scene_count = 1;
    /// A time-limited run that checks fewer scenes than this has no verdict for the target.
    std::uint64_t min_scene_count = 256;
};

/// These share one lock, so that the counts in a checkpoint agree with its unfinished ranges.
struct CampaignData {
    CampaignData(Run& current_run, const Baseline& baseline, RunStorage& storage)
        : run(current_run), queue(run), findings(run, baseline, storage) {}

    Run& run;
    WorkQueue queue;
    FindingStore findings;
    std::set<std::pair<TargetIndex, const BaselineEntry*>> replayed_entries;
    std::set<std::pair<TargetIndex, ProgramHash>> compiled_programs;
    /// Every job hits a shallow bug at once. These keep most of them from minimizing it at the same time.
    std::map<std::pair<TargetIndex, Symptom>, std::counting_semaphore<>> triage_slots;
};

struct CampaignState {
    CampaignState(Run& run, const Baseline& known_bugs, const std::optional<Case>& scene,
                  std::vector<TargetPlan> target_plans, RunStorage& storage)
        : baseline(known_bugs),
          original_scene(scene),
          plans(std::move(target_plans)),
          clock(run),
          data(run, baseline, storage) {}

    /// Returns whether scenes are left for the target, and time to run them.
    bool has_work(TargetIndex target) {
        const auto locked = data.lock();
        return now() < clock.get_verification_start(locked->run.count_new_findings()) &&
               locked->queue.has_scenes(target);
    }

    const Baseline& baseline;
    const std::optional<Case>& original_scene;
    const std::vector<TargetPlan> plans;
    const CampaignClock clock;
    Synchronized<CampaignData> data;
};

}  // namespace rayfuzz
