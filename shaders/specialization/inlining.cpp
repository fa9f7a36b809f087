// Inlining and unrolling, which both replace jumps by branches.
#include <algorithm>

#include "shaders/ir/visit.h"
#include "shaders/specialization/folding.h"
#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {
namespace {

using Substitutions = std::map<std::string, Expression>;

template <class Node>
void substitute_variables(Node& root, const Substitutions& values) {
    for_each_expression(root, [&](Expression& expression) {
        if (expression.kind == ExpressionKind::variable && values.contains(expression.name))
            expression = values.at(expression.name);
    });
}

/// Rewrites `block` so that each jump of the kind `jump` is the last statement of its path, and removes those jumps. A
/// returned value is assigned to `result`. Returns false if that would duplicate code or another jump leaves `block`.
bool remove_jumps(Block& block, StatementKind jump, const Expression& result = {}) {
    const auto first =
        std::ranges::find_if(block, [](const Statement& statement) { return has_escaping_jump({statement}); });
    if (first == block.end()) return true;
    Statement statement = std::move(*first);
    const Block rest(first + 1, block.end());
    block.erase(first, block.end());
    if (statement.kind == jump) {
        for (const Expression& value : statement.expressions) block.push_back({StatementKind::assign, {result, value}});
        return true;
    }
    if (statement.kind != StatementKind::if_else) return false;
    if (!rest.empty() && std::ranges::none_of(statement.blocks, ends_with_jump)) return false;
    for (Block& branch : statement.blocks) {
        if (!ends_with_jump(branch)) branch.insert(branch.end(), rest.begin(), rest.end());
        if (!remove_jumps(branch, jump, result)) return false;
    }
    block.push_back(std::move(statement));
    return true;
}

/// Returns the statements that replace `statement`, whose last expression is a call of `callee`.
std::optional<Block> expand_call(Statement statement, const Function& callee, NameSet& used_names,
                                 const EffectAnalysis& effects) {
    const Expression call = statement.expressions.back();
    // Declaring the result and the parameters in the body gives them distinct names.
    const std::string result_name = statement.kind == StatementKind::declare ? statement.variable.name : "result";
    Block body{{.kind = StatementKind::declare, .variable = {callee.return_type, result_name}}};
    for (const Variable& parameter : callee.parameters)
        body.push_back({.kind = StatementKind::declare, .variable = {parameter.type, parameter.name}});
    body.push_back({.kind = StatementKind::block, .blocks = {callee.body}});
    make_local_names_unique(body, used_names);
    Block statements = std::move(body.back().blocks[0]);
    const Expression result = make_variable(body[0].variable.name);
    if (!remove_jumps(statements, StatementKind::return_value, result)) return std::nullopt;

    const bool has_result = callee.return_type != Type();
    Block expansion(body.begin(), body.begin() + (has_result ? 1 : 0));
    const NameSet written = get_written_variables(effects.module, statements);
    Substitutions references;
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
        const Expression& argument = call.operands[i];
        const Variable& parameter = body[i + 1].variable;
        const bool is_variable = argument.kind == ExpressionKind::variable;
        if (callee.parameters[i].is_output() && !is_variable) return std::nullopt;
        if (callee.parameters[i].is_output() ||
            (is_variable && effects.is_pure(call) && !written.contains(parameter.name)))
            references.emplace(parameter.name, argument);
        else
            expansion.push_back({StatementKind::declare, {argument}, {}, parameter});
    }
    substitute_variables(statements, references);
    std::ranges::move(statements, std::back_inserter(expansion));
    statement.expressions.back() = result;
    if (statement.kind != StatementKind::call) expansion.push_back(std::move(statement));
    return expansion;
}

/// Returns the iterations of `loop` from the one in which its counter is `index`, as nested branches.
std::optional<Block> expand_iterations(const Statement& loop, std::uint32_t index, const EffectAnalysis& effects) {
    constexpr std::uint32_t max_iteration_count = 4;
    Statement branch{StatementKind::if_else, loop.expressions, {loop.blocks[0], {}}};
    substitute_variables(branch, {{loop.blocks[1][0].variable.name, make_uint(index)}});
    for_each_expression(branch.expressions[0], [&](Expression& node) { fold_node(node, effects); });
    if (branch.expressions[0] == make_bool(false)) return Block();
    const std::optional<Block> later =
        index < max_iteration_count ? expand_iterations(loop, index + 1, effects) : std::nullopt;
    if (!later || !remove_jumps(branch.blocks[0], StatementKind::continue_loop)) return std::nullopt;
    branch.blocks[0] = {{.kind = StatementKind::block, .blocks = {branch.blocks[0]}}};
    branch.blocks[0].insert(branch.blocks[0].end(), later->begin(), later->end());
    return Block{branch};
}

bool counts_up_from_zero(const Statement& loop, const Module& module) {
    if (loop.kind != StatementKind::loop || loop.blocks[1].empty() || loop.blocks[2].empty()) return false;
    const Statement &initializer = loop.blocks[1][0], &step = loop.blocks[2][0];
    const std::string& counter = initializer.variable.name;
    return initializer.expressions == std::vector{make_uint(0)} && step.operation == "+" &&
           step.expressions[0].is_variable(counter) && step.expressions[1] == make_uint(1) &&
           !get_written_variables(module, loop.blocks[0]).contains(counter);
}

}  // namespace

void inline_expressions(Function& function, const NameSet& callees, const EffectAnalysis& effects) {
    for_each_expression(function.body, [&](Expression& call) {
        if (call.kind != ExpressionKind::call || !callees.contains(call.name)) return;
        const Function& callee = effects.module.get_function(call.name);
        if (callee.body.size() != 1 || callee.body[0].kind != StatementKind::return_value ||
            callee.body[0].expressions.empty() || std::ranges::any_of(callee.parameters, &Variable::is_output))
            return;
        Substitutions arguments;
        for (std::size_t i = 0; i < call.operands.size(); ++i) {
            if (effects.get_effect(call.operands[i]) != Effect::none && !effects.is_pure(call)) return;
            arguments.emplace(callee.parameters[i].name, call.operands[i]);
        }
        call = callee.body[0].expressions[0];
        substitute_variables(call, arguments);
    });
}

void inline_statements(Function& function, const NameSet& callees, const EffectAnalysis& effects) {
    NameSet used_names = get_used_names(effects.module, function);
    rewrite_statements(function.body, [&](const Statement& statement) -> std::optional<Block> {
        if (!statement.blocks.empty() || statement.expressions.empty()) return std::nullopt;
        const Expression& call = statement.expressions.back();
        if (call.kind != ExpressionKind::call || !callees.contains(call.name)) return std::nullopt;
        return expand_call(statement, effects.module.get_function(call.name), used_names, effects);
    });
}

void unroll_loops(Function& function, std::string_view label, const EffectAnalysis& effects) {
    NameSet used_names = get_used_names(effects.module, function);
    rewrite_statements(function.body, [&](const Statement& loop) -> std::optional<Block> {
        if (loop.label != label || !counts_up_from_zero(loop, effects.module)) return std::nullopt;
        std::optional<Block> iterations = expand_iterations(loop, 0, effects);
        if (iterations) make_local_names_unique(*iterations, used_names);
        return iterations;
    });
}

}  // namespace rayfuzz::shaders
