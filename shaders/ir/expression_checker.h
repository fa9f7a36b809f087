// The type rules of expressions.
#pragma once

#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {

class ExpressionChecker {
public:
    explicit ExpressionChecker(const Module& module) : module_(module) {}

    /// Sets and returns the type of `expression`. Only an initializer may construct a struct or an array.
    const Type& check(Expression& expression, bool is_initializer = false);
    /// Checks `expression`, and requires the type `expected`.
    void check_as(Expression& expression, const Type& expected, bool is_initializer = false);
    /// `expression` has been checked.
    void require_writable(const Expression& expression) const;
    /// Returns true if `type` is or contains an opaque type.
    bool has_opaque_part(const Type& type) const;

    std::vector<Variable> variables;  ///< The parameters and local variables in scope, innermost last.

private:
    Type get_variable_type(const Expression& variable) const;
    Type get_member_type(const Expression& member) const;
    void check_construct(const Expression& construct, bool is_initializer) const;
    Type check_call(const Expression& call) const;
    void check_intrinsic_argument(const Expression& call, std::size_t index, const Variable& parameter) const;

    const Module& module_;
};

/// Returns the type of `left operation right`, or nothing if the operator does not apply to these types.
std::optional<Type> find_binary_type(std::string_view operation, const Type& left, const Type& right);

}  // namespace rayfuzz::shaders
