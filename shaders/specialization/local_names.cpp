#include <fmt/format.h>

#include "shaders/ir/visit.h"
#include "shaders/specialization/passes.h"

namespace rayfuzz::shaders {
namespace {

std::string remove_numeric_suffix(const std::string& name) {
    const std::size_t last = name.find_last_not_of("0123456789");
    return last + 1 < name.size() && name[last] == '_' ? name.substr(0, last) : name;
}

std::string find_unused_name(const std::string& name, const NameSet& used_names) {
    const std::string stem = remove_numeric_suffix(name);
    std::string candidate = stem;
    for (int number = 2; used_names.contains(candidate); ++number) candidate = fmt::format("{}_{}", stem, number);
    return candidate;
}

/// Renames the declarations of `block` in source order, so that an inner one hides an outer one of the same name.
/// With `shortens`, a name can be used again after its scope.
void rename_locals(Block& block, std::map<std::string, std::string>& new_names, NameSet& used_names, bool shortens) {
    for (Statement& statement : block) {
        const NameSet outer_names = shortens && !statement.blocks.empty() ? used_names : NameSet();
        std::map<std::string, std::string> loop_names;
        const bool is_loop = statement.kind == StatementKind::loop;
        if (is_loop) rename_locals(statement.blocks[1], loop_names = new_names, used_names, shortens);
        const std::map<std::string, std::string>& visible_names = is_loop ? loop_names : new_names;
        for (Expression& root : statement.expressions) {
            for_each_expression(root, [&](Expression& expression) {
                if (expression.kind == ExpressionKind::variable && visible_names.contains(expression.name))
                    expression.name = visible_names.at(expression.name);
            });
        }
        for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
            std::map<std::string, std::string> inner_names = visible_names;
            NameSet scope_names = shortens ? used_names : NameSet();
            if (!is_loop || i != 1)
                rename_locals(statement.blocks[i], inner_names, shortens ? scope_names : used_names, shortens);
        }
        if (!outer_names.empty()) used_names = outer_names;
        if (statement.kind != StatementKind::declare) continue;
        std::string& name = statement.variable.name;
        const std::string new_name = shortens || used_names.contains(name) ? find_unused_name(name, used_names) : name;
        used_names.insert(new_name);
        name = new_names[name] = new_name;
    }
}

}  // namespace

void make_local_names_unique(Block& block, NameSet& used_names) {
    std::map<std::string, std::string> new_names;
    rename_locals(block, new_names, used_names, false);
}

NameSet get_outer_names(const Module& module, const Function& function) {
    NameSet names;
    for (const Global& global : module.globals) names.insert(global.name);
    for (const Function& other : module.functions) names.insert(other.name);
    for (const Variable& parameter : function.parameters) names.insert(parameter.name);
    return names;
}

NameSet get_used_names(const Module& module, const Function& function) {
    NameSet names = get_outer_names(module, function);
    for_each_statement(function.body, [&](const Statement& statement) { names.insert(statement.variable.name); });
    return names;
}

void shorten_local_names(const Module& module, Function& function) {
    std::map<std::string, std::string> new_names;
    NameSet used_names = get_outer_names(module, function);
    rename_locals(function.body, new_names, used_names, true);
}

}  // namespace rayfuzz::shaders
