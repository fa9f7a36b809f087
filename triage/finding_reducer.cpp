#include "triage/finding_reducer.h"

#include "triage/diagnosis.h"
#include "triage/minimize.h"
#include "triage/regression.h"

namespace rayfuzz {

bool accept_same_rule(const Signature& candidate, const Signature& current) {
    return candidate.kind == current.kind && candidate.rule == current.rule && has_same_crash_site(candidate, current);
}

bool accept_same_kind(const Signature& candidate, const Signature& current) {
    if (current.is_fatal()) return candidate.kind == current.kind && candidate.api_call == current.api_call;
    // A wrong result can be small enough to pass for a rounding error, but not the other way round.
    return candidate.kind == current.kind || candidate.kind == FailureKind::wrong_result;
}

bool accept_any_failure(const Signature& candidate, const Signature& current) {
    return candidate.kind != FailureKind::precision || current.kind == FailureKind::precision;
}

const Signature* FindingReducer::find_known_signature(const Signature& signature) const {
    const auto known = std::ranges::find_if(
        options.known_signatures, [&](const Signature& candidate) { return matches_signature(candidate, signature); });
    return known == options.known_signatures.end() ? nullptr : &*known;
}

void FindingReducer::throw_if_duplicate() const {
    if (const Signature* known = find_known_signature(finding.signature)) throw DuplicateFound{*known};
}

bool FindingReducer::try_batch(const Batch& batch, FailureFilter filter, double timeout_divisor) {
    if (executor.find_obstacle(batch)) return false;
    const ExecutionResult result = executor.run_cases(batch, timeout_divisor);
    for (const Failure& failure : result.get_failures()) {
        Signature signature = diagnose_failure(failure, batch, finding.recording, finding.pins);
        if (!filter(signature, finding.signature)) continue;
        if (finding.comparison == BuildComparison::regression && fails_on_reference(*options.reference, batch, failure))
            continue;
        signature.copy_history(finding.signature);
        if (affects_both_types) signature.primitive_type.reset();
        finding.signature = std::move(signature);
        finding.failure = failure;
        finding.batch = batch;
        finding.rules.add(failure.rule);
        return true;
    }
    return false;
}

bool FindingReducer::try_step(const ReductionStep& step, FailureFilter filter) {
    std::optional<Case> changed = apply_reduction_step(step, finding.get_scene());
    if (!changed) return false;
    const bool needs_other_scenes = is_confirmed && finding.batch.size() > 1;
    Batch batch = needs_other_scenes ? finding.batch : Batch(1);
    batch[needs_other_scenes ? finding.failure.scene : 0] = std::move(*changed);
    return try_batch(batch, filter, get_timeout_divisor());
}

double FindingReducer::get_timeout_divisor() const {
    return finding.failure.kind == FailureKind::hang ? 10 : 1;
}

void FindingReducer::try_single_ray(FailureFilter filter) {
    if (finding.get_scene().rays.size() > 2) try_step(make_single_ray_step(finding.failure.ray), filter);
}

bool FindingReducer::reduce(FailureFilter filter) {
    const int attempt_count = finding.signature.reproducibility == Reproducibility::always ? 1 : 4;
    const auto is_interesting = [&](const Batch& batch) {
        for (int attempt = 0; attempt < attempt_count; ++attempt) {
            if (restarts_each_run) executor.stop();
            if (!try_batch(batch, filter, get_timeout_divisor())) continue;
            throw_if_duplicate();
            return true;
        }
        return false;
    };
    Batch batch = finding.batch;
    return minimize(batch, is_interesting, options.deadline);
}

FailureFilter FindingReducer::get_loose_filter() const {
    return finding.signature.is_unstable() ? accept_any_failure : accept_same_kind;
}

}  // namespace rayfuzz
