// Derives a signature from one failure.
#pragma once

#include "triage/signature.h"

namespace rayfuzz {

/// Returns the signature that `failure` would have if `batch` were minimal. The trace was checked with `pins`.
Signature diagnose_failure(const Failure& failure, std::span<const Case> batch, const Recording& recording,
                           const Pins& pins);

/// Like `diagnose_failure`, but the trigger has only the features of the failing scene and ray.
Signature get_suspected_signature(const Failure& failure, const Case& scene, const Recording& recording);

/// Returns `frame` without the offset and library version, which change with every build of a driver.
std::string normalize_frame(std::string_view frame);

}  // namespace rayfuzz
