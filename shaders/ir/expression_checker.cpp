#include "shaders/ir/expression_checker.h"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "shaders/ir/printer.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {
namespace {

[[noreturn]] void throw_expression_error(const Expression& expression, std::string_view message) {
    throw IrError(fmt::format("`{}` {}", Printer().format_expression(expression), message));
}

void require_type(const Expression& expression, const Type& expected) {
    if (expression.type == expected) return;
    throw_expression_error(
        expression, fmt::format("has the type {} instead of {}", format_type(expression.type), format_type(expected)));
}

bool is_numeric(const Type& type) {
    return type.is_scalar_or_vector() && type.base != BaseType::boolean;
}

bool is_unary_operand(std::string_view operation, const Type& type) {
    if (operation == "!") return type == Type{BaseType::boolean};
    return is_numeric(type) && (operation == "-" || is_integer(type.base));
}

Type get_indexed_type(const Expression& expression) {
    const Type& container = expression.operands[0].type;
    const Expression& index = expression.operands[1];
    if (!container.is_array() && !container.is_matrix() && !container.is_vector())
        throw_expression_error(expression, "indexes a value that has no elements");
    if (index.type != Type{BaseType::int32}) require_type(index, {BaseType::uint32});
    const std::uint32_t count = container.get_element_count();
    if (index.kind == ExpressionKind::literal && count != 0 && index.bits >= count)
        throw_expression_error(expression, "is out of range");
    return container.get_element_type();
}

}  // namespace

std::optional<Type> find_binary_type(std::string_view operation, const Type& left, const Type& right) {
    const Type boolean{BaseType::boolean};
    const auto select = [](bool is_valid, const Type& type) { return is_valid ? std::optional(type) : std::nullopt; };
    if (operation == "&&" || operation == "||") return select(left == boolean && right == boolean, boolean);
    if (operation == "==" || operation == "!=") return select(left.is_scalar() && left == right, boolean);
    if (!is_numeric(left) || !is_numeric(right) || get_precedence(operation) == 0) return std::nullopt;
    if (operation == "<<" || operation == ">>")
        return select(is_integer(left.base) && is_integer(right.base) && (right.is_scalar() || left == right), left);
    if (operation[0] == '<' || operation[0] == '>') return select(left.is_scalar() && left == right, boolean);
    if (left.base != right.base || (left != right && !left.is_scalar() && !right.is_scalar())) return std::nullopt;
    const bool is_arithmetic = operation.find_first_of("+-*/") == 0;
    // The languages disagree on the remainder of negative operands.
    return select(is_arithmetic || (is_integer(left.base) && !(operation == "%" && is_signed_integer(left.base))),
                  left.is_scalar() ? right : left);
}

const Type& ExpressionChecker::check(Expression& expression, bool is_initializer) {
    std::vector<Expression>& operands = expression.operands;
    for (Expression& operand : operands) check(operand, is_initializer && expression.kind == ExpressionKind::construct);
    switch (expression.kind) {
        case ExpressionKind::literal: break;
        case ExpressionKind::variable: expression.type = get_variable_type(expression); break;
        case ExpressionKind::member: expression.type = get_member_type(expression); break;
        case ExpressionKind::index: expression.type = get_indexed_type(expression); break;
        case ExpressionKind::construct: check_construct(expression, is_initializer); break;
        case ExpressionKind::call: expression.type = check_call(expression); break;
        case ExpressionKind::unary:
            if (!is_unary_operand(expression.name, operands[0].type))
                throw_expression_error(expression, "has an operand of the type " + format_type(operands[0].type));
            expression.type = operands[0].type;
            break;
        case ExpressionKind::binary:
            expression.type = find_binary_type(expression.name, operands[0].type, operands[1].type).value_or(Type());
            if (expression.type == Type()) {
                throw_expression_error(expression,
                                       fmt::format("has operands of the types {} and {}", format_type(operands[0].type),
                                                   format_type(operands[1].type)));
            }
            break;
        case ExpressionKind::select:
            require_type(operands[0], {BaseType::boolean});
            require_type(operands[2], operands[1].type);
            if (!operands[1].type.is_scalar_or_vector())
                throw_expression_error(expression, "is not a scalar or a vector");
            expression.type = operands[1].type;
            break;
    }
    return expression.type;
}

void ExpressionChecker::check_as(Expression& expression, const Type& expected, bool is_initializer) {
    check(expression, is_initializer);
    require_type(expression, expected);
    if (has_opaque_part(expected)) throw_expression_error(expression, "is opaque and cannot be copied");
}

void ExpressionChecker::require_writable(const Expression& expression) const {
    const Expression* root = find_root_variable(expression);
    const Global* global = root == nullptr ? nullptr : module_.find_global(root->name);
    if (root == nullptr || (global != nullptr && is_read_only(global->storage)))
        throw_expression_error(expression, "is not writable");
}

