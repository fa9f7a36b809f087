#include "shaders/ir/module.h"

#include <algorithm>
#include <bit>
#include <utility>

#include <fmt/format.h>

namespace rayfuzz::shaders {
namespace {

template <class Declaration>
const Declaration* find_declaration(const std::vector<Declaration>& declarations, std::string_view name) {
    const auto found = std::ranges::find(declarations, name, &Declaration::name);
    return found == declarations.end() ? nullptr : &*found;
}

template <class Declarations>
auto& get_declaration(Declarations& declarations, std::string_view name, std::string_view kind) {
    const auto found =
        std::ranges::find(declarations, name, [](const auto& item) -> std::string_view { return item.name; });
    if (found == declarations.end()) throw IrError(fmt::format("there is no {} `{}`", kind, name));
    return *found;
}

}  // namespace

Expression make_literal(BaseType base, std::uint64_t bits) {
    const std::uint32_t width = base == BaseType::float16 ? 32 : get_bit_count(base);
    return {.type = {.base = base}, .bits = bits & ~std::uint64_t{0} >> (64 - width)};
}

Expression make_uint(std::uint32_t value) {
    return make_literal(BaseType::uint32, value);
}

Expression make_float(float value) {
    return make_literal(BaseType::float32, std::bit_cast<std::uint32_t>(value));
}

Expression make_bool(bool value) {
    return make_literal(BaseType::boolean, value ? 1 : 0);
}

Expression make_variable(std::string name) {
    return {.kind = ExpressionKind::variable, .name = std::move(name)};
}

std::int64_t get_signed_value(const Expression& literal) {
    const std::uint32_t unused_bit_count = 64 - get_bit_count(literal.type.base);
    return static_cast<std::int64_t>(literal.bits << unused_bit_count) >> unused_bit_count;
}

double get_floating_point_value(const Expression& literal) {
    return literal.type.base == BaseType::float64 ? std::bit_cast<double>(literal.bits)
                                                  : std::bit_cast<float>(static_cast<std::uint32_t>(literal.bits));
}

const Struct* Module::find_struct(std::string_view name) const {
    return find_declaration(structs, name);
}

const Global* Module::find_global(std::string_view name) const {
    return find_declaration(globals, name);
}

const Function* Module::find_function(std::string_view name) const {
    return find_declaration(functions, name);
}

const Struct& Module::get_struct(std::string_view name) const {
    return get_declaration(structs, name, "struct");
}

const Global& Module::get_global(std::string_view name) const {
    return get_declaration(globals, name, "global");
}

const Function& Module::get_function(std::string_view name) const {
    return get_declaration(functions, name, "function");
}

Struct& Module::get_struct(std::string_view name) {
    return get_declaration(structs, name, "struct");
}

Global& Module::get_global(std::string_view name) {
    return get_declaration(globals, name, "global");
}

Function& Module::get_function(std::string_view name) {
    return get_declaration(functions, name, "function");
}

}  // namespace rayfuzz::shaders
