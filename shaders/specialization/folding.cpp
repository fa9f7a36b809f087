#include "shaders/specialization/folding.h"

#include <algorithm>

#include "shaders/specialization/evaluation.h"

namespace rayfuzz::shaders {
namespace {

bool is_integer_literal(const Expression& expression, std::uint64_t value) {
    return expression.kind == ExpressionKind::literal && !is_floating_point(expression.type.base) &&
           expression.bits == value;
}

std::optional<std::size_t> count_constant_results(const Expression& expression) {
    if (is_constant(expression)) return 1;
    if (expression.kind != ExpressionKind::select) return std::nullopt;
    const std::optional<std::size_t> first = count_constant_results(expression.operands[1]);
    const std::optional<std::size_t> second = count_constant_results(expression.operands[2]);
    return first && second ? std::optional(*first + *second) : std::nullopt;
}

/// Applies the identities of integers and bools in which one operand is a literal.
std::optional<Expression> apply_binary_identity(const Expression& expression, const EffectAnalysis& effects) {
    const std::string& name = expression.name;
    const auto is_one_of = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, name) > 0;
    };
    if (!expression.type.is_scalar()) return std::nullopt;
    for (const std::size_t side : {0U, 1U}) {
        const Expression& literal = expression.operands[side];
        const Expression& other = expression.operands[1 - side];
        const bool is_zero = is_integer_literal(literal, 0), is_one = is_integer_literal(literal, 1);
        if ((is_zero && (is_one_of({"+", "|", "^", "||"}) || (side == 1 && is_one_of({"-", "<<", ">>"})))) ||
            (is_one && (is_one_of({"*", "&&"}) || (side == 1 && name == "/"))))
            return other;
        const bool is_absorbing =
            (is_zero && (is_one_of({"*", "&", "&&"}) || (name == "min" && !is_signed_integer(literal.type.base)))) ||
            (is_one && name == "||");
        if (is_absorbing && (effects.is_pure(other) || (side == 0 && is_one_of({"&&", "||"})))) return literal;
    }
    return std::nullopt;
}

std::optional<Expression> simplify_select(const Expression& select, const EffectAnalysis& effects) {
    const Expression &condition = select.operands[0], &first = select.operands[1], &second = select.operands[2];
    if (condition.kind == ExpressionKind::literal) return condition.bits != 0 ? first : second;
    if (first == second && effects.is_pure(condition)) return first;
    if (select.type != Type{BaseType::boolean} || first.kind != ExpressionKind::literal) return std::nullopt;
    Expression logical{ExpressionKind::binary,
                       first.bits != 0 ? "||" : "&&",
                       {first.bits != 0 ? condition : negate_condition(condition), second},
                       select.type};
    fold_node(logical, effects);
    return logical;
}

/// Turns `f(c ? a : b)` into `c ? f(a) : f(b)` if both results are constant.
std::optional<Expression> distribute_over_choice(const Expression& expression, const EffectAnalysis& effects) {
    const std::vector<Expression>& operands = expression.operands;
    const auto choice = std::ranges::find_if_not(operands, is_constant);
    if (choice == operands.end() || !is_constant_choice(*choice) ||
        !std::all_of(choice + 1, operands.end(), is_constant))
        return std::nullopt;
    Expression select{ExpressionKind::select, "", {choice->operands[0]}, expression.type};
    for (const std::size_t side : {1U, 2U}) {
        Expression result = expression;
        result.operands[static_cast<std::size_t>(choice - operands.begin())] = choice->operands[side];
        std::optional<Expression> value = evaluate_operation(result);
        if (!value) value = distribute_over_choice(result, effects);
        if (!value) return std::nullopt;
        select.operands.push_back(std::move(*value));
    }
    return simplify_select(select, effects).value_or(select);
}

std::optional<Expression> simplify_node(const Expression& expression, const EffectAnalysis& effects) {
    const std::vector<Expression>& operands = expression.operands;
    if (expression.kind == ExpressionKind::variable) {
        const Global* global = effects.module.find_global(expression.name);
        if (global == nullptr || global->storage != Storage::constant || !is_constant(*global->initializer))
            return std::nullopt;
        Expression value = *global->initializer;
        // The name of a stage stays as a comment.
        if (global->name.starts_with("STAGE_")) value.name = global->name;
        return value;
    }
    if (expression.kind == ExpressionKind::select) return simplify_select(expression, effects);
    if (operands.empty() || is_constant(expression)) return std::nullopt;
    if (expression.kind == ExpressionKind::call && find_intrinsic(expression.name) == nullptr) return std::nullopt;
    if (expression.kind == ExpressionKind::binary || expression.is_call_of("min")) {
        if (std::optional<Expression> simplified = apply_binary_identity(expression, effects)) return simplified;
    }
    if (std::optional<Expression> value = evaluate_operation(expression)) return value;
    if (expression.kind == ExpressionKind::unary && expression.name == "!") return negate_condition(operands[0]);
    return distribute_over_choice(expression, effects);
}

}  // namespace

void fold_node(Expression& expression, const EffectAnalysis& effects) {
    if (std::optional<Expression> simplified = simplify_node(expression, effects)) expression = std::move(*simplified);
}

bool is_constant_choice(const Expression& expression) {
    constexpr std::size_t max_result_count = 8;
    return expression.kind == ExpressionKind::select &&
           count_constant_results(expression).value_or(max_result_count + 1) <= max_result_count;
}

Expression negate_condition(Expression condition) {
    if (condition.kind == ExpressionKind::literal) return make_bool(condition.bits == 0);
    if (condition.kind == ExpressionKind::unary) return condition.operands[0];
    // A comparison with a NaN has no opposite.
    if (condition.kind == ExpressionKind::binary && !is_floating_point(condition.operands[0].type.base)) {
        for (const auto& [first, second] : {std::pair{"==", "!="}, {"<", ">="}, {">", "<="}}) {
            if (condition.name != first && condition.name != second) continue;
            condition.name = condition.name == first ? second : first;
            return condition;
        }
    }
    return {ExpressionKind::unary, "!", {std::move(condition)}, {BaseType::boolean}};
}

}  // namespace rayfuzz::shaders
