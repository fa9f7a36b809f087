// Typed access to JSON values, with error messages that give the path of the value.
#include <charconv>

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"

namespace rayfuzz {
namespace {

// The path is needed only for error messages, so it is found by a search when an error occurs.
bool find_path(const Json& from, const Json* target, std::string& path) {
    if (&from == target) return true;
    if (!from.is_structured()) return false;
    std::size_t index = 0;
    for (auto member = from.begin(); member != from.end(); ++member, ++index) {
        if (!find_path(*member, target, path)) continue;
        path.insert(0, from.is_array() ? fmt::format("[{}]", index) : "." + member.key());
        return true;
    }
    return false;
}

}  // namespace

void JsonNode::fail(std::string_view cause) const {
    std::string path;
    find_path(root(), value_, path);
    throw InputError(path.empty() ? std::string(cause) : fmt::format("{}: {}", trim_text(path, "."), cause));
}

void JsonNode::fail_expected(std::string_view expectation) const {
    constexpr std::size_t max_quote_length = 60;
    const std::string found = value_->is_array()    ? fmt::format("a list of {}", value_->size())
                              : value_->is_object() ? "an object"
                                                    : format_json_line(*value_).substr(0, max_quote_length);
    fail(fmt::format("expected {}, found {}", expectation, found));
}

void JsonNode::allow_keys(std::initializer_list<std::string_view> keys) const {
    if (!value_->is_object()) fail_expected("an object");
    for (const auto& [key, member] : value_->get_ref<const Json::object_t&>()) {
        if (std::ranges::find(keys, key) == keys.end())
            fail(fmt::format("unknown key \"{}\"{}", key, format_suggestion(key, keys)));
    }
}

void JsonNode::check_format_version() const {
    const std::optional<JsonNode> format = find("format");
    if (!format) return;
    const auto version = format->as<std::uint32_t>();
    if (version == 0) format->fail("there is no format 0");
    if (version > format_version) {
        format->fail(fmt::format("format {} is newer than this rayfuzz, which reads format {}; upgrade rayfuzz",
                                 version, format_version));
    }
}

std::optional<JsonNode> JsonNode::find(std::string_view key) const {
    if (!value_->is_object()) fail_expected("an object");
    const auto member = value_->find(key);
    return member == value_->end() ? std::nullopt : std::optional(JsonNode(*member, root()));
}

JsonNode JsonNode::at(std::string_view key) const {
    if (const std::optional<JsonNode> child = find(key)) return *child;
    fail(fmt::format("missing key \"{}\"", key));
}

std::size_t JsonNode::size() const {
    if (!value_->is_array()) fail_expected("a list");
    return value_->size();
}

JsonNode JsonNode::operator[](std::size_t index) const {
    return {(*value_)[index], root()};
}

bool JsonNode::as_bool() const {
    if (!value_->is_boolean()) fail_expected("true or false");
    return value_->get<bool>();
}

double JsonNode::as_double() const {
    if (value_->is_number()) return value_->get<double>();
    if (value_->is_string()) {
        std::string_view text = trim_text(as_string());
        if (text.starts_with('+')) text.remove_prefix(1);
        double value = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error == std::errc{} && end == text.data() + text.size()) return value;
    }
    fail_expected(R"(a number, "inf" or "nan")");
}

float JsonNode::as_float() const {
    const double value = as_double();
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (std::isfinite(value) && std::abs(value) >= rounds_to_infinity)
        fail(R"(too large for a float; write "inf" for infinity)");
    return static_cast<float>(value);
}

Vec3 JsonNode::as_vector() const {
    if (!value_->is_array() || size() != 3) fail_expected("three numbers");
    return {(*this)[0].as_float(), (*this)[1].as_float(), (*this)[2].as_float()};
}

std::uint64_t JsonNode::as_unsigned(std::uint64_t maximum) const {
    std::optional<std::uint64_t> value;
    if (value_->is_string()) {
        value = parse_unsigned(as_string());
    } else if (value_->is_number_unsigned()) {
        value = value_->get<std::uint64_t>();
    } else if (value_->is_number()) {
        const double number = as_double();
        if (number >= 0 && number < 0x1p53 && number == std::floor(number)) value = static_cast<std::uint64_t>(number);
    }
    if (!value || *value > maximum) fail_expected(fmt::format("a whole number from 0 to {}", maximum));
    return *value;
}

const std::string& JsonNode::as_string() const {
    if (!value_->is_string()) fail_expected("a string");
    return value_->get_ref<const std::string&>();
}

}  // namespace rayfuzz
