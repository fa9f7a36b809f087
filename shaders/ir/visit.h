// Traversal and editing of the IR.
#pragma once

#include <functional>
#include <set>

#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {

/// Calls `visit` for each subexpression of `root`, operands first. `root` is an Expression, a Statement or a Block,
/// and may be const.
template <class Node, class Visit>
void for_each_expression(Node& root, const Visit& visit) {
    if constexpr (std::is_same_v<std::remove_const_t<Node>, Expression>) {
        for (auto& operand : root.operands) for_each_expression(operand, visit);
        visit(root);
    } else if constexpr (std::is_same_v<std::remove_const_t<Node>, Statement>) {
        for (auto& expression : root.expressions) for_each_expression(expression, visit);
        for (auto& block : root.blocks) for_each_expression(block, visit);
    } else {
        for (auto& statement : root) for_each_expression(statement, visit);
    }
}

/// Returns true if a subexpression of `root` satisfies `predicate`.
template <class Node, class Predicate>
bool has_expression(const Node& root, const Predicate& predicate) {
    bool is_found = false;
    for_each_expression(root, [&](const Expression& expression) { is_found = is_found || predicate(expression); });
    return is_found;
}

template <class Node>
bool uses_variable(const Node& root, std::string_view name) {
    return has_expression(root, [&](const Expression& expression) { return expression.is_variable(name); });
}

/// Calls `visit` for each statement of `block` and of its nested blocks, inner statements first.
template <class BlockType, class Visit>
void for_each_statement(BlockType& block, const Visit& visit) {
    for (auto& statement : block) {
        for (auto& nested : statement.blocks) for_each_statement(nested, visit);
        visit(statement);
    }
}

/// Replaces each statement for which `rewrite` returns a block by the statements of that block. It visits inner
/// statements first, and neither the replacements nor the initializer and step of a loop.
void rewrite_statements(Block& block, const std::function<std::optional<Block>(const Statement&)>& rewrite);

/// The position of a statement. A change to `block`, to a block around it or to `Module::functions` invalidates it.
struct Site {
    Function* function = nullptr;
    Block* block = nullptr;
    std::size_t index = 0;
    std::vector<Variable> variables;        ///< The parameters and local variables in scope before the statement.
    std::vector<StatementKind> enclosures;  ///< The kinds of the enclosing statements, outermost first.

    Statement& get_statement() const { return (*block)[index]; }
    void insert_before(Block statements) const;
    void insert_after(Block statements) const;
    void replace(Block statements) const;
};

/// Returns the statements outside accessors that satisfy `predicate`, in source order. Editing the sites in reverse
/// order keeps the remaining ones valid.
std::vector<Site> find_sites(Module& module, const std::function<bool(const Statement&)>& predicate);
std::vector<Site> find_labeled_sites(Module& module, std::string_view label);
/// Returns the statements whose own expressions call the function or intrinsic `callee`.
std::vector<Site> find_call_sites(Module& module, std::string_view callee);

/// Returns the variable at the root of a chain of members and indices, or null if the root is not a variable.
const Expression* find_root_variable(const Expression& expression);
/// Returns true if `call` may change its argument `index`.
bool is_output_argument(const Module& module, const Expression& call, std::size_t index);
/// Returns the variables that `block` assigns or passes as outputs, without those that only its callees change.
std::set<std::string> get_written_variables(const Module& module, const Block& block);
/// Returns true if a `break`, `continue` or `return` in `block` leaves it.
bool has_escaping_jump(const Block& block);
/// Renames the declarations and uses of the variable `from` in `block`.
void rename_variable(Block& block, std::string_view from, const std::string& to);
/// Returns `stem`, with a number appended if the module has a declaration of that name in any scope.
std::string make_unique_name(const Module& module, std::string_view stem);

/// The declarations that some functions use directly or indirectly, each after those that it uses.
struct Usage {
    std::vector<const Struct*> structs;
    std::vector<const Global*> globals;
    std::vector<const Function*> functions;  ///< Includes the root functions.
    std::set<std::string, std::less<>> intrinsics;
    std::set<BaseType> base_types;
};
Usage get_usage(const Module& module, const std::vector<const Function*>& roots);
/// Returns the maximum over the intrinsics of `usage`.
Effect get_strongest_effect(const Usage& usage);

std::vector<const Function*> get_entry_points(const Module& module);
/// Returns the stages of the entry points that can reach the function `name`.
ShaderStages get_calling_stages(const Module& module, std::string_view name);

}  // namespace rayfuzz::shaders
