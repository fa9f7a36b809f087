// Rewrites the statements around a call into an equivalent form.
#include <utility>

#include <fmt/format.h>

#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

bool is_movable(const Statement& statement) {
    return !has_escaping_jump({statement});
}

std::vector<Site> find_outlinable_statements(RuleContext& context) {
    return find_reachable_sites(context, [&](const Statement& statement) {
        return context.call_graph.has_ray_tracing_call(statement) && is_movable(statement);
    });
}

void outline_statement(RuleContext& context, const Site& chosen_site) {
    Site site = chosen_site;
    if (site.get_statement().kind == StatementKind::declare) {
        site.variables.push_back(site.get_statement().variable);
        wrap_call(context, site, "$call");
        ++site.index;
    }
    Function helper{.name = context.make_name("helper"), .body = {site.get_statement()}};
    Expression call{.kind = ExpressionKind::call, .name = helper.name};
    for (const Variable& variable : site.variables) {
        if (!has_expression(helper.body, [&](const Expression& part) { return part.is_variable(variable.name); }))
            continue;
        helper.parameters.push_back({variable.type, variable.name, Qualifier::inout});
        call.operands.push_back(make_variable(variable.name));
    }
    site.get_statement() = {.kind = StatementKind::call, .expressions = {call}};
    context.declare(std::move(helper));
}

std::vector<Site> find_loops_with_calls(RuleContext& context) {
    return find_reachable_sites(context, [&](const Statement& statement) {
        return statement.kind == StatementKind::loop && context.call_graph.has_ray_tracing_call(statement);
    });
}

/// The first iteration becomes a loop of its own, in which `break` and `continue` keep their meaning.
void peel_loop(RuleContext& context, const Site& site) {
    Statement loop = site.get_statement();
    const Block initializer = std::exchange(loop.blocks[1], {});
    site.replace(context.parse(R"({
        $initializer
        bool is_first_$id = true;
        for (; is_first_$id && ($condition); is_first_$id = false) { $body }
        if (!is_first_$id) {
            $step
            $loop
        }
    })",
                               {{"initializer", initializer},
                                {"condition", loop.expressions[0]},
                                {"body", loop.blocks[0]},
                                {"step", loop.blocks[2]},
                                {"loop", loop}}));
}

/// A struct or an array can be constructed only in an initializer.
bool can_flatten(const Statement& statement) {
    const bool has_constructor = statement.kind == StatementKind::declare && !statement.expressions.empty() &&
                                 !statement.variable.type.is_scalar_or_vector() &&
                                 statement.expressions[0].kind == ExpressionKind::construct;
    return is_movable(statement) && !has_constructor;
}

/// Each statement near the site becomes one case of a switch in a loop. Their variables are declared before it.
void flatten_statements(RuleContext& context, const Site& site) {
    Block& block = *site.block;
    const std::size_t radius = 1 + context.parameters.size / 2;
    std::size_t first = site.index, end = site.index + 1;
    while (first > 0 && site.index - first < radius && can_flatten(block[first - 1])) --first;
    while (end < block.size() && end - site.index <= radius && can_flatten(block[end])) ++end;

    Block declarations;
    std::string cases;
    for (std::size_t index = first; index < end; ++index) {
        Block statements = {block[index]};
        if (block[index].kind == StatementKind::declare) {
            declarations.push_back({.kind = StatementKind::declare, .variable = block[index].variable});
            statements =
                block[index].expressions.empty() ? Block() : Block{wrap_call(context, block[index], "$call")[1]};
        }
        cases += fmt::format("case {}u: {} break;\n", index - first, Snippet(statements).text);
    }
    block.erase(block.begin() + static_cast<std::ptrdiff_t>(first), block.begin() + static_cast<std::ptrdiff_t>(end));
    Site{site.function, &block, first}.insert_before(
        context.parse(R"(
        $declarations
        for (uint step_$id = $zero; step_$id < ${count}u + $zero; ++step_$id) {
            switch (step_$id) { $cases default: break; }
        })",
                      {{"declarations", declarations}, {"count", end - first}, {"cases", cases}}));
}

}  // namespace

std::vector<Rule> get_restructuring_rules() {
    using enum TransformationType;
    return {make_site_rule(call_in_function, find_outlinable_statements, outline_statement),
            make_site_rule(peeled_loop, find_loops_with_calls, peel_loop),
            make_site_rule(flattened_control_flow, find_ray_tracing_calls, flatten_statements)};
}

}  // namespace rayfuzz::shaders
