// JSON input past these limits is refused. docs/formats.md lists them.
#pragma once

#include <cstddef>

namespace rayfuzz::limits {

inline constexpr std::size_t file_bytes = std::size_t{256} << 20;
inline constexpr std::size_t json_values = 20'000'000;
inline constexpr std::size_t json_depth = 32;
inline constexpr std::size_t json_keys = 256;  ///< In one object.

}  // namespace rayfuzz::limits
