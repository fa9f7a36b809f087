// The filters of index.html. Each option of a filter is a CSS class, which the matching findings have.
#pragma once

#include "base/json_fwd.h"
#include "campaign/run.h"

namespace rayfuzz {

/// Returns the classes of the options that match `finding`, separated by spaces.
std::string get_filter_classes(const Run& run, const Finding& finding);

/// Returns the target, state and feature filters. Each lists only the options that match at least one finding.
Json make_filter_views(const Run& run);

}  // namespace rayfuzz
