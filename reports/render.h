// Template rendering, and the formatting of text for reports.
#pragma once

#include "base/json.h"

namespace rayfuzz {

/// Renders the file `template_name` of templates/. Every string in `data` is escaped for the language that the file's
/// extension names, so that text from a driver or a user cannot inject markup or code. The values of keys that end in
/// "_raw" are not escaped.
std::string render_template(std::string_view template_name, Json data);

/// Quotes `text` as a single shell argument on one line.
std::string quote_shell_argument(std::string_view text);

/// Converts `text` to valid UTF-8 without control characters or line breaks.
std::string to_printable(std::string_view text);

/// Formats 1234567 as "1,234,567".
std::string format_count(std::uint64_t count);
std::string format_percent(std::uint64_t part, std::uint64_t total);

}  // namespace rayfuzz
