#include <algorithm>
#include <ranges>

#include "shaders/ir/visit.h"
#include "shaders/specialization/folding.h"
#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {
namespace {

bool is_assignment_to(const Statement& statement, const std::string& name) {
    return statement.kind == StatementKind::assign && find_root_variable(statement.expressions[0])->name == name;
}

template <class Node>
std::size_t count_uses(const Node& root, const std::string& name) {
    std::size_t count = 0;
    for_each_expression(root, [&](const Expression& expression) { count += expression.is_variable(name) ? 1 : 0; });
    return count;
}

class DeadCodeRemoval {
public:
    explicit DeadCodeRemoval(const EffectAnalysis& effects) : effects_(effects) {}

    /// `implied_jump` is the statement that has no effect at the end of `block`.
    void process_block(Block& block, std::optional<StatementKind> implied_jump) {
        if (!block.empty() && block.back().kind == implied_jump && block.back().expressions.empty()) block.pop_back();
        for (std::size_t i = block.size(); i-- > 0;) {
            Statement& statement = block[i];
            if (statement.kind == StatementKind::if_else) {
                for (Block& branch : statement.blocks)
                    process_block(branch, i + 1 == block.size() ? implied_jump : std::nullopt);
            } else if (statement.kind == StatementKind::loop) {
                process_block(statement.blocks[0], StatementKind::continue_loop);
            } else {
                for (Block& nested : statement.blocks) process_block(nested, std::nullopt);
            }
            const bool is_removed = statement.kind == StatementKind::declare
                                        ? process_declaration(std::span(block).subspan(i))
                                        : process_control_flow(statement);
            if (is_removed) block.erase(block.begin() + static_cast<std::ptrdiff_t>(i));
        }
    }

private:
    bool is_pure(const Statement& statement) const {
        return std::ranges::all_of(statement.expressions,
                                   [&](const Expression& root) { return effects_.is_pure(root); });
    }

    // These two return true if the statement can be removed.

    bool process_control_flow(Statement& statement) const {
        std::vector<Block>& blocks = statement.blocks;
        if (statement.kind == StatementKind::if_else && blocks[0].empty() && !blocks[1].empty()) {
            statement.expressions[0] = negate_condition(statement.expressions[0]);
            std::swap(blocks[0], blocks[1]);
        }
        if (statement.kind != StatementKind::loop)
            return !blocks.empty() && std::ranges::all_of(blocks, &Block::empty) && is_pure(statement);
        if (statement.expressions[0] == make_bool(true) && !blocks[0].empty()) {
            const Statement& first = blocks[0][0];
            if (first.kind == StatementKind::if_else &&
                first.blocks == std::vector<Block>{{{StatementKind::break_out}}, {}}) {
                statement.expressions[0] = negate_condition(first.expressions[0]);
                blocks[0].erase(blocks[0].begin());
            }
        }
        // Every loop terminates, so one that changes only its own counter has no effect.
        return blocks[0].empty() && !blocks[1].empty() && !blocks[2].empty() && is_pure(statement) &&
               is_pure(blocks[1][0]) && is_pure(blocks[2][0]) &&
               is_assignment_to(blocks[2][0], blocks[1][0].variable.name);
    }

    /// `scope` is the declaration and the statements after it.
    bool process_declaration(std::span<Statement> scope) const {
        Statement& declaration = scope[0];
        const std::span<Statement> rest = scope.subspan(1);
        const std::string name = declaration.variable.name;
        remove_unread_assignments(rest, name);
        const auto first_use =
            std::ranges::find_if(rest, [&](const Statement& statement) { return uses_variable(statement, name); });
        if (first_use == rest.end()) {
            if (is_pure(declaration)) return true;
            if (declaration.expressions[0].kind == ExpressionKind::call)
                declaration = {StatementKind::call, declaration.expressions};
            return false;
        }
        if (is_assignment_to(*first_use, name) && first_use->expressions[0].is_variable(name) &&
            first_use->operation.empty() && count_uses(*first_use, name) == 1 && is_pure(declaration)) {
            *first_use = {StatementKind::declare, {first_use->expressions[1]}, {}, declaration.variable};
            return true;
        }
        return count_uses(rest, name) == 1 && move_value_to_use(declaration, {rest.begin(), first_use}, *first_use);
    }

