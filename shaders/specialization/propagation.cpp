#include <algorithm>

#include "shaders/ir/visit.h"
#include "shaders/specialization/evaluation.h"
#include "shaders/specialization/folding.h"
#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {
namespace {

class ValuePropagation {
public:
    explicit ValuePropagation(const EffectAnalysis& effects) : effects_(effects) {}

    /// Takes a copy of the pass, so that what is learned in `block` stays in it.
    static void process_scope(ValuePropagation pass, Block& block) {
        Block output;
        pass.append_statements(block, output);
        block = std::move(output);
    }

private:
    /// `expression`, which is a local variable or a condition, equals `value` until a variable in either is written.
    struct Fact {
        Expression expression, value;

        friend bool operator==(const Fact&, const Fact&) = default;
    };

    void forget_variable(const std::string& name) {
        std::erase_if(facts_, [&](const Fact& fact) {
            return uses_variable(fact.expression, name) || uses_variable(fact.value, name);
        });
    }

    void forget_written_variables(const Block& block) {
        for (const std::string& name : get_written_variables(effects_.module, block)) forget_variable(name);
    }

    void assume_condition(const Expression& condition, bool value) {
        if (effects_.get_effect(condition) != Effect::none) return;
        facts_.push_back({condition, make_bool(value)});
        facts_.push_back({negate_condition(condition), make_bool(!value)});
    }

    void record_value(const std::string& name, const Expression& value) {
        const bool is_cheap = is_constant(value) || is_constant_choice(value) || value.kind == ExpressionKind::variable;
        if (!is_cheap || effects_.get_effect(value) != Effect::none || uses_variable(value, name) ||
            effects_.module.find_global(name) != nullptr)
            return;
        Expression variable = make_variable(name);
        variable.type = value.type;
        facts_.push_back({std::move(variable), value});
    }

    /// Simplifies only the indices of an expression that is written to.
    void simplify_target(Expression& target) {
        if (target.kind == ExpressionKind::index) simplify(target.operands[1]);
        if (target.kind == ExpressionKind::index || target.kind == ExpressionKind::member)
            simplify_target(target.operands[0]);
    }

    void simplify(Expression& expression) {
        for (std::size_t i = 0; i < expression.operands.size(); ++i) {
            Expression& operand = expression.operands[i];
            const bool is_output =
                expression.kind == ExpressionKind::call && is_output_argument(effects_.module, expression, i);
            if (is_output && find_root_variable(operand) != nullptr) {
                simplify_target(operand);
                forget_variable(find_root_variable(operand)->name);
            } else {
                simplify(operand);
            }
        }
        fold_node(expression, effects_);
        const auto fact = std::ranges::find(facts_, expression, &Fact::expression);
        if (fact != facts_.end()) expression = fact->value;
    }

    void append_assignment(Statement& statement, Block& output) {
        Expression &target = statement.expressions[0], &value = statement.expressions[1];
        simplify(value);
        simplify_target(target);
        const bool replaces_variable = target.kind == ExpressionKind::variable && statement.operation.empty();
        if (replaces_variable && std::ranges::count(facts_, Fact{target, value}) > 0) return;
        forget_variable(find_root_variable(target)->name);
        if (replaces_variable) record_value(target.name, value);
        output.push_back(std::move(statement));
    }

    void append_branch(Statement& statement, Block& output) {
        Expression& condition = statement.expressions[0];
        simplify(condition);
        if (condition.kind == ExpressionKind::literal)
            return append_statements(statement.blocks[condition.bits != 0 ? 0 : 1], output);
        for (const std::size_t side : {0U, 1U}) {
            ValuePropagation branch = *this;
            branch.assume_condition(condition, side == 0);
            process_scope(branch, statement.blocks[side]);
        }
        if (ends_with_jump(statement.blocks[0])) assume_condition(condition, false);
        for (const Block& block : statement.blocks) forget_written_variables(block);
        output.push_back(std::move(statement));
    }

    /// A loop or a switch can reach a statement from several others, so only unwritten variables keep their values.
    void append_loop_or_switch(Statement& statement, Block& output) {
        if (statement.kind == StatementKind::loop) {
            Block initializer;
            append_statements(statement.blocks[1], initializer);
            Expression first_condition = statement.expressions[0];
            ValuePropagation(*this).simplify(first_condition);
            const bool is_skipped = first_condition == make_bool(false);
            const bool keeps_initializer = !is_skipped && !statement.blocks[2].empty();
            statement.blocks[1].clear();
            std::ranges::move(initializer, std::back_inserter(keeps_initializer ? statement.blocks[1] : output));
            if (is_skipped) return;
        }
        forget_written_variables({statement});
        simplify(statement.expressions[0]);
        for (Block& block : statement.blocks) process_scope(*this, block);
        output.push_back(std::move(statement));
    }

    void append_statements(Block& block, Block& output) {
        for (Statement& statement : block) {
            if (ends_with_jump(output)) return;
            if (statement.kind == StatementKind::block) {
                append_statements(statement.blocks[0], output);
            } else if (statement.kind == StatementKind::if_else) {
                append_branch(statement, output);
            } else if (!statement.blocks.empty()) {
                append_loop_or_switch(statement, output);
            } else if (statement.kind == StatementKind::assign) {
                append_assignment(statement, output);
            } else {
                for (Expression& expression : statement.expressions) {
                    simplify(expression);
                    if (statement.kind == StatementKind::declare) record_value(statement.variable.name, expression);
                }
                if (statement.kind != StatementKind::call || !effects_.is_pure(statement.expressions[0]))
                    output.push_back(std::move(statement));
            }
        }
    }

    const EffectAnalysis& effects_;
    std::vector<Fact> facts_;
};

}  // namespace

bool ends_with_jump(const Block& statements) {
    using enum StatementKind;
    if (statements.empty()) return false;
    const Statement& last = statements.back();
    if (last.kind == if_else) return ends_with_jump(last.blocks[0]) && ends_with_jump(last.blocks[1]);
    const Intrinsic* intrinsic = last.kind == call ? find_intrinsic(last.expressions[0].name) : nullptr;
    return last.kind == return_value || last.kind == break_out || last.kind == continue_loop ||
           (intrinsic != nullptr && intrinsic->effect == Effect::exits);
}

void propagate_values(Function& function, const EffectAnalysis& effects) {
    ValuePropagation::process_scope(ValuePropagation(effects), function.body);
}

}  // namespace rayfuzz::shaders
