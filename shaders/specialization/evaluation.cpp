#include "shaders/specialization/evaluation.h"

#include <algorithm>
#include <cmath>

namespace rayfuzz::shaders {
namespace {

template <class Number>
std::optional<Expression> compare_numbers(std::string_view operation, Number left, Number right) {
    if (operation == "==") return make_bool(left == right);
    if (operation == "!=") return make_bool(left != right);
    if (operation == "<") return make_bool(left < right);
    if (operation == "<=") return make_bool(left <= right);
    if (operation == ">") return make_bool(left > right);
    if (operation == ">=") return make_bool(left >= right);
    return std::nullopt;
}

/// A device may flush denormals, and need not keep NaNs.
bool is_portable_float(float value) {
    return std::fpclassify(value) != FP_SUBNORMAL && !std::isnan(value);
}

std::optional<Expression> evaluate_float_binary(std::string_view operation, float left, float right) {
    if (!is_portable_float(left) || !is_portable_float(right)) return std::nullopt;
    const auto make_result = [](float value) {
        return is_portable_float(value) ? std::optional(make_float(value)) : std::nullopt;
    };
    if (operation == "+") return make_result(left + right);
    if (operation == "-") return make_result(left - right);
    if (operation == "*") return make_result(left * right);
    return compare_numbers(operation, left, right);
}

float get_float_value(const Expression& literal) {
    return static_cast<float>(get_floating_point_value(literal));
}

/// `operation` is a binary operator, "min" or "max".
std::optional<Expression> evaluate_binary(std::string_view operation, const Expression& left, const Expression& right) {
    const BaseType base = left.type.base;
    if (base == BaseType::float32)
        return evaluate_float_binary(operation, get_float_value(left), get_float_value(right));
    if (is_floating_point(base) || is_signed_integer(base)) return std::nullopt;
    const std::uint64_t a = left.bits, b = right.bits;
    if (operation == "+") return make_literal(base, a + b);
    if (operation == "-") return make_literal(base, a - b);
    if (operation == "*") return make_literal(base, a * b);
    if (operation == "/" && b != 0) return make_literal(base, a / b);
    if (operation == "%" && b != 0) return make_literal(base, a % b);
    if (operation == "&" || operation == "&&") return make_literal(base, a & b);
    if (operation == "|" || operation == "||") return make_literal(base, a | b);
    if (operation == "^") return make_literal(base, a ^ b);
    if (operation == "<<" && b < get_bit_count(base)) return make_literal(base, a << b);
    if (operation == ">>" && b < get_bit_count(base)) return make_literal(base, a >> b);
    if (operation == "min") return make_literal(base, std::min(a, b));
    if (operation == "max") return make_literal(base, std::max(a, b));
    return compare_numbers(operation, a, b);
}

std::optional<Expression> evaluate_unary(std::string_view operation, const Expression& operand) {
    const BaseType base = operand.type.base;
    if (operation == "!") return make_bool(operand.bits == 0);
    if (operation == "~") return make_literal(base, ~operand.bits);
    if (operation == "as_uint") return make_literal(BaseType::uint32, operand.bits);
    if (operation == "as_float") return make_literal(BaseType::float32, operand.bits);
    if (operation != "-") return std::nullopt;
    if (is_integer(base)) return make_literal(base, 0 - operand.bits);
    return base == BaseType::float32 ? std::optional(make_float(-get_float_value(operand))) : std::nullopt;
}

std::optional<Expression> convert_literal(const Expression& literal, BaseType base) {
    constexpr std::uint64_t max_exact_float_integer = 1 << 24;
    const BaseType source = literal.type.base;
    if (source == base) return literal;
    if (is_floating_point(source) || is_signed_integer(source)) return std::nullopt;
    if (base == BaseType::boolean) return make_bool(literal.bits != 0);
    if (is_integer(base)) return make_literal(base, literal.bits);
    if (base != BaseType::float32 || literal.bits > max_exact_float_integer) return std::nullopt;
    return make_float(static_cast<float>(literal.bits));
}

/// A scalar stands for every component.
const Expression& get_component(const Expression& constant, std::size_t index) {
    return constant.operands.empty() ? constant : constant.operands[std::min(index, constant.operands.size() - 1)];
}

std::optional<Expression> evaluate_component(const Expression& expression, std::size_t index) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
        case ExpressionKind::member:
            return get_component(operands[0], std::string_view("xyzw").find(expression.name[index]));
        case ExpressionKind::index: return get_component(operands[0], operands[1].bits);
        case ExpressionKind::construct:
            if (operands.size() == 1) return convert_literal(get_component(operands[0], index), expression.type.base);
            return operands.size() == expression.type.component_count ? std::optional(operands[index]) : std::nullopt;
        case ExpressionKind::select: return get_component(operands[operands[0].bits != 0 ? 1 : 2], index);
        default: break;
    }
    if (operands.size() == 1) return evaluate_unary(expression.name, get_component(operands[0], index));
    if (operands.size() != 2) return std::nullopt;
    return evaluate_binary(expression.name, get_component(operands[0], index), get_component(operands[1], index));
}

}  // namespace

bool is_constant(const Expression& expression) {
    return expression.kind == ExpressionKind::literal ||
           (expression.kind == ExpressionKind::construct && expression.type.is_vector() &&
            std::ranges::all_of(expression.operands, [&](const Expression& operand) {
                return operand.kind == ExpressionKind::literal && operand.type.base == expression.type.base;
            }));
}

std::optional<Expression> evaluate_operation(const Expression& expression) {
    if (!expression.type.is_scalar_or_vector() || expression.operands.empty() ||
        !std::ranges::all_of(expression.operands, is_constant))
        return std::nullopt;
    Expression vector{.kind = ExpressionKind::construct, .type = expression.type};
    for (std::size_t i = 0; i < expression.type.component_count; ++i) {
        std::optional<Expression> component = evaluate_component(expression, i);
        if (!component || expression.type.is_scalar()) return component;
        vector.operands.push_back(std::move(*component));
    }
    return vector;
}

Expression make_zero(const Type& type) {
    const Expression zero = make_literal(type.base, 0);
    return type.is_scalar() ? zero : Expression{ExpressionKind::construct, "", {zero}, type};
}

}  // namespace rayfuzz::shaders
