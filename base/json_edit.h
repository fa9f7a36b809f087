// Edits JSON text in place, so that a user's comments and layout survive.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/json_fwd.h"

namespace rayfuzz {

/// Removes and appends elements of the array under `key` in the top-level object. `text` must be valid for `parse_json`
/// and have that array, and its elements must be objects.
std::string edit_json_array(std::string_view text, std::string_view key, const std::set<std::size_t>& removed_indices,
                            const Json& appended_elements);

}  // namespace rayfuzz
