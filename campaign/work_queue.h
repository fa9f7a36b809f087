#pragma once

#include <deque>
#include <variant>

#include "campaign/run.h"
#include "triage/baseline.h"

namespace rayfuzz {

/// Work on one target that precedes the generated scenes: a saved case, the case of a baseline entry, or a finding that
/// an earlier process did not minimize.
struct Replay {
    TargetIndex target = 0;
    std::variant<Batch, const BaselineEntry*, Finding> item;
};

/// Hands out the replays and scene ranges of a run, and records in the run which ranges are unfinished.
class WorkQueue {
public:
    explicit WorkQueue(Run& run);

    void add_replay(Replay replay) { replays_.push_back(std::move(replay)); }
    std::optional<Replay> claim_replay();
    std::size_t count_replays() const { return replays_.size(); }

    bool has_scenes(TargetIndex target) const;
    /// Returns a request for up to `scene_count` scenes. Its range is empty if none are left.
    BatchRequest claim_scenes(TargetIndex target, std::uint64_t scene_count);
    /// `finished` is a claimed range or a prefix of one.
    void finish_scenes(TargetIndex target, SceneRange finished);

    /// Hands out no more work for the target.
    void disable_target(TargetIndex target, std::string_view reason);

private:
    std::uint64_t count_unclaimed_scenes(TargetIndex target) const;

    Run& run_;
    std::deque<Replay> replays_;
    std::vector<std::vector<SceneRange>>
        resumed_ranges_;  ///< For each target, what an earlier process left unfinished.
};

}  // namespace rayfuzz
