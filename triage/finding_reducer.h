// The steps that triage is made of: run a changed case, and keep it if it shows the same bug.
#pragma once

#include "generators/reduction_steps.h"
#include "triage/triage.h"

namespace rayfuzz {

/// Decides whether the failure of a changed case, `candidate`, can be the bug that `current` describes.
using FailureFilter = bool (*)(const Signature& candidate, const Signature& current);

bool accept_same_rule(const Signature& candidate, const Signature& current);
bool accept_same_kind(const Signature& candidate, const Signature& current);
bool accept_any_failure(const Signature& candidate, const Signature& current);

/// Thrown when the case has been reduced to a known signature.
struct DuplicateFound {
    Signature known;
};

/// `finding` has the smallest failing case so far at every moment, also if a method throws.
struct FindingReducer {
    /// Runs `batch`, and adopts it if it has a failure that `filter` accepts.
    bool try_batch(const Batch& batch, FailureFilter filter, double timeout_divisor = 1);
    /// Applies `step` to the failing scene, and adopts the result as `try_batch` does.
    bool try_step(const ReductionStep& step, FailureFilter filter);
    /// A crash is attributed to ray 0, and most happen in a build or a compiler, whatever the rays are.
    void try_single_ray(FailureFilter filter);
    /// Returns false if the deadline passed before the case was minimal.
    bool reduce(FailureFilter filter);

    FailureFilter get_loose_filter() const;
    /// A small case that hangs shows it much sooner than the timeout of a full batch.
    double get_timeout_divisor() const;
    const Signature* find_known_signature(const Signature& signature) const;
    void throw_if_duplicate() const;

    Executor& executor;
    Finding& finding;
    const TriageOptions& options;
    bool is_confirmed = false;
    bool restarts_each_run = false;
    bool affects_both_types = false;  ///< If it is set, adopted signatures have no primitive type.
};

}  // namespace rayfuzz
