#include "targets/target.h"

#include <charconv>
#include <ranges>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/names.h"
#include "platform/core/api_call.h"

namespace rayfuzz {

TargetError::TargetError(const std::string& message) : TargetError(message, std::string(get_current_api_call())) {}

TargetError::TargetError(const std::string& message, std::string failed_api_call)
    : std::runtime_error(message), api_call(std::move(failed_api_call)) {}

Trace make_compile_only_trace(const Case& scene, Recording recording) {
    recording.logged = {};
    return {.recording = recording, .ends = std::vector<std::uint32_t>(scene.rays.size())};
}

TargetOptions::TargetOptions(std::string_view text, const std::vector<std::string_view>& known_keys) {
    for (const auto part : std::views::split(text, ',')) {
        const std::string_view option(part.begin(), part.end());
        const std::size_t equals = option.find('=');
        const std::string key = to_lower(option.substr(0, equals));
        if (std::ranges::count(known_keys, key) == 0)
            throw InputError(fmt::format("unknown target option \"{}\"{}", key, format_suggestion(key, known_keys)));
        if (!values_.emplace(key, equals == std::string_view::npos ? "" : option.substr(equals + 1)).second) {
            throw InputError(fmt::format("the target option \"{}\" is given twice", key));
        }
    }
}

std::optional<std::string> TargetOptions::get_text(std::string_view key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::uint32_t> TargetOptions::get_number(std::string_view key) const {
    const std::optional<std::string> digits = get_text(key);
    if (!digits) return std::nullopt;
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits->data(), digits->data() + digits->size(), value);
    if (error != std::errc{} || end != digits->data() + digits->size())
        throw InputError(fmt::format("{}={} is not a whole number", key, *digits));
    return value;
}

bool TargetOptions::get_flag(std::string_view key) const {
    const std::string value = to_lower(get_text(key).value_or("0"));
    if (value == "0" || value == "false") return false;
    if (value.empty() || value == "1" || value == "true") return true;
    throw InputError(fmt::format("{}={} is neither true nor false", key, value));
}

}  // namespace rayfuzz
