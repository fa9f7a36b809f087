#pragma once

#include "campaign/run.h"
#include "platform/files.h"

namespace rayfuzz {

/// Returns summary.md, junit.xml and index.html.
Files render_run_report(const Run& run);

}  // namespace rayfuzz
