// JSON parsing with located error messages, and JSON formatting.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/input_error.h"
#include "base/json_fwd.h"
#include "base/names.h"
#include "base/vector.h"

namespace rayfuzz {

/// The version of every file format that this release writes, and the newest that it reads.
inline constexpr int format_version = 1;

/// Accepts comments and a byte-order mark, and converts keys to lower case. Throws InputError for a syntax error, a
/// duplicate key or input that exceeds base/json_limits.h.
Json parse_json(std::string_view text);

/// Returns indented text in which each value that fits in 120 columns is on one line. Invalid UTF-8 is replaced with
/// U+FFFD.
std::string format_json(const Json& json);

/// Returns `json` as a single line.
std::string format_json_line(const Json& json);

/// Returns a value that parses back to the same bits. NaN and the infinities become strings.
Json float_to_json(float value);
Json vector_to_json(Vec3 v);

template <class Range, class Convert>
Json to_json_array(const Range& items, const Convert& convert) {
    Json list = Json::array();
    for (const auto& item : items) list.push_back(std::invoke(convert, item));
    return list;
}

template <class Enum>
Json names_to_json(const std::vector<Enum>& values) {
    return to_json_array(values, get_name<Enum>);
}

/// A reference to a value in a JSON document. Its accessors throw an InputError that starts with the path of the value.
class JsonNode {
public:
    explicit JsonNode(const Json& root) : value_(&root) {}

    [[noreturn]] void fail(std::string_view cause) const;
    /// Throws an InputError that reads "expected `expectation`, found ...".
    [[noreturn]] void fail_expected(std::string_view expectation) const;
    const Json& json() const { return *value_; }

    /// Throws unless the value is an object whose keys are all in `keys`.
    void allow_keys(std::initializer_list<std::string_view> keys) const;
    /// Throws if the "format" key is present and is not between 1 and `format_version`.
    void check_format_version() const;
    std::optional<JsonNode> find(std::string_view key) const;
    JsonNode at(std::string_view key) const;

    /// Returns the length of an array.
    std::size_t size() const;
    JsonNode operator[](std::size_t index) const;

    bool as_bool() const;
    double as_double() const;
    float as_float() const;
    Vec3 as_vector() const;
    /// Accepts a number, or a decimal or hexadecimal string, from 0 to `maximum`.
    std::uint64_t as_unsigned(std::uint64_t maximum) const;
    const std::string& as_string() const;

    template <class Enum>
    Enum as_enum() const {
        if (const std::optional<Enum> value = find_by_name<Enum>(as_string())) return *value;
        fail("unknown value \"" + as_string() + '"' + format_suggestion(as_string(), get_all_names<Enum>()));
    }

    /// Converts an array of enumerator names to an EnumSet.
    template <class Set>
    Set as_enum_set() const {
        Set set;
        for (std::size_t i = 0; i < size(); ++i) set.add((*this)[i].as_enum<typename Set::Value>());
        return set;
    }

    template <class T>
    T as() const {
        if constexpr (std::is_same_v<T, bool>)
            return as_bool();
        else if constexpr (std::is_same_v<T, float>)
            return as_float();
        else if constexpr (std::is_same_v<T, double>)
            return as_double();
        else if constexpr (std::is_same_v<T, Vec3>)
            return as_vector();
        else if constexpr (std::is_same_v<T, std::string>)
            return as_string();
        else if constexpr (std::is_enum_v<T>)
            return as_enum<T>();
        else
            return static_cast<T>(as_unsigned(std::numeric_limits<T>::max()));
    }

    /// Leaves `out` unchanged if `key` is absent.
    template <class T>
    void read(std::string_view key, T& out) const {
        if (const std::optional<JsonNode> child = find(key)) out = child->as<T>();
    }

    template <class T>
    void read(std::string_view key, std::optional<T>& out) const {
        if (const std::optional<JsonNode> child = find(key); child && !child->json().is_null()) out = child->as<T>();
    }

    template <class Convert>
    auto map(const Convert& convert) const {
        std::vector<std::invoke_result_t<Convert, const JsonNode&>> items;
        items.reserve(size());
        for (std::size_t i = 0; i < size(); ++i) items.push_back(std::invoke(convert, (*this)[i]));
        return items;
    }

    /// Converts each element of the array at `key`. Returns an empty vector if `key` is absent.
    template <class Convert>
    auto list(std::string_view key, const Convert& convert) const {
        const std::optional<JsonNode> child = find(key);
        return child ? child->map(convert) : std::vector<std::invoke_result_t<Convert, const JsonNode&>>{};
    }

private:
    JsonNode(const Json& value, const Json& root) : value_(&value), root_(&root) {}
    const Json& root() const { return root_ != nullptr ? *root_ : *value_; }

    const Json* value_;
    const Json* root_ = nullptr;
};

/// Parses the file at `path` and passes its root to `read`. Prefixes the message of any InputError with `path`.
void read_json_file(const std::filesystem::path& path, const std::function<void(const JsonNode&)>& read);

}  // namespace rayfuzz
