// Builds and runs the reproducers of a finding, so that its report can say whether they reproduce the bug.
#pragma once

#include "platform/child_process.h"
#include "targets/target.h"
#include "triage/finding.h"

namespace rayfuzz {

/// Sets `finding.reproducer_results`, trying less specialized shaders until the bug reproduces. `worker_environment`
/// and `target` are those of the worker that found it. It works in a temporary directory, returns by `deadline`, and
/// may be called concurrently for distinct findings. A device loss or hang on hardware is never run.
void verify_reproducer(Finding& finding, const Environment& worker_environment, const TargetInfo& target,
                       Instant deadline);

}  // namespace rayfuzz
