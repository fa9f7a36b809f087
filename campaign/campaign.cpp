#include "campaign/campaign.h"

#include <atomic>
#include <future>

#include <fmt/format.h>

#include "base/json.h"
#include "campaign/baseline_results.h"
#include "campaign/corpus.h"
#include "generators/scene_variation.h"
#include "platform/interrupt.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

/// `shipped_entries` are the recorded bugs of each target's driver. One that fails as recorded needs no minimization.
void queue_replays(CampaignConfig& config, std::span<const Baseline> shipped_entries, CampaignState& state) {
    const auto locked = state.data.lock();
    const Run& run = locked->run;
    std::vector<Replay> corpus_replays;
    for (TargetIndex target = 0; target < run.targets.size(); ++target) {
        Worker& worker = config.workers.targets[target];
        for (const Finding& finding : run.findings) {
            if (!finding.minimized && finding.target_description == run.targets[target].target_description)
                locked->queue.add_replay({target, finding});
        }
        const bool is_resumed = run.targets[target].next_scene > 0;
        // Only a corpus replay shows which rounding errors the reference build has, and a checkpoint does not say.
        const bool has_reference = !config.workers.references.empty();
        if (!config.corpus || (is_resumed && !has_reference)) continue;

        std::set<std::string> queued_cases;
        const auto is_new = [&](const Batch& batch) {
            return queued_cases.insert(format_json_line(batch_to_json(batch))).second;
        };
        const auto can_run = [&](const Batch& batch) {
            return !batch.empty() && std::ranges::none_of(batch, &Case::probe) && !worker.find_obstacle(batch) &&
                   run.filter.accepts(get_features(batch));
        };
        for (const BaselineEntry& entry : config.baseline) {
            if (!entry.applies_to(worker.get_spec()) || !can_run(entry.batch)) continue;
            if (!has_reference) is_new(entry.batch);
            locked->queue.add_replay({target, &entry});
        }
        for (const BaselineEntry& entry : shipped_entries[target]) {
            const bool is_in_baseline = std::ranges::count(config.baseline, entry.id, &BaselineEntry::id) > 0;
            if (entry.applies_to(worker.get_spec()) && !is_in_baseline && can_run(entry.batch) && is_new(entry.batch))
                locked->queue.add_replay({target, &entry});
        }
        for (const Batch& batch : *config.corpus) {
            if (can_run(batch) && is_new(batch)) corpus_replays.push_back({target, batch});
        }
    }
    for (Replay& replay : corpus_replays) locked->queue.add_replay(std::move(replay));
}

TargetPlan make_target_plan(const Run& run, const CampaignConfig& config, Worker& worker) {
    const TargetInfo& info = worker.get_info();
    TargetPlan plan{info, worker.get_settings().environment, info.batch_scene_count};
    if (config.original_scene)
        plan.batch_scene_count = get_variation_batch_size(*config.original_scene, info.batch_scene_count);
    if (compiles_each_scene(run, info)) plan.batch_scene_count = 1;
    // Expensive scenes have smaller batches, and fewer of them make a verdict.
    constexpr std::uint64_t min_expensive_scene_count = 8;
    if (plan.batch_scene_count < info.batch_scene_count) plan.min_scene_count = min_expensive_scene_count;
    return plan;
}

std::vector<Worker> copy_workers(const std::vector<Worker>& workers) {
    std::vector<Worker> copies;
    copies.reserve(workers.size());
    for (const Worker& worker : workers) copies.emplace_back(worker.get_settings());
    return copies;
}

void supervise_jobs(std::vector<std::future<void>>& jobs, CampaignState& state, const CampaignConfig& config,
                    RunStorage& storage) {
    constexpr Seconds checkpoint_interval{2};
    Instant next_checkpoint = now();
    for (std::future<void>& job : jobs) {
        do {
            const auto locked = state.data.lock();
            Run& run = locked->run;
            run.seconds = state.clock.get_elapsed_seconds();
            config.report_progress(run);
            const auto is_new = [](const Finding& finding) { return !finding.known && !is_pending(finding); };
            if (config.fail_fast && std::ranges::any_of(run.findings, is_new)) request_interrupt();
            if (now() < next_checkpoint) continue;
            storage.save_checkpoint(run);
            next_checkpoint = now() + checkpoint_interval;
        } while (job.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready);
        job.get();
    }
}

