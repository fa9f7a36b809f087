#include "cli/values.h"

#include <charconv>
#include <map>

#include <fmt/format.h>

#include "base/names.h"

namespace rayfuzz::cli {

Seconds parse_time(std::string_view text, bool may_be_zero) {
    static const std::map<std::string, double> units{{"", 1},     {"ms", 1e-3}, {"s", 1},    {"m", 60},
                                                     {"min", 60}, {"h", 3600},  {"d", 86400}};
    const auto make_error = [&] {
        return InputError(fmt::format("\"{}\" is not a time such as 90s, 20m or 1h30m", text));
    };
    double seconds = 0;
    for (std::string_view rest = text; !rest.empty();) {
        double number = 0;
        const auto [end, error] =
            std::from_chars(rest.data(), rest.data() + rest.size(), number, std::chars_format::fixed);
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        const std::string_view word = rest.substr(0, rest.find_first_of("0123456789"));
        const auto unit = units.find(to_lower(word));
        // In "1h30" the unit of 30 is anyone's guess.
        if (error != std::errc{} || unit == units.end() || !(number >= 0) || (word.empty() && seconds > 0))
            throw make_error();
        seconds += number * unit->second;
        rest.remove_prefix(word.size());
    }
    if (text.empty() || seconds > no_timeout.count() / 100 || (seconds == 0 && !may_be_zero)) throw make_error();
    return Seconds(seconds);
}

std::uint64_t parse_count(std::string_view text, std::uint64_t min_value, std::uint64_t max_value) {
    const bool hex = text.starts_with("0x");
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value, hex ? 16 : 10);
    if (error != std::errc{} || end != text.data() + text.size() || value < min_value || value > max_value)
        throw InputError(fmt::format("\"{}\" is not a whole number from {} to {}", text, min_value, max_value));
    return value;
}

Shard parse_shard(std::string_view text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string_view::npos) throw InputError("write I/N, such as 1/4");
    const auto count = static_cast<std::uint32_t>(parse_count(text.substr(slash + 1), 1, 1'000'000));
    return {static_cast<std::uint32_t>(parse_count(text.substr(0, slash), 1, count)), count};
}

Rule parse_rule(std::string_view text) {
    if (const std::optional<Rule> rule = find_rule_by_id(text)) return *rule;
    throw InputError(fmt::format("unknown rule \"{}\"; `rayfuzz rules` lists them", text));
}

}  // namespace rayfuzz::cli