bool ExpressionChecker::has_opaque_part(const Type& type) const {
    if (type.base != BaseType::structure) return type.is_opaque();
    return std::ranges::any_of(module_.get_struct(type.struct_name).fields,
                               [&](const Variable& field) { return has_opaque_part(field.type); });
}

Type ExpressionChecker::get_variable_type(const Expression& variable) const {
    for (const Variable& local : std::views::reverse(variables)) {
        if (local.name == variable.name) return local.type;
    }
    const Global* global = module_.find_global(variable.name);
    if (global == nullptr) throw_expression_error(variable, "is not declared");
    return global->type;
}

Type ExpressionChecker::get_member_type(const Expression& member) const {
    const Type& container = member.operands[0].type;
    if (container.is_struct()) {
        for (const Variable& field : module_.get_struct(container.struct_name).fields) {
            if (field.name == member.name) return field.type;
        }
    }
    const std::string_view components = std::string_view("xyzw").substr(0, container.component_count);
    if (!container.is_vector() || member.name.size() > 4 ||
        member.name.find_first_not_of(components) != std::string::npos)
        throw_expression_error(member, "is not a member of " + format_type(container));
    return make_vector_type(container.base, member.name.size());
}

void ExpressionChecker::check_construct(const Expression& construct, bool is_initializer) const {
    const Type& type = construct.type;
    const std::vector<Expression>& operands = construct.operands;
    std::vector<Type> expected;
    if (type.is_scalar_or_vector()) {
        // One operand is converted or repeated. Several are concatenated.
        std::size_t component_count = 0;
        for (const Expression& operand : operands) {
            if (!operand.type.is_scalar_or_vector() || (operands.size() > 1 && operand.type.base != type.base))
                throw_expression_error(construct, "has an operand of the type " + format_type(operand.type));
            component_count += operand.type.component_count;
        }
        if (component_count == type.component_count || component_count == 1) return;
        throw_expression_error(construct, fmt::format("has {} components", component_count));
    }
    if (!type.is_matrix() && !is_initializer) throw_expression_error(construct, "is not an initializer");
    if (type.is_struct()) {
        for (const Variable& field : module_.get_struct(type.struct_name).fields) expected.push_back(field.type);
    } else {
        expected.assign(type.get_element_count(), type.get_element_type());
    }
    if (operands.size() != expected.size())
        throw_expression_error(construct, fmt::format("needs {} operands", expected.size()));
    for (std::size_t i = 0; i < operands.size(); ++i) require_type(operands[i], expected[i]);
}

void ExpressionChecker::check_intrinsic_argument(const Expression& call, std::size_t index,
                                                 const Variable& parameter) const {
    const Expression& argument = call.operands[index];
    const std::string& generic_name = parameter.type.struct_name;
    if (generic_name == "T") {
        if (!is_numeric(argument.type)) throw_expression_error(argument, "is not a numeric scalar or vector");
        return require_type(argument, call.operands[0].type);
    }
    if (generic_name.empty()) {
        Type expected = parameter.type;
        expected.query_flags = argument.type.query_flags;
        return require_type(argument, expected);
    }
    using enum Storage;
    const bool is_atomic = generic_name == "Atomic";
    const Expression& variable = is_atomic && argument.kind == ExpressionKind::index ? argument.operands[0] : argument;
    const Global* global = variable.kind == ExpressionKind::variable ? module_.find_global(variable.name) : nullptr;
    const auto has_storage = [&](Storage storage) { return global != nullptr && global->storage == storage; };
    if (is_atomic && variable.type.is_array() && (has_storage(coherent_buffer) || has_storage(shared)))
        return require_type(argument, {BaseType::uint32});
    if ((generic_name == "Payload" && (has_storage(payload) || has_storage(incoming_payload))) ||
        (generic_name == "CallableData" && (has_storage(callable_data) || has_storage(incoming_callable_data))) ||
        (generic_name == "HitAttributes" && has_storage(hit_attributes)) ||
        (generic_name == "ObjectAttributes" && has_storage(object_attributes)))
        return;
    throw_expression_error(argument, fmt::format("is not a valid {} argument of `{}`", generic_name, call.name));
}

Type ExpressionChecker::check_call(const Expression& call) const {
    const Intrinsic* intrinsic = find_intrinsic(call.name);
    const Function& callee = intrinsic != nullptr ? intrinsic->signature : module_.get_function(call.name);
    if (callee.stage) throw_expression_error(call, "calls an entry point");
    if (call.operands.size() != callee.parameters.size())
        throw_expression_error(call, fmt::format("needs {} arguments", callee.parameters.size()));
    for (std::size_t i = 0; i < call.operands.size(); ++i) {
        const Variable& parameter = callee.parameters[i];
        if (intrinsic != nullptr)
            check_intrinsic_argument(call, i, parameter);
        else
            require_type(call.operands[i], parameter.type);
        if (parameter.is_output()) require_writable(call.operands[i]);
    }
    return intrinsic != nullptr && callee.return_type.struct_name == "T" ? call.operands[0].type : callee.return_type;
}

}  // namespace rayfuzz::shaders
