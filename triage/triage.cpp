#include "triage/triage.h"

#include "generators/placeholder_steps.h"
#include "generators/substitutions.h"
#include "triage/diagnosis.h"
#include "triage/driver_variables.h"
#include "triage/regression.h"
#include "triage/simplest_signature.h"

namespace rayfuzz {
namespace {

class Triage {
public:
    Triage(Executor& executor, Finding& finding, const TriageOptions& options)
        : reducer_{executor, finding, options}, finding_(finding) {}

    void run() {
        reducer_.throw_if_duplicate();
        for (const Signature& known : reducer_.options.known_signatures) test_known_signature(known);
        if (confirm() && reducer_.options.minimization != Minimization::none) minimize_and_measure();
        if (reducer_.options.reference != nullptr) compare_with_reference();
    }

private:
    /// If the failure is independent of a known trigger, takes that trigger out, so that minimization cannot switch to
    /// the known bug. Otherwise takes out everything else, which identifies most duplicates in one step.
    void test_known_signature(const Signature& known) {
        if (!may_minimize_to(get_suspected_signature(finding_.failure, finding_.get_scene(), finding_.recording),
                             known))
            return;
        const FailureFilter filter = known.is_unstable() ? accept_any_failure : accept_same_kind;
        reducer_.try_single_ray(filter);
        for (const Features trigger : known.get_trigger_sets()) {
            const auto is_independent_of = [&](Feature feature) {
                const ReductionStep step = [=](Case& scene) { remove_feature(scene, feature); };
                const std::optional<Case> changed = apply_reduction_step(step, finding_.get_scene());
                return changed && !get_features(*changed).has(feature) && reducer_.try_step(step, accept_same_rule);
            };
            if (!get_features(finding_.get_scene()).includes(trigger) ||
                std::ranges::any_of(trigger.values(), is_independent_of))
                continue;
            const ReductionStep isolate_trigger = [&](Case& scene) {
                for (const Feature feature : (get_features(scene) - trigger - ordinary_features()).values())
                    remove_feature(scene, feature);
                if (known.reads_undefined_memory) use_dirty_memory(scene);
            };
            if (!known.is_unstable()) {
                if (reducer_.try_step(isolate_trigger, accept_same_rule)) reducer_.throw_if_duplicate();
                continue;
            }
            // An unstable bug passes on the reference build by chance, so here that is no evidence of a regression.
            const Finding before = finding_;
            if (finding_.comparison == BuildComparison::regression) finding_.comparison = BuildComparison::shared;
            if (reducer_.try_step(isolate_trigger, accept_any_failure)) reducer_.throw_if_duplicate();
            if (before.comparison == BuildComparison::regression) finding_ = before;
        }
    }

    ReproductionRate measure_rate(const Batch& batch, std::uint32_t run_count, bool restart_each_time) {
        // Waiting for a hang is slow and a device loss resets the GPU, so one run has to be enough.
        const bool is_costly = finding_.failure.kind == FailureKind::hang || finding_.failure.is_device_lost;
        ReproductionRate rate{0, is_costly ? 1 : run_count};
        for (std::uint32_t run = 0; run < rate.runs; ++run) {
            if (restart_each_time) reducer_.executor.stop();
            rate.failed += reducer_.try_batch(batch, reducer_.get_loose_filter()) ? 1 : 0;
        }
        return rate;
    }

    void set_rate(ReproductionRate rate) {
        finding_.rate = rate;
        finding_.signature.reproducibility = rate.failed == rate.runs ? Reproducibility::always
                                             : rate.failed > 0        ? Reproducibility::sometimes
                                                                      : Reproducibility::never;
    }

    /// Reruns the scene in a new process, and if necessary the whole batch. Returns whether it failed again.
    bool confirm() {
        const Batch whole_batch = finding_.batch;
        reducer_.executor.stop();
        ReproductionRate rate = measure_rate({finding_.get_scene()}, finding_.failure.is_fatal() ? 2 : 3, false);
        if (rate.failed == 0) rate = measure_rate(whole_batch, 3, false);
        if (rate.failed == 0 && finding_.comparison == BuildComparison::regression) {
            // It may have been the reference build's pass that did not repeat.
            finding_.comparison = BuildComparison::shared;
            rate = measure_rate(whole_batch, 3, false);
            if (rate.failed == 0) finding_.comparison = BuildComparison::regression;
        }
        if (finding_.batch.size() > 1) finding_.original = finding_.batch;
        set_rate(rate);
        if (rate.failed == 0) finding_.signature.trigger = {};
        return reducer_.is_confirmed = rate.failed > 0;
    }

