// Conversions between enumerators and their names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/flag_set.h"
#include "base/input_error.h"
#include "base/name_table.h"

namespace rayfuzz {

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
/// Converts "any_hit" to "any hit".
std::string replace_underscores(std::string_view name);
/// Returns "; did you mean X?" if one of `names` is close to `word`, and otherwise a list of `names`.
std::string format_suggestion(std::string_view word, const std::vector<std::string_view>& names);

template <class Enum>
std::vector<Enum> get_all_values() {
    std::vector<Enum> values;
    for (const auto& row : get_name_table(Enum{})) values.push_back(row.value);
    return values;
}

template <class Enum>
std::vector<std::string_view> get_all_names() {
    std::vector<std::string_view> names;
    for (const auto& row : get_name_table(Enum{})) names.push_back(row.name);
    return names;
}

/// Returns an empty string if `value` is not an enumerator.
template <class Enum>
std::string_view get_name(Enum value) {
    for (const auto& row : get_name_table(value)) {
        if (row.value == value) return row.name;
    }
    return {};
}

/// Ignores the letter case of `name`.
template <class Enum>
std::optional<Enum> find_by_name(std::string_view name) {
    const std::string lower_case_name = to_lower(name);
    for (const auto& row : get_name_table(Enum{})) {
        if (row.name == lower_case_name) return row.value;
    }
    return std::nullopt;
}

/// Throws InputError for an unknown name.
template <class Enum>
Enum parse_name(std::string_view name) {
    if (const std::optional<Enum> value = find_by_name<Enum>(name)) return *value;
    throw InputError("unknown value \"" + std::string(name) + '"' + format_suggestion(name, get_all_names<Enum>()));
}

template <Flag Enum>
FlagSet<Enum> get_all_flags() {
    FlagSet<Enum> all;
    for (const Enum flag : get_all_values<Enum>()) all |= flag;
    return all;
}

template <Flag Enum>
std::vector<std::string> get_flag_names(FlagSet<Enum> flags) {
    std::vector<std::string> names;
    for (const auto& [flag, name] : get_name_table(Enum{})) {
        if (flags.has(flag)) names.emplace_back(name);
    }
    return names;
}

/// Returns the flags as a C++ expression: "CULL_OPAQUE | SKIP_TRIANGLES", or "NONE".
template <Flag Enum>
std::string format_flags(FlagSet<Enum> flags) {
    std::string text;
    for (const std::string& name : get_flag_names(flags)) text += (text.empty() ? "" : " | ") + to_upper(name);
    return text.empty() ? "NONE" : text;
}

}  // namespace rayfuzz
