#include "base/names.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

namespace rayfuzz {
namespace {

std::size_t get_edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char character : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (character == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, replaced}));
        }
    }
    return row.back();
}

}  // namespace

std::string to_lower(std::string_view text) {
    std::string result(text);
    for (char& character : result) character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    return result;
}

std::string to_upper(std::string_view text) {
    std::string result(text);
    for (char& character : result) character = static_cast<char>(std::toupper(static_cast<unsigned char>(character)));
    return result;
}

std::string replace_underscores(std::string_view name) {
    std::string result(name);
    std::ranges::replace(result, '_', ' ');
    return result;
}

std::string format_suggestion(std::string_view word, const std::vector<std::string_view>& names) {
    constexpr std::size_t max_name_length = 80;
    const std::string lower = to_lower(word.substr(0, max_name_length));
    const auto distance = [&](std::string_view name) { return get_edit_distance(lower, to_lower(name)); };
    const auto nearest = std::ranges::min_element(names, {}, distance);
    if (nearest == names.end()) return "; none is expected here";
    if (distance(*nearest) <= 1 + nearest->size() / 4) return fmt::format("; did you mean \"{}\"?", *nearest);
    return fmt::format("; expected one of: {}", fmt::join(names, ", "));
}

}  // namespace rayfuzz
