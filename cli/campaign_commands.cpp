// The commands that write or read an output directory.
#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "base/json.h"
#include "campaign/baseline_results.h"
#include "campaign/campaign.h"
#include "campaign/corpus.h"
#include "campaign/merge.h"
#include "campaign/run_io.h"
#include "cli/commands.h"
#include "cli/scene_selection.h"
#include "cli/terminal.h"
#include "fuzzers/guided.h"
#include "generators/sweep.h"
#include "platform/interrupt.h"
#include "reports/output_directory.h"
#include "reports/render.h"
#include "reports/verification.h"

namespace rayfuzz::cli {
namespace {

namespace fs = std::filesystem;

ExitStatus get_exit_status(const Run& run) {
    if (run.count_new_findings() > 0) return ExitStatus::violation;
    return run.targets.empty() || std::ranges::any_of(run.targets, &TargetRun::could_not_run) ? ExitStatus::cannot_run
                                                                                              : ExitStatus::nothing_new;
}

std::vector<Worker> start_reference_workers(const Options& options) {
    const std::vector<std::string>& references = options.reference_targets;
    if (references.empty()) return {};
    const std::vector<std::string> specs = get_target_specs(options);
    if (references.size() != specs.size())
        throw InputError(
            fmt::format("there are {} targets and {} --against options; give one for each target, in the same order",
                        specs.size(), references.size()));
    for (std::size_t i = 0; i < specs.size(); ++i) {
        if (references[i] == specs[i])
            throw InputError(
                fmt::format("--against {} is the target itself, so no failure could be a regression", specs[i]));
    }
    std::vector<Worker> workers;
    workers.reserve(references.size());
    for (const std::string& reference : references)
        workers.push_back(std::move(start_workers(options, {reference})[0]));
    return workers;
}

// The files are read before any worker starts, so that an error in one is reported at once.
CampaignConfig make_campaign_config(const Options& options, const Run& run) {
    const Mode mode = run.mode;
    CampaignConfig config{.job_count = options.jobs,
                          .fail_fast = options.fail_fast,
                          .verify_reproducer = verify_reproducer,
                          .report_progress = make_progress_display()};
    if (!options.baseline.empty()) config.baseline = load_baseline(options.baseline);
    if (!options.scene_file.empty()) config.original_scene = load_original_scene(options.scene_file, run.filter);
    if (mode != Mode::sweep && !options.no_corpus) {
        std::vector<Batch> corpus = config.original_scene ? std::vector<Batch>{} : get_shipped_cases();
        for (const fs::path& directory : options.corpora)
            std::ranges::move(load_corpus(directory), std::back_inserter(corpus));
        config.corpus = std::move(corpus);
    }
    try {
        const InterruptDeadline deadline(CampaignClock(run).get_hard_deadline());
        config.workers.references = start_reference_workers(options);
        config.workers.targets = start_workers(options);
    } catch (const Interrupted&) {
        throw TargetError("a target cannot run: it gave no answer within --time while starting");
    }
    check_scene_selection(config, run.filter, options);
    if (mode != Mode::fuzz || !options.targets.empty() || !options.baseline.empty() ||
        !options.reference_targets.empty())
        return config;
    for (Worker& worker : config.workers.targets) {
        if (worker.get_info().fallback_driver.empty()) continue;
        spdlog::info("{}: no GPU can run it, so the bundled lavapipe does, with its known bugs as the baseline",
                     worker.get_spec());
        for (BaselineEntry& known : get_shipped_baseline(worker.get_info().driver)) {
            if (known.applies_to(worker.get_spec())) config.baseline.push_back(std::move(known));
        }
    }
    return config;
}

/// Replaces `run` with the one in the output directory. Throws InputError if that had other settings.
void resume_run(Run& run, const Options& options) {
    Run earlier = load_run(get_output_directory(options));
    const auto require = [&](bool same, std::string_view what) {
        if (!same)
            throw InputError(
                fmt::format("cannot resume: the run in {} had {}", get_output_directory(options).string(), what));
    };
    require(earlier.mode == run.mode, "another command");
    require(earlier.seed == options.seed.value_or(earlier.seed), fmt::format("the seed {}", earlier.seed));
    require(earlier.shard == run.shard, fmt::format("the shard {}/{}", earlier.shard.number, earlier.shard.count));
    require(std::ranges::equal(earlier.targets, run.targets, {}, &TargetRun::target_description,
                               &TargetRun::target_description),
            "other targets or drivers");
    require(pins_to_json(earlier.pins) == pins_to_json(run.pins), "other pins");
    require(earlier.filter.required == run.filter.required && earlier.filter.excluded == run.filter.excluded,
            "another --require or --exclude");
    require(earlier.scene_file == run.scene_file, "another --scene");
    require(earlier.reference_target == run.reference_target, "another --against");
    require(!options.scenes || options.scenes == earlier.scene_limit, "another --scenes");
    if (options.time) earlier.time_limit = options.time->count();
    for (TargetRun& target : earlier.targets) target.error.clear();
    spdlog::info("resuming after {:.0f} s and {} findings", earlier.seconds, earlier.findings.size());
    run = std::move(earlier);
}

ExitStatus run_and_report(Run run, CampaignConfig config, const Options& options) {
    run.shard = options.shard;
    run.pins = options.pins;
    run.reference_target = fmt::format("{}", fmt::join(options.reference_targets, " "));
    run.seconds = Seconds(now() - options.start_time).count();
    for (Worker& worker : config.workers.targets) run.targets.push_back(make_target_run(worker, run.filter.excluded));
    const fs::path path = get_output_directory(options);
    OutputDirectory directory(path);
    if (options.resume && fs::exists(path / "summary.json"))
        resume_run(run, options);
    else
        directory.archive_previous_run();

    install_interrupt_handlers();
    try {
        run_campaign(run, std::move(config), directory);
        directory.finish(run);
    } catch (const fs::filesystem_error& error) {
        run.complete = false;
        print_summary(run, path);
        spdlog::error("cannot write {}: {}. The files that are there are complete; free some space and use --resume",
                      error.path1().string(), error.code().message());
        return run.count_new_findings() > 0 ? ExitStatus::violation : ExitStatus::bad_input;
    }
    print_summary(run, path);
    return get_exit_status(run);
}

constexpr Seconds default_time{60};

}  // namespace

ExitStatus run_fuzz_command(const Options& options) {
    Run run{.seed = get_seed(options),
            .scene_limit = options.scenes,
            .steering = !(options.seed && options.scenes),
            .filter = parse_feature_filter(options.required_features, options.excluded_features),
            .scene_file = options.scene_file.generic_string()};
    if (options.time || !options.scenes) run.time_limit = options.time.value_or(default_time).count();
    return run_and_report(run, make_campaign_config(options, run), options);
}

ExitStatus run_sweep_command(const Options& options) {
    const Run run{.mode = Mode::sweep, .scene_limit = get_sweep_size(), .steering = false};
    return run_and_report(run, make_campaign_config(options, run), options);
}

ExitStatus run_guided_command(const Options& options) {
    const fs::path program = find_libfuzzer_executable();
    const std::uint64_t seed = get_seed(options);
    const Run run{.mode = Mode::guided, .seed = seed, .time_limit = options.time.value_or(default_time).count()};
    CampaignConfig config = make_campaign_config(options, run);
    const GuidedConfig guided_config{
        program,
        fs::absolute(options.guided_inputs.empty() ? get_output_directory(options) / "inputs" : options.guided_inputs),
        mix_hash(seed, options.shard.number), config.workers.targets.size()};
    seed_libfuzzer_corpus(guided_config.corpus_directory);
    config.explore = [&](Job& job, CampaignState& state) { explore_guided(job, state, guided_config); };
    return run_and_report(run, std::move(config), options);
}

ExitStatus run_merge_command(const Options& options) {
    if (fs::exists(options.inputs[0] / "ambiguities.json")) return merge_ambiguity_matrices(options);
    const fs::path path = get_output_directory(options);
    std::vector<Run> runs;
    for (const fs::path& input : options.inputs) {
        if (fs::exists(path) && fs::exists(input) && fs::equivalent(input, path))
            throw InputError(input.string() + " cannot be both merged and written to");
        runs.push_back(load_run(input));
    }
    Run merged = merge_runs(std::move(runs));
    if (!options.baseline.empty()) apply_baseline(merged, load_baseline(options.baseline));
    OutputDirectory directory(path);
    directory.archive_previous_run();
    directory.finish(merged);
    print_summary(merged, path);
    return get_exit_status(merged);
}

ExitStatus run_baseline_command(const Options& options) {
    Run run = load_run(options.inputs[0]);
    const bool exists = fs::exists(options.baseline);
    // Loading the file first gives an error in it the file's name.
    if (exists) load_baseline(options.baseline);
    const BaselineUpdate update =
        update_baseline(exists ? read_file(options.baseline) : make_empty_baseline_text(), std::move(run));
    write_file(options.baseline, update.text);
    const auto print_entries = [](std::string_view verb, const Baseline& entries) {
        for (const BaselineEntry& entry : entries)
            fmt::print("{} {}: {}\n", verb, to_printable(entry.id), to_printable(entry.signature.get_title()));
    };
    print_entries("added", update.added);
    print_entries("dropped", update.removed);
    fmt::print("{} has {} entries. Give each new one a note or a link.\n", options.baseline.string(),
               update.entry_count);
    return ExitStatus::nothing_new;
}

}  // namespace rayfuzz::cli
