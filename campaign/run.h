// The results and progress of a campaign. An output directory stores all of it, so a run can be resumed or merged.
#pragma once

#include <map>
#include <set>

#include "base/clock.h"
#include "base/name_table.h"
#include "execution/batch.h"
#include "triage/finding.h"

namespace rayfuzz {

/// An index into `Run::targets`.
using TargetIndex = std::size_t;

/// What a job spends its time on. `other` is mostly starting workers, and batches that crashed.
enum class Activity : std::uint8_t { generating, compiling, building, tracing, checking, replaying, triage, other };
NameTable<Activity> get_name_table(Activity);

/// A known bug's trigger that steering kept out of some scenes.
struct HeldBackTrigger {
    Features trigger;
    std::uint64_t scene_count = 0;
};

struct TargetRun {
    TargetDescription target_description;
    Features features_possible;
    Rules rules_possible;
    std::uint64_t combinations_possible = 0;
    CoverageCounters counters;
    std::uint64_t scenes_skipped = 0;        ///< The target does not support them.
    std::uint64_t scenes_compiled_only = 0;  ///< The device compiled their programs, but executes nothing.
    std::uint64_t programs_compiled = 0;     ///< Distinct programs.
    std::uint64_t replayed = 0;              ///< Saved cases.
    std::uint64_t failures_not_triaged =
        0;                              ///< They had a known bug's trigger, and there was no time to minimize them.
    std::map<Activity, Seconds> times;  ///< Summed over all jobs.
    std::vector<HeldBackTrigger> held_back;
    std::set<std::string> passed_entry_ids;  ///< The baseline entries whose cases passed.
    std::string error;                       ///< Why the run has no verdict for this target, if it has none.

    std::uint64_t next_scene = 0;
    std::vector<SceneRange> unfinished;  ///< Claimed ranges before `next_scene`.

    bool could_not_run() const { return !error.empty() || counters.rays_checked + scenes_compiled_only == 0; }
    void add_held_back(Features trigger, std::uint64_t scene_count);
};

enum class EntryState : std::uint8_t {
    reproduced,
    gone,  ///< Its case, which used to fail every time, passed.
    not_seen,
};
NameTable<EntryState> get_name_table(EntryState);

/// What a run has shown about a baseline entry that applies to one of its targets.
struct EntryResult {
    std::string id, title, note;
    EntryState state = EntryState::not_seen;
};

enum class Mode : std::uint8_t { fuzz, sweep, guided, merge };
NameTable<Mode> get_name_table(Mode);

struct Run {
    Mode mode = Mode::fuzz;
    std::uint64_t seed = 0;
    Shard shard;
    std::optional<std::uint64_t> scene_limit;  ///< Over all shards.
    std::optional<double> time_limit;
    bool steering = true;  ///< False if the cases depend only on the seed, and not on findings or timing.
    FeatureFilter filter;
    std::string scene_file;  ///< The value of `--scene`, if any.
    Pins pins;
    std::string reference_target;  ///< The value of `--against`, if any.
    double seconds = 0;
    bool complete = false;
    std::vector<TargetRun> targets;
    std::vector<Finding> findings;
    std::vector<EntryResult> entry_results;
    std::vector<std::string> warnings;

    /// Throws InputError if `targets` lacks the target of `finding`.
    TargetIndex find_target(const Finding& finding) const;
    std::size_t count_new_findings() const {
        return static_cast<std::size_t>(std::ranges::count(findings, false, &Finding::known));
    }
};

/// Returns the interpretation that a target's rays showed, "inconsistent" if they showed both, or an empty string.
std::string_view get_observed_interpretation(const CoverageCounters& counters, Ambiguity ambiguity);

}  // namespace rayfuzz
