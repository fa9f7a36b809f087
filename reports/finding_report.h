#pragma once

#include "base/json_fwd.h"
#include "platform/files.h"
#include "triage/finding.h"

namespace rayfuzz {

/// Returns the title of `finding`, with flags spelled as in the API of its target.
std::string format_title(const Finding& finding);

/// Returns "known", "regression" or "new".
std::string_view get_state_name(const Finding& finding);

/// Returns the template data of `finding`.
Json make_finding_view(const Finding& finding);

/// Returns every file of the finding's directory.
Files render_finding_report(const Finding& finding);

}  // namespace rayfuzz
