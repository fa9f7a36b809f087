#include "base/text.h"

#include <algorithm>
#include <charconv>

#include "base/names.h"

namespace rayfuzz {

std::string_view trim_text(std::string_view text, std::string_view characters) {
    text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
    return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::optional<std::uint64_t> parse_unsigned(std::string_view word) {
    const std::string lower = to_lower(trim_text(word));
    std::string_view digits = lower;
    if (digits.ends_with('u')) digits.remove_suffix(1);
    const bool hexadecimal = digits.starts_with("0x");
    if (hexadecimal) digits.remove_prefix(2);
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(digits.data(), digits.data() + digits.size(), value, hexadecimal ? 16 : 10);
    return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

}  // namespace rayfuzz
