#include "campaign/merge.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

void merge_target(std::vector<TargetRun>& targets, TargetRun part) {
    if (part.error.empty() && part.could_not_run()) part.error = "one of the merged runs checked nothing";
    part.next_scene = 0;
    part.unfinished.clear();
    const auto merged = std::ranges::find(targets, part.target_description, &TargetRun::target_description);
    if (merged == targets.end()) {
        targets.push_back(std::move(part));
        return;
    }
    merged->counters += part.counters;
    merged->scenes_skipped += part.scenes_skipped;
    merged->scenes_compiled_only += part.scenes_compiled_only;
    merged->programs_compiled += part.programs_compiled;
    merged->replayed += part.replayed;
    merged->failures_not_triaged += part.failures_not_triaged;
    for (const auto& [activity, time] : part.times) merged->times[activity] += time;
    for (const HeldBackTrigger& held_back : part.held_back)
        merged->add_held_back(held_back.trigger, held_back.scene_count);
    merged->passed_entry_ids.merge(part.passed_entry_ids);
    if (merged->error.empty()) merged->error = part.error;
}

/// Ignores the seed, and the devices and paths, since shards may run on different machines.
bool is_same_campaign(const Run& a, const Run& b) {
    const auto get_name = [](const TargetRun& target) { return get_target_name(target.target_description.name); };
    return a.mode == b.mode && a.shard.count == b.shard.count &&
           std::ranges::is_permutation(a.targets, b.targets, {}, get_name, get_name);
}

/// Returns the number of shards of the campaign of `run` that are not among `runs`.
std::size_t count_missing_shards(const Run& run, std::span<const Run> runs) {
    std::set<std::uint32_t> numbers;
    for (const Run& other : runs) {
        if (!is_same_campaign(run, other) || other.seed != run.seed) continue;
        numbers.insert(other.shard.number);
        const bool has_same_devices = std::ranges::equal(run.targets, other.targets, {}, &TargetRun::target_description,
                                                         &TargetRun::target_description);
        if (&other != &run && other.shard == run.shard && has_same_devices && run.mode != Mode::merge)
            throw InputError(
                fmt::format("shard {}/{} of seed {} is given twice", run.shard.number, run.shard.count, run.seed));
    }
    return run.shard.count - numbers.size();
}

std::vector<std::string> collect_warnings(std::span<const Run> runs) {
    std::set<std::string> warnings;
    for (const Run& run : runs) {
        const Shard shard = run.shard;
        if (!run.complete)
            warnings.insert(fmt::format("shard {}/{} did not run to its end", shard.number, shard.count));
        const std::size_t missing_count = count_missing_shards(run, runs);
        if (missing_count == 0) continue;
        warnings.insert(fmt::format("{} of {} shards are missing", missing_count, shard.count));
        for (const Run& other : runs) {
            if (is_same_campaign(run, other) && other.seed != run.seed)
                throw InputError(fmt::format(
                    "shard {}/{} has the seed {} and shard {}/{} has the seed {}; give every shard the same --seed",
                    shard.number, shard.count, run.seed, other.shard.number, other.shard.count, other.seed));
        }
    }
    return {warnings.begin(), warnings.end()};
}

/// An entry is reproduced if any run reproduced it, and otherwise gone if any run saw its case pass.
void merge_entry_result(std::vector<EntryResult>& results, const EntryResult& part) {
    const auto merged = std::ranges::find(results, part.id, &EntryResult::id);
    if (merged == results.end())
        results.push_back(part);
    else
        merged->state = std::min(merged->state, part.state);
}

}  // namespace

Run merge_runs(std::vector<Run> runs) {
    Run merged{.mode = Mode::merge,
               .seed = runs[0].seed,
               .steering = runs[0].steering,
               .filter = runs[0].filter,
               .scene_file = runs[0].scene_file,
               .pins = runs[0].pins,
               .reference_target = runs[0].reference_target,
               .warnings = collect_warnings(runs)};
    merged.complete = merged.warnings.empty();
    for (Run& run : runs) {
        merged.seconds = std::max(merged.seconds, run.seconds);
        for (const std::string& warning : run.warnings) {
            if (std::ranges::count(merged.warnings, warning) == 0) merged.warnings.push_back(warning);
        }
        for (const EntryResult& result : run.entry_results) merge_entry_result(merged.entry_results, result);
        for (const TargetRun& target : run.targets) merge_target(merged.targets, target);
        for (Finding& finding : run.findings) add_finding(merged.findings, std::move(finding));
    }
    // A stored summary need not list the entries that it reproduced.
    for (EntryResult& result : merged.entry_results) {
        if (std::ranges::any_of(merged.findings,
                                [&](const Finding& finding) { return finding.known && finding.id == result.id; }))
            result.state = EntryState::reproduced;
    }
    return merged;
}

}  // namespace rayfuzz