void verify_new_findings(Run& run, const CampaignConfig& config, const CampaignState& state) {
    // The rest of the grace period is for writing the reports.
    const Instant deadline = state.clock.get_end() + 0.6 * grace_period;
    std::atomic<std::size_t> next_index = 0;
    const auto verify_remaining = [&] {
        for (std::size_t i = next_index++; i < run.findings.size() && !is_interrupted(); i = next_index++) {
            Finding& finding = run.findings[i];
            if (finding.known || !finding.reproducer_results.empty()) continue;
            const TargetPlan& plan = state.plans[run.find_target(finding)];
            try {
                config.verify_reproducer(finding, plan.environment, plan.info, deadline);
            } catch (const Interrupted&) {
                finding.reproducer_results.clear();
            }
        }
    };
    std::vector<std::future<void>> threads(config.job_count);
    std::ranges::generate(threads, [&] { return std::async(std::launch::async, verify_remaining); });
    for (std::future<void>& thread : threads) thread.get();
}

/// Records what the run left undone, so that a green result does not claim more than was checked.
void record_shortfalls(Run& run, const WorkQueue& queue, std::span<const TargetPlan> plans) {
    if (queue.count_replays() > 0 && run.complete)
        run.warnings.push_back(
            fmt::format("{} saved cases were not replayed within half of --time", queue.count_replays()));
    for (TargetIndex index = 0; index < run.targets.size(); ++index) {
        TargetRun& target = run.targets[index];
        const std::uint64_t scene_count = std::max(target.counters.scenes, target.scenes_compiled_only);
        const bool has_scenes_left = queue.has_scenes(index) || !target.unfinished.empty();
        const std::uint64_t required_count = plans[index].min_scene_count;
        if (!target.error.empty() || run.count_new_findings() > 0) continue;
        if (target.scenes_compiled_only > 0 && !plans[index].info.is_compile_only)
            target.error = "the device compiles programs but executes nothing";
        else if (has_scenes_left && scene_count < required_count)
            target.error =
                fmt::format("it checked {} scenes, and a verdict needs at least {}; give the run more --time",
                            scene_count, required_count);
    }
}

}  // namespace

TargetRun make_target_run(Worker& worker, Features excluded) {
    const TargetInfo& info = worker.get_info();
    return {.target_description = worker.get_description(),
            .features_possible = info.capabilities.get_generated_features() - excluded,
            .rules_possible = get_applicable_rules(info.capabilities),
            .combinations_possible = FlagCombinations::count_possible(info.capabilities)};
}

void run_campaign(Run& run, CampaignConfig config, RunStorage& storage) {
    run.complete = false;
    run.warnings.clear();
    storage.save_checkpoint(run);
    std::vector<TargetPlan> plans;
    std::vector<Baseline> shipped_entries;
    for (Worker& worker : config.workers.targets) {
        plans.push_back(make_target_plan(run, config, worker));
        shipped_entries.push_back(config.corpus && !config.original_scene && config.workers.references.empty()
                                      ? get_shipped_baseline(worker.get_info().driver)
                                      : Baseline{});
    }
    CampaignState state(run, config.baseline, config.original_scene, std::move(plans), storage);
    queue_replays(config, shipped_entries, state);
    const auto run_job = [&](WorkerSet workers) {
        try {
            Job job(std::move(workers), state);
            job.run_replays();
            config.explore(job, state);
        } catch (const Interrupted&) {  // NOLINT(*-empty-catch): the findings so far have been recorded
        } catch (...) {
            request_interrupt();
            throw;
        }
    };

    std::exception_ptr error;
    {
        const InterruptDeadline deadline(state.clock.get_hard_deadline());
        std::vector<std::future<void>> jobs;
        for (unsigned i = 1; i < config.job_count; ++i)
            jobs.push_back(
                std::async(std::launch::async, run_job,
                           WorkerSet{copy_workers(config.workers.targets), copy_workers(config.workers.references)}));
        jobs.push_back(std::async(std::launch::async, run_job, std::move(config.workers)));
        try {
            supervise_jobs(jobs, state, config, storage);
        } catch (...) {
            request_interrupt();
            error = std::current_exception();
        }
    }
    run.seconds = state.clock.get_elapsed_seconds();
    run.complete = !is_interrupted();
    std::ranges::stable_sort(run.findings, {}, &Finding::first_seen_seconds);
    apply_baseline(run, config.baseline);
    record_shortfalls(run, state.data.lock()->queue, state.plans);
    if (error) std::rethrow_exception(error);
    if (config.verify_reproducer) verify_new_findings(run, config, state);
}

}  // namespace rayfuzz
