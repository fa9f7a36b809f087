#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

namespace rayfuzz {

/// Takes one input, and aborts on a bug.
using Harness = std::function<void(std::span<const std::uint8_t>)>;

/// Bytes drive the generator, and the oracle judges the target.
Harness make_target_harness(std::string_view target);

/// For "case", "trace" or "protocol"; otherwise empty.
Harness make_parser_harness(std::string_view name);

}  // namespace rayfuzz
