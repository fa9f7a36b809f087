#pragma once

#include "ambiguities/matrix.h"
#include "platform/files.h"

namespace rayfuzz {

/// Returns index.html, matrix.md and ambiguities.json, and a case, a diagram and an issue draft for each ambiguity and
/// each discovery.
Files render_ambiguity_report(const AmbiguityMatrix& matrix);

}  // namespace rayfuzz
