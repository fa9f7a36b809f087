// Turns a failure that was seen once into a finding: confirmed, minimized, measured and given its signature.
#pragma once

#include <exception>

#include "base/clock.h"
#include "execution/executor.h"
#include "triage/finding.h"

namespace rayfuzz {

enum class Minimization : std::uint8_t {
    none,
    same_rule,
    /// After the case is minimal for its rule, looks for the simplest signature that the same bug shows.
    simplest_signature,
};

struct TriageOptions {
    Minimization minimization = Minimization::simplest_signature;
    Instant deadline = now() + no_timeout;  ///< For minimization.
    /// Triage stops as soon as the case has been reduced to one of these.
    std::vector<Signature> known_signatures;
    /// If it is set, a regression is minimized only as far as this build passes, and the minimized case decides
    /// `Finding::comparison`.
    Executor* reference = nullptr;
};

struct TriageResult {
    Finding finding;  ///< The smallest failing case so far, also after an error.
    std::optional<Signature> duplicate_of;
    std::exception_ptr error;  ///< What an executor threw, if that ended triage early.
};

/// Returns the finding for `failure` as it was seen, without running anything.
Finding make_finding(Executor& executor, Batch batch, Failure failure, Source source);

TriageResult triage_finding(Executor& executor, Finding finding, const TriageOptions& options);

/// Runs the finding's case on another target.
CrossCheckResult run_cross_check(Executor& executor, const Finding& finding);

}  // namespace rayfuzz
