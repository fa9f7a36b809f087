#include "campaign/work_queue.h"

#include <spdlog/spdlog.h>

namespace rayfuzz {

WorkQueue::WorkQueue(Run& run) : run_(run) {
    for (const TargetRun& target : run.targets) resumed_ranges_.push_back(target.unfinished);
}

std::optional<Replay> WorkQueue::claim_replay() {
    while (!replays_.empty()) {
        Replay next = std::move(replays_.front());
        replays_.pop_front();
        if (run_.targets[next.target].error.empty()) return next;
    }
    return std::nullopt;
}

std::uint64_t WorkQueue::count_unclaimed_scenes(TargetIndex target) const {
    return run_.scene_limit ? run_.shard.count_own_scenes(*run_.scene_limit) - run_.targets[target].next_scene
                            : UINT64_MAX;
}

bool WorkQueue::has_scenes(TargetIndex target) const {
    return run_.targets[target].error.empty() &&
           (count_unclaimed_scenes(target) > 0 || !resumed_ranges_[target].empty());
}

BatchRequest WorkQueue::claim_scenes(TargetIndex target, std::uint64_t scene_count) {
    BatchRequest request{.seed = run_.mode == Mode::sweep ? std::nullopt : std::optional(run_.seed),
                         .shard = run_.shard,
                         .filter = run_.filter};
    if (std::vector<SceneRange>& resumed = resumed_ranges_[target]; !resumed.empty()) {
        request.range = resumed.back();
        resumed.pop_back();
        return request;
    }
    TargetRun& progress = run_.targets[target];
    request.range = {progress.next_scene, std::min(scene_count, count_unclaimed_scenes(target))};
    progress.next_scene = request.range.end();
    if (request.range.count > 0) progress.unfinished.push_back(request.range);
    return request;
}

void WorkQueue::finish_scenes(TargetIndex target, SceneRange finished) {
    std::vector<SceneRange>& unfinished = run_.targets[target].unfinished;
    const auto range = std::ranges::find(unfinished, finished.first, &SceneRange::first);
    if (range != unfinished.end()) *range = {finished.end(), range->count - finished.count};
    std::erase_if(unfinished, [](SceneRange rest) { return rest.count == 0; });
}

void WorkQueue::disable_target(TargetIndex target, std::string_view reason) {
    TargetRun& progress = run_.targets[target];
    if (progress.error.empty()) spdlog::error("{} has stopped running: {}", progress.target_description.name, reason);
    progress.error = reason;
}

}  // namespace rayfuzz
