// Extracts the cause of a crash from what a driver printed.
#pragma once

#include <string>
#include <string_view>

namespace rayfuzz {

/// Returns a short `output` whole. Of a long one, such as the dump of a shader that failed validation, returns the
/// first few errors with the lines that follow them, or else its end. Terminal colors are removed.
std::string get_output_excerpt(std::string_view output);

/// Returns the first failed assertion or validation in `text`, without the paths and numbers that change between
/// builds. Returns an empty string if there is none.
std::string find_assertion(std::string_view text);

}  // namespace rayfuzz