    void minimize_and_measure() {
        const Finding confirmed = finding_;
        const bool is_flaky = confirmed.signature.reproducibility != Reproducibility::always;
        // A small case may fail only because of what earlier runs left in the process. The second pass prevents that.
        for (const bool restarts : {false, true}) {
            reducer_.restarts_each_run = restarts;
            reducer_.affects_both_types = false;
            const FailureFilter filter = is_flaky ? accept_same_kind : accept_same_rule;
            // Each step that still fails would compile the whole program again.
            if (finding_.failure.is_in_pipeline_creation() || finding_.failure.is_compiler_failure)
                reducer_.try_step(replace_all_but_pipeline, filter);
            reducer_.try_single_ray(filter);
            bool is_minimal = reducer_.reduce(filter);
            if (is_minimal && reducer_.options.minimization == Minimization::simplest_signature)
                is_minimal = find_simplest_signature(reducer_);
            finding_.minimized = is_minimal;
            if (const ReproductionRate rate = measure_rate(Batch(finding_.batch), is_flaky ? 8 : 3, true);
                rate.failed > 0) {
                set_rate(rate);
                return;
            }
            finding_ = confirmed;
        }
    }

    void compare_with_reference() {
        Executor& reference = *reducer_.options.reference;
        if (!finding_.minimized) {
            // A failure that did not repeat in the first comparison was taken as shared, without evidence.
            if (finding_.signature.reproducibility != Reproducibility::always &&
                finding_.signature.kind != FailureKind::precision &&
                !fails_on_reference(reference, finding_.batch, finding_.failure))
                finding_.comparison = BuildComparison::regression;
            return;
        }
        // An unstable bug can pass by chance, and the other build's memory need not have the same contents.
        std::vector<Batch> attempts(finding_.signature.is_unstable() ? 4 : 2, finding_.batch);
        for (std::size_t i = 1; i < attempts.size(); i += 2) std::ranges::for_each(attempts[i], use_dirty_memory);
        const bool fails_there = std::ranges::any_of(attempts, [&](const Batch& batch) {
            reference.stop();
            return !reference.find_obstacle(batch) && !reference.run_cases(batch).get_failures().empty();
        });
        finding_.comparison = fails_there ? BuildComparison::shared : BuildComparison::regression;
        if (!fails_there && finding_.signature.is_unstable()) test_shared_unstable_bugs();
    }

    /// Two builds leave different bytes in memory, so a regression can be a shared bug whose other features only select
    /// those bytes. It then reduces to that bug once the reference build need not pass.
    void test_shared_unstable_bugs() {
        const auto may_explain = [&](const Signature& known) {
            return known.is_unstable() && may_minimize_to(finding_.signature, known);
        };
        if (std::ranges::none_of(reducer_.options.known_signatures, may_explain)) return;
        const Finding regression = finding_;
        finding_.comparison = BuildComparison::shared;
        try {
            reducer_.reduce(accept_same_rule);
        } catch (...) {
            finding_ = regression;
            throw;
        }
        finding_ = regression;
    }

    FindingReducer reducer_;
    Finding& finding_;
};

}  // namespace

Finding make_finding(Executor& executor, Batch batch, Failure failure, Source source) {
    Finding finding{.target_description = executor.get_description(),
                    .driver_variables = get_driver_variables(),
                    .recording = executor.get_info().capabilities.recording,
                    .pins = executor.get_pins(),
                    .failure = std::move(failure),
                    .batch = std::move(batch),
                    .source = source};
    finding.original = {finding.get_scene()};
    finding.signature = diagnose_failure(finding.failure, finding.batch, finding.recording, finding.pins);
    finding.rules = {finding.failure.rule};
    finding.id = finding.signature.get_id(executor.get_spec());
    return finding;
}

TriageResult triage_finding(Executor& executor, Finding finding, const TriageOptions& options) {
    TriageResult result{std::move(finding)};
    try {
        Triage(executor, result.finding, options).run();
    } catch (const DuplicateFound& duplicate) {
        result.duplicate_of = duplicate.known;
    } catch (...) {
        result.error = std::current_exception();
    }
    result.finding.id = result.finding.signature.get_id(executor.get_spec());
    return result;
}

CrossCheckResult run_cross_check(Executor& executor, const Finding& finding) {
    using enum CrossCheckResult::Verdict;
    try {
        if (const auto obstacle = executor.find_obstacle(finding.batch))
            return {executor.get_spec(), cannot_run, *obstacle};
        const ExecutionResult result = executor.run_cases(finding.batch);
        if (result.is_compile_only()) return {executor.get_spec(), cannot_run, "the device executes nothing"};
        if (result.get_failures().empty()) return {executor.get_spec(), agrees_with_oracle, executor.get_info().driver};
        const Failure& failure = result.get_failures()[0];
        const bool is_similar =
            failure.kind == finding.failure.kind && get_symptom(failure.rule) == get_symptom(finding.failure.rule);
        return {executor.get_spec(), is_similar ? fails_alike : fails_otherwise,
                std::string(get_description(failure.rule).id)};
    } catch (const TargetError& error) {
        return {executor.get_spec(), cannot_run, error.what()};
    }
}

}  // namespace rayfuzz
