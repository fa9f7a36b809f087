// Prints the IR as C-like source. The class itself prints the IR's text form, and each emitter overrides what its
// language spells differently.
#pragma once

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

class Printer {
public:
    virtual ~Printer() = default;

    std::string format_expression(const Expression& expression) const;
    /// Adds parentheses unless `expression` can be the operand of any operator.
    std::string format_primary(const Expression& expression) const;
    /// Returns one or more lines, indented by `depth` levels.
    std::string format_block(const Block& block, std::size_t depth = 0) const;
    std::string format_function(const Function& function) const;
    std::string format_struct(const Struct& structure) const;

protected:
    /// `type` is not an array.
    virtual std::string format_type_name(const Type& type) const;
    virtual std::string format_literal(const Expression& literal) const;
    virtual std::string format_construct(const Expression& construct) const;
    virtual std::string format_element(const Expression& element) const;
    virtual std::string format_call(const Expression& call) const;
    /// Returns the declarator of a local variable, a parameter or a field, such as "inout uint words[2]".
    virtual std::string format_variable(const Variable& variable) const;
    /// Returns everything before the body.
    virtual std::string format_signature(const Function& function) const;
    /// Returns the text before a statement that has `label`.
    virtual std::string format_label(const std::string& label) const;
    /// Returns the text for a field of a spelling that is more than a number, such as "L2".
    virtual std::string format_spelling_field(std::string_view field, const Expression& call) const;

    /// Returns the operands of `expression`, separated by commas.
    std::string format_operands(const Expression& expression) const;
    std::string format_parameters(const Function& function) const;
    /// Replaces each `{N}` in `spelling` by argument N of `call`, in parentheses where the context needs them.
    std::string expand_spelling(std::string_view spelling, const Expression& call) const;

private:
    std::string format_operand(const Expression& operand, int min_precedence) const;
    std::string format_simple_statement(const Statement& statement) const;
    std::string format_statement(const Statement& statement, std::size_t depth) const;
    std::string format_body(const Block& body, std::size_t depth, bool allows_single_line) const;
};

/// Returns the precedence of a binary operator, which is higher if it binds tighter, or 0 for any other token.
int get_precedence(std::string_view binary_operator);
/// Returns the value of a finite `literal` without a suffix.
std::string format_number(const Expression& literal);
/// Returns the array lengths of `type` as "[2][3]".
std::string format_dimensions(const Type& type);
/// Returns the text form of `module`, which `add_declarations` reads back.
std::string format_module(const Module& module);

}  // namespace rayfuzz::shaders
