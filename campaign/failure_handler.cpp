#include "campaign/failure_handler.h"

#include <fmt/ranges.h>

#include "base/names.h"
#include "platform/interrupt.h"
#include "triage/diagnosis.h"
#include "triage/regression.h"
#include "triage/triage.h"

namespace rayfuzz {
namespace {

class TriageSlot {
public:
    TriageSlot(CampaignState& state, TargetIndex target, Symptom symptom)
        : slots_(state.data.lock()->triage_slots.try_emplace({target, symptom}, slot_count).first->second) {
        slots_.acquire();
    }
    TriageSlot(const TriageSlot&) = delete;
    TriageSlot& operator=(const TriageSlot&) = delete;
    ~TriageSlot() { slots_.release(); }

private:
    static constexpr std::ptrdiff_t slot_count = 2;
    std::counting_semaphore<>& slots_;
};

Seconds get_minimization_timeout(const Failure& failure) {
    // Resets of a GPU are rate-limited, so each failing step takes many seconds.
    return Seconds(failure.is_device_lost || failure.kind == FailureKind::hang ? 900 : 90);
}

}  // namespace

Signature FailureHandler::get_signature(const Batch& batch, const Failure& failure) {
    return get_suspected_signature(failure, batch[failure.scene], executor_.get_info().capabilities.recording);
}

bool FailureHandler::may_be_duplicate(const Batch& batch, const Candidate& candidate) {
    const Signature suspected = get_signature(batch, candidate.failure);
    return state_.data.lock()->findings.may_be_duplicate(target_, suspected, candidate.comparison);
}

// Every failing scene is compared, so a regression is found even on rays that have a known bug's trigger.
std::vector<FailureHandler::Candidate> FailureHandler::compare_with_reference(const Batch& batch,
                                                                              std::span<const Failure> failures) {
    std::vector<Candidate> candidates;
    std::vector<Failure> regressions;
    for (std::size_t i = 0; i < failures.size(); ++i) {
        const std::uint32_t scene = failures[i].scene;
        if (i == 0 || failures[i - 1].scene != scene) {
            regressions = find_regressions(executor_, *reference_, batch[scene]);
            for (Failure& regression : regressions) {
                regression.scene = scene;
                candidates.push_back({regression, BuildComparison::regression});
            }
        }
        if (std::ranges::count(regressions, failures[i].rule, &Failure::rule) == 0)
            candidates.push_back({failures[i], BuildComparison::shared});
    }
    return candidates;
}

void FailureHandler::handle_failures(const Batch& batch, std::span<const Failure> failures, Source source) {
    const Instant start = now();
    std::vector<Candidate> candidates;
    if (reference_ == nullptr) {
        for (const Failure& failure : failures) candidates.push_back({failure});
    } else {
        try {
            candidates = compare_with_reference(batch, failures);
        } catch (...) {
            // A failure that resembles no finding could be a regression, so it is reported without the comparison.
            for (const Failure& failure : failures) {
                if (may_be_duplicate(batch, {failure, BuildComparison::shared}) ||
                    may_be_duplicate(batch, {failure, BuildComparison::regression}))
                    ++state_.data.lock()->run.targets[target_].failures_not_triaged;
                else
                    record_untriaged(batch, {failure}, source);
            }
            throw;
        }
        budget.add_batch_time(now() - start);
    }
    std::ranges::stable_partition(candidates,
                                  [&](const Candidate& candidate) { return !may_be_duplicate(batch, candidate); });

    std::exception_ptr error;
    for (const Candidate& candidate : candidates) {
        try {
            if (!error)
                handle_candidate(batch, candidate, source);
            else
                record_untriaged(batch, candidate, source);
        } catch (...) {
            error = std::current_exception();
        }
    }
    if (source == Source::generated) triage_time += now() - start;
    if (error) std::rethrow_exception(error);
}

Finding FailureHandler::make_candidate_finding(const Batch& batch, const Candidate& candidate, Source source) {
    Failure failure = candidate.failure;
    if (batch.size() == 1) failure.scene = 0;
    Finding finding = make_finding(executor_, batch, std::move(failure), source);
    finding.comparison = candidate.comparison;
    finding.first_seen_seconds = state_.clock.get_elapsed_seconds();
    return finding;
}

void FailureHandler::record_untriaged(const Batch& batch, const Candidate& candidate, Source source) {
    Finding finding = make_candidate_finding({batch[candidate.failure.scene]}, candidate, source);
    state_.data.lock()->findings.add_unfinished(target_, std::move(finding));
}

void FailureHandler::handle_candidate(const Batch& batch, const Candidate& candidate, Source source) {
    const Signature suspected = get_signature(batch, candidate.failure);
    if (!may_be_duplicate(batch, candidate)) {
        const TriageSlot slot(state_, target_, suspected.symptom);
        if (!may_be_duplicate(batch, candidate)) {
            Finding pending = make_candidate_finding({batch[candidate.failure.scene]}, candidate, source);
            const std::string pending_id = state_.data.lock()->findings.save_pending(target_, std::move(pending));
            triage(make_candidate_finding(batch, candidate, source), pending_id);
            return;
        }
    }
    // A failure that looks unlike the earlier ones is the most likely to be another bug.
    constexpr unsigned unusual_count = 2;
    unsigned& triage_count = triage_counts_[fmt::format(
        "{} {} {} {} {}", get_name(suspected.rule), suspected.stage ? get_name(*suspected.stage) : "",
        suspected.api_call, fmt::join(suspected.top_frames, " "), suspected.assertion)];
    if (source == Source::generated &&
        (!budget.allows_triage(suspected.kind, triage_count < unusual_count) || now() > state_.clock.get_end())) {
        ++state_.data.lock()->run.targets[target_].failures_not_triaged;
        return;
    }
    ++triage_count;
    const Instant start = now();
    triage(make_candidate_finding(batch, candidate, source), "");
    if (source == Source::generated) budget.add_triage_time(now() - start);
}

void FailureHandler::triage(Finding finding, const std::string& pending_id) {
    // The rest of the grace period is for measuring the reproduction rate.
    const Instant run_deadline = state_.clock.get_end() + 0.8 * grace_period;
    const TriageOptions options{
        .deadline = std::min(now() + get_minimization_timeout(finding.failure), run_deadline),
        .known_signatures = state_.data.lock()->findings.get_signatures(target_, finding.comparison),
        .reference = reference_};
    TriageResult result = triage_finding(executor_, std::move(finding), options);
    try {
        for (const BaselineEntry& entry : state_.baseline) {
            if (!result.duplicate_of && !result.error && entry.matches(result.finding)) run_entry(entry);
        }
        if (!result.duplicate_of && !result.error && result.finding.rate.failed > 0) run_cross_checks(result.finding);
    } catch (...) {
        result.error = std::current_exception();
    }

    // Known rounding errors are frequent, so on a slow target one of them eventually exceeds the minimization timeout.
    const bool is_rounding_error = std::ranges::any_of(options.known_signatures, [&](const Signature& known) {
        return known.kind == FailureKind::precision && may_minimize_to(result.finding.signature, known);
    });
    const bool was_cut_short = !result.finding.minimized &&
                               result.finding.signature.reproducibility != Reproducibility::never &&
                               (is_interrupted() || now() > run_deadline || is_rounding_error);
    {
        const auto locked = state_.data.lock();
        locked->findings.forget_pending(pending_id);
        if (result.duplicate_of)
            locked->findings.count_duplicate(target_, *result.duplicate_of, result.finding);
        else if (was_cut_short)
            locked->findings.add_unfinished(target_, std::move(result.finding));
        else
            locked->findings.add(target_, std::move(result.finding));
        locked->findings.remove_if_unlisted(pending_id);
    }
    if (result.error) std::rethrow_exception(result.error);
}

void FailureHandler::run_cross_checks(Finding& finding) {
    for (Executor* other : others_) finding.cross_checks.push_back(run_cross_check(*other, finding));
}

std::vector<Failure> FailureHandler::run_entry(const BaselineEntry& entry) {
    if (entry.batch.empty() || executor_.find_obstacle(entry.batch) ||
        !state_.data.lock()->replayed_entries.emplace(target_, &entry).second)
        return {};
    constexpr int attempt_count = 3;
    for (int attempt = 0; attempt < attempt_count; ++attempt) {
        if (attempt > 0) executor_.stop();
        const ExecutionResult result = executor_.run_cases(entry.batch);
        if (!result.get_failures().empty() || result.is_compile_only()) return result.get_failures();
    }
    state_.data.lock()->run.targets[target_].passed_entry_ids.insert(entry.id);
    return {};
}

void FailureHandler::replay_case(const Batch& batch) {
    if (reference_ != nullptr && !reference_->find_obstacle(batch)) {
        const ExecutionResult result = reference_->run_cases(batch);
        for (const Failure& failure : result.get_failures()) {
            const Signature signature = make_finding(*reference_, batch, failure, Source::corpus).signature;
            state_.data.lock()->findings.add_reference_failure(target_, signature);
        }
    }
    handle_failures(batch, executor_.run_cases(batch).get_failures(), Source::corpus);
}

void FailureHandler::replay_entry(const BaselineEntry& entry) {
    const std::vector<Failure> failures = run_entry(entry);
    if (failures.empty()) return;
    Finding finding = make_candidate_finding(entry.batch, {failures[0]}, Source::corpus);
    finding.signature.primitive_type = entry.signature.primitive_type;
    if (!entry.signature.is_symptom_known || reference_ != nullptr || !entry.matches(finding)) {
        handle_failures(entry.batch, failures, Source::corpus);
        return;
    }
    // The case was minimized when the entry was made, and it still fails in the same way.
    finding.signature.copy_history(entry.signature);
    finding.signature.stage = entry.signature.stage;
    finding.id = finding.signature.get_id(executor_.get_spec());
    finding.minimized = true;
    finding.rate = {1, 1};
    state_.data.lock()->findings.add(target_, finding);
    if (others_.empty() || std::ranges::count(state_.baseline, entry.id, &BaselineEntry::id) > 0) return;
    run_cross_checks(finding);
    state_.data.lock()->findings.set_cross_checks(finding);
}

void FailureHandler::resume_triage(Finding finding) {
    const std::string saved_id = finding.id;
    finding.signature.reproducibility = Reproducibility::always;
    triage(std::move(finding), saved_id);
}

}  // namespace rayfuzz