    /// Empties the assignments to `name` that follow its last read.
    void remove_unread_assignments(std::span<Statement> scope, const std::string& name) const {
        const auto is_removable = [&](const Statement& statement) {
            return is_assignment_to(statement, name) && is_pure(statement);
        };
        for (Statement& candidate : std::views::reverse(scope)) {
            std::size_t read_count = count_uses(candidate, name);
            if (read_count == 0) continue;
            const std::span<Statement> subtree(&candidate, 1);
            for_each_statement(
                subtree, [&](const Statement& part) { read_count -= is_removable(part) ? count_uses(part, name) : 0; });
            if (read_count > 0) return;
            for_each_statement(subtree, [&](Statement& part) {
                if (is_removable(part)) part = {.kind = StatementKind::block, .blocks = {{}}};
            });
        }
    }

    /// Returns true if `node` can run a shader or change the state of a query. Writing the log does neither.
    template <class Node>
    bool has_ray_tracing_call(const Node& node) const {
        return has_expression(node, [&](const Expression& call) {
            return effects_.get_node_effect(call) >= Effect::writes && call.name != "atomic_add" &&
                   call.name != "memory_barrier";
        });
    }

    /// Built-ins are not moved across ray tracing calls either, since a failure may depend on where they are read.
    bool can_move_value(const Expression& value, std::span<Statement> between, const Statement& use) const {
        const NameSet written = get_written_variables(effects_.module, Block(between.begin(), between.end()));
        const bool reads_state = has_expression(value, [&](const Expression& part) {
            return part.kind == ExpressionKind::call || effects_.get_node_effect(part) != Effect::none;
        });
        const bool has_unknown_reads = has_expression(value, [&](const Expression& part) {
            return part.kind == ExpressionKind::call && find_intrinsic(part.name) == nullptr &&
                   effects_.get_node_effect(part) != Effect::none;
        });
        const auto has_pure_operands = [&](const Expression& root) {
            return std::ranges::all_of(root.operands,
                                       [&](const Expression& operand) { return effects_.is_pure(operand); });
        };
        return std::ranges::none_of(
                   written,
                   [&](const std::string& name) {
                       return uses_variable(value, name) ||
                              (has_unknown_reads && name != "events" && effects_.module.find_global(name) != nullptr);
                   }) &&
               !(reads_state && has_ray_tracing_call(between)) &&
               std::ranges::all_of(use.expressions, has_pure_operands);
    }

    bool move_value_to_use(const Statement& declaration, std::span<Statement> between, Statement& use) const {
        const Variable& variable = declaration.variable;
        if (declaration.expressions.empty() || variable.qualifier == Qualifier::precise ||
            !(variable.type.is_scalar_or_vector() || variable.type.is_matrix()) ||
            (!use.blocks.empty() && use.kind != StatementKind::if_else) ||
            count_uses(use.expressions, variable.name) == 0 ||
            get_written_variables(effects_.module, {use}).contains(variable.name))
            return false;
        const Expression& value = declaration.expressions[0];
        if (effects_.is_pure(value)) {
            if (!can_move_value(value, between, use)) return false;
        } else {
            const Expression& root = use.expressions[0];
            const bool is_condition =
                (root.kind == ExpressionKind::unary ? root.operands[0] : root).is_variable(variable.name);
            if (!between.empty() || use.kind != StatementKind::if_else || !is_condition) return false;
        }
        for_each_expression(use, [&](Expression& expression) {
            if (expression.is_variable(variable.name)) expression = value;
        });
        return true;
    }

    const EffectAnalysis& effects_;
};

}  // namespace

void remove_dead_code(Function& function, const EffectAnalysis& effects) {
    DeadCodeRemoval(effects).process_block(function.body, StatementKind::return_value);
}

}  // namespace rayfuzz::shaders
