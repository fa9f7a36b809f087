// Reads the text form of the IR. Every function throws IrError, with the line, for a syntax error.
#pragma once

#include <concepts>
#include <map>

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// The text that replaces a placeholder.
struct Snippet {
    // NOLINTBEGIN(*-explicit-constructor)
    Snippet(std::string source) : text(std::move(source)) {}
    Snippet(std::string_view source) : text(source) {}
    Snippet(const char* source) : text(source) {}
    /// Gives "true" or "false".
    Snippet(std::same_as<bool> auto value) : text(value ? "true" : "false") {}
    /// Gives digits without a suffix, so a `uint` is written `${count}u`.
    template <std::integral Integer>
        requires(!std::same_as<Integer, bool>)
    Snippet(Integer value) : text(std::to_string(value)) {}
    Snippet(const Type& type);
    Snippet(const Expression& expression);
    Snippet(const Statement& statement);
    Snippet(const Block& block);
    // NOLINTEND(*-explicit-constructor)

    std::string text;
};

using Placeholders = std::map<std::string, Snippet, std::less<>>;

/// Replaces each `$name` and `${name}`, and resolves the lines `#if name`, `#if !name`, `#else` and `#endif`, where the
/// placeholder `name` is a bool. The parse functions call it first.
std::string expand_placeholders(std::string_view text, const Placeholders& placeholders);

Type parse_type(std::string_view text);
Expression parse_expression(std::string_view text, const Placeholders& placeholders = {});
Block parse_block(std::string_view text, const Placeholders& placeholders = {});
/// Returns a function without a body. The names of the parameters are optional.
Function parse_signature(std::string_view text);
/// Appends the structs, globals and functions of `text` to `module`.
void add_declarations(Module& module, std::string_view text, const Placeholders& placeholders = {});

}  // namespace rayfuzz::shaders
