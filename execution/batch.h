// A request names generated scenes by seed and index, so the supervisor can regenerate a batch that crashed a worker.
#pragma once

#include "base/clock.h"
#include "base/hash.h"
#include "execution/failure.h"
#include "generators/generator_config.h"
#include "scene/feature_groups.h"

namespace rayfuzz {

/// Scenes are assigned to shards round-robin.
struct Shard {
    std::uint32_t number = 1;  ///< From 1.
    std::uint32_t count = 1;

    std::uint64_t get_scene_index(std::uint64_t position) const { return position * count + number - 1; }
    std::uint64_t count_own_scenes(std::uint64_t scenes) const { return (scenes + count - number) / count; }

    friend bool operator==(const Shard&, const Shard&) = default;
};

/// Positions among a shard's scenes.
struct SceneRange {
    std::uint64_t first = 0, count = 0;

    std::uint64_t end() const { return first + count; }
};

/// Which scenes run generated programs. The scene indices are divided into blocks of `period`, and in each block the
/// scenes at `offsets` share one program. All other scenes run a base program.
struct ProgramSchedule {
    std::uint64_t seed = 0;
    std::uint64_t period = UINT64_MAX;
    SceneRange offsets;

    static ProgramSchedule make_single_program(std::uint64_t seed) { return {seed, UINT64_MAX, {0, UINT64_MAX}}; }

    std::optional<std::uint64_t> get_program_seed(std::uint64_t scene_index) const {
        const std::uint64_t offset = scene_index % period;
        if (offset < offsets.first || offset >= offsets.end()) return std::nullopt;
        return mix_hash(seed, scene_index / period);
    }
};

struct BatchRequest {
    std::optional<std::uint64_t> seed;  ///< Empty for the sweep.
    Shard shard;
    SceneRange range;
    std::vector<Features> avoided;
    FeatureFilter filter;
    std::optional<Case> original_scene;  ///< If it is set, the scenes are variations of it.
    ProgramSchedule programs;
    /// A hint for the shader compiler: a later request has these programs.
    std::optional<ProgramSchedule> upcoming_programs;
};

auto tie_members(Is<BatchRequest> auto& s) {
    return std::tie(s.seed, s.shard, s.range, s.avoided, s.filter, s.original_scene, s.programs, s.upcoming_programs);
}

/// Identifies a shader program, for counting distinct ones.
enum class ProgramHash : std::uint64_t {};

std::vector<ProgramHash> get_program_hashes(std::span<const Case> cases);

/// Leaves out the scenes that the target cannot run.
Batch generate_batch(const BatchRequest& request, const Capabilities& capabilities);

/// Where the wall-clock time of a batch went.
struct BatchTiming {
    Seconds generate{}, compile{}, build{}, trace{}, check{};
    Seconds restart{};  ///< Starting a worker process, and attempts that ended in a crash or hang.
};

struct BatchResult {
    CoverageCounters counters;
    std::uint64_t skipped = 0;
    std::vector<Failure> failures;  ///< For each scene, the first of each rule.
    BatchTiming timing;
    std::vector<ProgramHash> compiled_programs;   ///< The programs of the batch, if the target had to compile any.
    std::uint64_t compiled_only_scene_count = 0;  ///< Scenes that the device did not execute. They are not checked.
    /// Whether the worker died outside any driver call, and the batch then passed or failed in a fresh process.
    bool was_retried = false;

    bool is_fatal() const { return !failures.empty() && failures[0].is_fatal(); }
};

auto tie_members(Is<BatchResult> auto& s) {
    return std::tie(s.counters, s.skipped, s.failures, s.timing, s.compiled_programs, s.compiled_only_scene_count,
                    s.was_retried);
}

/// Checks a batch's traces, and adds the outcome to `result`.
BatchResult check_traces(Checker& checker, std::span<const Case> cases, std::span<const Trace> traces,
                         BatchResult result = {});

}  // namespace rayfuzz
