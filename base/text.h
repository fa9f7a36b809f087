// String helpers for parsers.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace rayfuzz {

/// Returns `text` without the leading and trailing characters that occur in `characters`.
std::string_view trim_text(std::string_view text, std::string_view characters = " \t\r\n");

/// Parses a decimal or "0x" hexadecimal literal with an optional "u" suffix. Returns nullopt for anything else.
std::optional<std::uint64_t> parse_unsigned(std::string_view word);

}  // namespace rayfuzz
