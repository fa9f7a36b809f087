// One bug fails in several ways. Rewriting its minimal case leads each of them to the same signature.
#pragma once

#include "triage/finding_reducer.h"

namespace rayfuzz {

/// Replaces the finding of `reducer` with the simplest one that the rewrites reach, and records the other triggers as
/// variants. Returns false if the deadline passed.
bool find_simplest_signature(FindingReducer& reducer);

}  // namespace rayfuzz
