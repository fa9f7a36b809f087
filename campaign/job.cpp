#include "campaign/job.h"

#include <fmt/format.h>

#include "targets/registry.h"

namespace rayfuzz {

Job::Job(WorkerSet workers, CampaignState& state) : workers_(std::move(workers)), state_(state) {
    for (TargetIndex target = 0; target < workers_.targets.size(); ++target) {
        Worker* reference = workers_.references.empty() ? nullptr : &workers_.references[target];
        std::vector<Executor*> others;
        if (reference != nullptr) others.push_back(reference);
        for (Worker& other : workers_.targets) {
            if (&other != &get_worker(target)) others.push_back(&other);
        }
        handlers_.emplace_back(state_, target, get_worker(target), std::move(others), reference);
        program_schedulers_.emplace_back(state_.data.lock()->run, state_.plans[target].info);
    }
}

void Job::run_timed(TargetIndex target, Activity activity, const std::function<void()>& work) {
    FailureHandler& handler = handlers_[target];
    const Instant start = now();
    std::exception_ptr error;
    try {
        work();
    } catch (const TargetError& target_error) {
        state_.data.lock()->queue.disable_target(target, target_error.what());
    } catch (...) {
        error = std::current_exception();
    }
    const Seconds duration = now() - start;
    if (activity != Activity::replaying) handler.budget.add_time(duration);
    const auto locked = state_.data.lock();
    std::map<Activity, Seconds>& times = locked->run.targets[target].times;
    times[Activity::triage] += handler.triage_time;
    times[activity] +=
        std::max(duration - std::exchange(handler.triage_time, {}) - std::exchange(recorded_time_, {}), Seconds(0));
    if (error) std::rethrow_exception(error);
}

void Job::run_replay(Replay replay) {
    FailureHandler& handler = handlers_[replay.target];
    if (auto* finding = std::get_if<Finding>(&replay.item)) {
        handler.resume_triage(std::move(*finding));
        return;
    }
    if (const auto* batch = std::get_if<Batch>(&replay.item))
        handler.replay_case(*batch);
    else
        handler.replay_entry(*std::get<const BaselineEntry*>(replay.item));
    ++state_.data.lock()->run.targets[replay.target].replayed;
}

void Job::run_replays() {
    while (now() < state_.clock.get_replay_end()) {
        std::optional<Replay> replay = state_.data.lock()->queue.claim_replay();
        if (!replay) break;
        run_timed(replay->target, Activity::replaying, [&] { run_replay(std::move(*replay)); });
    }
    for (TargetIndex target = 0; target < handlers_.size(); ++target) {
        if (state_.data.lock()->findings.has_unstable_bug(target)) get_worker(target).stop();
    }
}

void Job::run_generated_scenes() {
    for (;;) {
        std::optional<TargetIndex> next;
        for (TargetIndex target = 0; target < handlers_.size(); ++target) {
            if (state_.has_work(target) &&
                (!next || handlers_[target].budget.get_total_time() < handlers_[*next].budget.get_total_time()))
                next = target;
        }
        if (!next) return;
        run_timed(*next, Activity::other, [&] {
            BatchRequest request = state_.data.lock()->queue.claim_scenes(*next, state_.plans[*next].batch_scene_count);
            request.original_scene = state_.original_scene;
            while (request.range.count > 0 && now() < state_.clock.get_end()) {
                const std::uint64_t finished_count = run_batch(*next, request);
                request.range = {request.range.first + finished_count, request.range.count - finished_count};
            }
        });
    }
}

std::uint64_t Job::run_batch(TargetIndex target, BatchRequest request) {
    KnownBugBudget& budget = handlers_[target].budget;
    request.avoided = state_.data.lock()->findings.get_avoided_triggers(target);
    // One trigger at a time is let through, so that a bug behind it is not masked by the other known bugs.
    const bool revisits_trigger = !request.avoided.empty() && budget.allows_batch();
    if (revisits_trigger)
        request.avoided.erase(request.avoided.begin() +
                              static_cast<std::ptrdiff_t>(revisit_count_++ % request.avoided.size()));

    // Compiling must not keep a short run from reaching a verdict, or from ending on time.
    const bool needs_scenes =
        state_.data.lock()->run.targets[target].counters.scenes < state_.plans[target].min_scene_count;
    program_schedulers_[target].assign_programs(request,
                                                needs_scenes ? Seconds(0) : (state_.clock.get_end() - now()) / 2);

    const Instant start = now();
    const Seconds earlier_triage_time = handlers_[target].triage_time;
    Worker& worker = request.avoided.empty() || revisits_trigger ? get_worker(target) : get_steered_worker(target);
    BatchResult result = worker.run_request(request);
    const bool has_only_rounding_errors = std::ranges::all_of(
        result.failures, [](const Failure& failure) { return failure.kind == FailureKind::precision; });
    const bool has_failed = !result.failures.empty();
    program_schedulers_[target].add_compile_time(result.timing.compile);
    if (!result.is_fatal() && result.counters.scenes > 0)
        program_schedulers_[target].record_compilation(!result.compiled_programs.empty());
    std::uint64_t finished_count = request.range.count;
    if (result.is_fatal())
        finished_count = find_fatal_scene(target, request, result.failures[0]);
    else
        handle_result(target, request, std::move(result));

    const Seconds duration = now() - start - (handlers_[target].triage_time - earlier_triage_time);
    program_schedulers_[target].add_time(duration);
    if (has_failed) program_schedulers_[target].discard_program();
    if (revisits_trigger) budget.add_batch_time(duration);
    // Memory that a known bug has corrupted must not fail a later batch.
    if (has_failed && state_.data.lock()->findings.has_unstable_bug(target)) {
        get_worker(target).stop();
        if (!has_only_rounding_errors) worker.stop();
    }
    return finished_count;
}

Worker& Job::get_steered_worker(TargetIndex target) {
    Worker& first_worker = get_worker(target);
    // A runner may hold its device exclusively.
    if (get_target_name(first_worker.get_spec()) == "exec") return first_worker;
    return steered_workers_.try_emplace(target, first_worker.get_settings()).first->second;
}

// Each crash costs a restart, so running the scenes one at a time is faster than bisecting.
std::uint64_t Job::find_fatal_scene(TargetIndex target, const BatchRequest& request, Failure failure) {
    Worker& worker = get_worker(target);
    const Batch batch = generate_batch(request, worker.get_info().capabilities);
    if (batch.empty()) throw TargetError(failure.message);
    failure.scene = static_cast<std::uint32_t>(batch.size() - 1);
    std::exception_ptr error;
    BatchRequest single = request;
    single.upcoming_programs.reset();
    for (single.range.count = 1; single.range.first < request.range.end(); ++single.range.first) {
        BatchResult result;
        try {
            result = worker.run_request(single);
        } catch (...) {
            // The run is over, or the batch has left the target unable to start. The failure must not be lost.
            error = std::current_exception();
            break;
        }
        const bool is_fatal = result.is_fatal();
        handle_result(target, single, std::move(result));
        if (is_fatal) return single.range.end() - request.range.first;
    }
    handlers_[target].handle_failures(batch, {&failure, 1}, Source::generated);
    if (error) std::rethrow_exception(error);
    return request.range.count;
}

void Job::handle_result(TargetIndex target, const BatchRequest& request, BatchResult result) {
    if (!result.failures.empty()) {
        const Batch batch = generate_batch(request, get_worker(target).get_info().capabilities);
        if (batch.empty()) throw TargetError(result.failures[0].message);
        handlers_[target].handle_failures(batch, result.failures, Source::generated);
        result.counters.scenes = batch.size() - result.compiled_only_scene_count;
    }
    finish_scenes(target, request, result);
}

void Job::finish_scenes(TargetIndex target, const BatchRequest& request, const BatchResult& result) {
    const auto locked = state_.data.lock();
    TargetRun& target_run = locked->run.targets[target];
    target_run.counters += result.counters;
    target_run.scenes_skipped += result.skipped;
    target_run.scenes_compiled_only += result.compiled_only_scene_count;
    for (const ProgramHash program : result.compiled_programs)
        target_run.programs_compiled += locked->compiled_programs.emplace(target, program).second ? 1 : 0;
    if (result.was_retried) {
        const std::string warning =
            fmt::format("a worker of {} died outside any driver call, and its batch was run again",
                        target_run.target_description.name);
        if (std::ranges::count(locked->run.warnings, warning) == 0) locked->run.warnings.push_back(warning);
    }
    const BatchTiming& timing = result.timing;
    for (const auto& [activity, time] : {std::pair{Activity::generating, timing.generate},
                                         {Activity::compiling, timing.compile},
                                         {Activity::building, timing.build},
                                         {Activity::tracing, timing.trace},
                                         {Activity::checking, timing.check}}) {
        target_run.times[activity] += time;
        recorded_time_ += time;
    }
    for (const Features trigger : request.avoided)
        target_run.add_held_back(trigger, result.counters.scenes + result.compiled_only_scene_count);
    locked->queue.finish_scenes(target, request.range);
}

}  // namespace rayfuzz
