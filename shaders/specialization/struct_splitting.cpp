#include <algorithm>

#include "shaders/ir/visit.h"
#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {
namespace {

/// Returns true if every value of `type` in `function` is a local variable whose field is accessed or that is copied
/// to another, or is a constructor that initializes one.
bool has_only_splittable_uses(const Function& function, const Type& type) {
    std::ptrdiff_t other_use_count = 0;
    NameSet locals;
    for_each_statement(function.body, [&](const Statement& statement) {
        if (statement.variable.type == type) locals.insert(statement.variable.name);
    });
    const auto is_local = [&](const Expression& value) {
        return value.kind == ExpressionKind::variable && locals.contains(value.name);
    };
    for_each_expression(function.body, [&](const Expression& expression) {
        if (expression.type == type) ++other_use_count;
        if (expression.kind == ExpressionKind::member && is_local(expression.operands[0])) --other_use_count;
    });
    for_each_statement(function.body, [&](const Statement& statement) {
        if (statement.kind != StatementKind::declare && statement.kind != StatementKind::assign) return;
        for (const Expression& value : statement.expressions) {
            if (value.type == type && (is_local(value) || value.kind == ExpressionKind::construct)) --other_use_count;
        }
    });
    return other_use_count == 0;
}

}  // namespace

void split_struct_variables(Function& function, const Struct& structure, const Module& module) {
    const Type type = make_struct_type(structure.name);
    if (!has_only_splittable_uses(function, type)) return;
    NameSet used_names = get_used_names(module, function);
    std::map<std::string, Block> declarations;
    for_each_statement(function.body, [&](const Statement& statement) {
        if (statement.variable.type != type) return;
        Block& fields = declarations[statement.variable.name];
        for (const Variable& field : structure.fields)
            fields.push_back({.kind = StatementKind::declare, .variable = field});
        make_local_names_unique(fields, used_names);
    });
    const auto get_field = [&](const Expression& value, std::size_t index) {
        return value.kind == ExpressionKind::construct
                   ? value.operands[index]
                   : make_variable(declarations.at(value.name)[index].variable.name);
    };
    for_each_expression(function.body, [&](Expression& member) {
        if (member.kind != ExpressionKind::member || member.operands[0].type != type) return;
        const auto field = std::ranges::find(structure.fields, member.name, &Variable::name);
        member = get_field(member.operands[0], static_cast<std::size_t>(field - structure.fields.begin()));
    });
    rewrite_statements(function.body, [&](const Statement& statement) -> std::optional<Block> {
        const bool is_declaration = statement.variable.type == type;
        if (!is_declaration && (statement.kind != StatementKind::assign || statement.expressions[0].type != type))
            return std::nullopt;
        Block fields = is_declaration ? declarations.at(statement.variable.name)
                                      : Block(structure.fields.size(), {StatementKind::assign});
        for (std::size_t i = 0; i < fields.size(); ++i) {
            for (const Expression& value : statement.expressions) fields[i].expressions.push_back(get_field(value, i));
        }
        return fields;
    });
}

}  // namespace rayfuzz::shaders
