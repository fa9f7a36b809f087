#pragma once

#include <filesystem>

#include "execution/device_reset_guard.h"
#include "execution/worker.h"

namespace rayfuzz::cli {

enum class ExitStatus : std::uint8_t {
    nothing_new = 0,
    violation = 1,
    bad_input = 2,
    cannot_run = 3,
    // For `git bisect run`.
    skip_commit = 125,
    stop_bisecting = 255,
};

/// The options of all commands. main.cpp defines which command accepts which.
struct Options {
    std::vector<std::string> targets, reference_targets, required_features, excluded_features;
    std::vector<std::filesystem::path> inputs;
    std::filesystem::path trace, out, baseline, guided_inputs, shader_directory, scene_file;
    std::vector<std::filesystem::path> corpora;
    Instant start_time = now();
    std::optional<Seconds> time, timeout;
    std::optional<std::uint64_t> scenes, seed;
    std::optional<unsigned> repeat;
    std::optional<Rule> rule;
    unsigned jobs = 1;
    unsigned max_resets_per_minute = default_max_resets_per_minute;
    int cases = 300;
    Shard shard;
    Pins pins;
    Ambiguities hidden;
    Recording recording;
    bool json = false, no_corpus = false, resume = false, bisect = false, derive = false, faults = false,
         fail_fast = false, explain = false;
};

ExitStatus run_fuzz_command(const Options& options);
ExitStatus run_sweep_command(const Options& options);
ExitStatus run_guided_command(const Options& options);
ExitStatus run_merge_command(const Options& options);
ExitStatus run_baseline_command(const Options& options);

ExitStatus run_predict_command(const Options& options);
ExitStatus run_check_command(const Options& options);
ExitStatus run_replay_command(const Options& options);
ExitStatus run_minimize_command(const Options& options);
ExitStatus run_report_command(const Options& options);
ExitStatus run_import_command(const Options& options);

ExitStatus run_properties_command(const Options& options);
ExitStatus run_ambiguities_command(const Options& options);
ExitStatus merge_ambiguity_matrices(const Options& options);

ExitStatus run_targets_command(const Options& options);
ExitStatus run_rules_command(const Options& options);

/// Returns the targets that `options` names, or the default ones.
std::vector<std::string> get_target_specs(const Options& options);
/// Starts a worker for each of `specs`. Throws TargetError, except for an optional default target.
std::vector<Worker> start_workers(const Options& options, const std::vector<std::string>& specs);
inline std::vector<Worker> start_workers(const Options& options) {
    return start_workers(options, get_target_specs(options));
}

std::uint64_t get_seed(const Options& options);
std::filesystem::path get_output_directory(const Options& options);

}  // namespace rayfuzz::cli
