#include "shaders/ir/type.h"

#include <array>

#include <fmt/format.h>

namespace rayfuzz::shaders {
namespace {

// Indexed by BaseType.
constexpr std::array<std::string_view, 15> base_type_names = {
    "void",   "bool",    "int16_t",  "uint16_t",  "int",
    "uint",   "int64_t", "uint64_t", "float16_t", "float",
    "double", "",        "RayQuery", "HitObject", "AccelerationStructure"};

bool is_dimension_digit(char character) {
    return character >= '2' && character <= '4';
}

}  // namespace

bool is_integer(BaseType base) {
    return base >= BaseType::int16 && base <= BaseType::uint64;
}

bool is_signed_integer(BaseType base) {
    return base == BaseType::int16 || base == BaseType::int32 || base == BaseType::int64;
}

bool is_floating_point(BaseType base) {
    return base >= BaseType::float16 && base <= BaseType::float64;
}

std::uint32_t get_bit_count(BaseType base) {
    using enum BaseType;
    if (base == int16 || base == uint16 || base == float16) return 16;
    return base == int64 || base == uint64 || base == float64 ? 64 : 32;
}

std::string_view get_literal_suffix(BaseType base) {
    constexpr std::array<std::string_view, 11> suffixes = {"", "", "s", "us", "", "u", "l", "ul", "hf", "", "lf"};
    return suffixes.at(static_cast<std::size_t>(base));
}

Type Type::get_element_type() const {
    Type element = *this;
    if (is_array())
        element.dimensions.erase(element.dimensions.begin());
    else if (is_matrix())
        element.vector_count = 1;
    else
        element.component_count = 1;
    return element;
}

std::uint32_t Type::get_element_count() const {
    if (is_array()) return dimensions[0];
    return is_matrix() ? vector_count : component_count;
}

Type make_array_type(Type element, std::uint32_t length) {
    element.dimensions.insert(element.dimensions.begin(), length);
    return element;
}

std::optional<Type> find_builtin_type(std::string_view name) {
    for (std::size_t i = 0; i < base_type_names.size(); ++i) {
        if (base_type_names[i].empty() || !name.starts_with(base_type_names[i])) continue;
        Type type{.base = static_cast<BaseType>(i)};
        const std::string_view suffix = name.substr(base_type_names[i].size());
        if (suffix.empty()) return type;
        if (!type.is_scalar() || !is_dimension_digit(suffix[0]) || !is_dimension_digit(suffix.back())) continue;
        type.component_count = static_cast<std::uint8_t>(suffix.back() - '0');
        if (suffix.size() == 1) return type;
        type.vector_count = static_cast<std::uint8_t>(suffix[0] - '0');
        if (suffix.size() == 3 && suffix[1] == 'x' && is_floating_point(type.base)) return type;
    }
    return std::nullopt;
}

std::string format_type(const Type& type) {
    std::string text = type.struct_name + std::string(base_type_names[static_cast<std::size_t>(type.base)]);
    if (type.vector_count > 1) text += fmt::format("{}x", type.vector_count);
    if (type.component_count > 1) text += std::to_string(type.component_count);
    if (type.query_flags != 0) text += fmt::format("<{}>", type.query_flags);
    for (const std::uint32_t length : type.dimensions) text += length == 0 ? "[]" : fmt::format("[{}]", length);
    return text;
}

}  // namespace rayfuzz::shaders
