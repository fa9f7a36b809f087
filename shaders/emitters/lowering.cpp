#include "shaders/emitters/lowering.h"

#include <algorithm>

#include "shaders/ir/expression_checker.h"
#include "shaders/ir/parser.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {

std::map<std::string, std::vector<Global>> pass_globals_as_parameters(
    Module& module, const std::function<bool(const Global&)>& is_selected) {
    std::map<std::string, std::vector<Global>> used_globals, entry_point_globals;
    for (const Function& function : module.functions) {
        std::vector<Global>& globals = (function.stage ? entry_point_globals : used_globals)[function.name];
        for (const Global* global : get_usage(module, {&function}).globals) {
            if (is_selected(*global)) globals.push_back(*global);
        }
    }
    // Callees come first, so that a function's calls show which of its new parameters it changes.
    for (const Function* reachable : get_usage(module, get_entry_points(module)).functions) {
        Function& function = module.get_function(reachable->name);
        for_each_expression(function.body, [&](Expression& call) {
            if (call.kind != ExpressionKind::call) return;
            for (const Global& global : used_globals[call.name]) call.operands.push_back(make_variable(global.name));
        });
        if (used_globals[function.name].empty()) continue;
        const std::set<std::string> written = get_written_variables(module, function.body);
        for (const Global& global : used_globals[function.name]) {
            const bool is_reference =
                written.contains(global.name) || ExpressionChecker(module).has_opaque_part(global.type);
            function.parameters.push_back(
                {global.type, global.name, is_reference ? Qualifier::inout : Qualifier::none});
        }
    }
    std::erase_if(module.globals, is_selected);
    return entry_point_globals;
}

void move_exits_to_entry_points(Module& module) {
    std::set<std::string> exiting_helpers;
    for (const Function* entry_point : get_entry_points(module)) {
        if (entry_point->stage != ShaderStage::any_hit) continue;
        for (const Function* function : get_usage(module, {entry_point}).functions) {
            if (!function->stage && get_strongest_effect(get_usage(module, {function})) == Effect::exits)
                exiting_helpers.insert(function->name);
        }
    }
    if (exiting_helpers.empty()) return;
    const std::string pending = make_unique_name(module, "pending_exit");
    add_declarations(module, "invocation uint $pending = 0u;", {{"pending", pending}});
    for (Function& function : module.functions) {
        rewrite_statements(function.body, [&](const Statement& statement) -> std::optional<Block> {
            if (statement.kind != StatementKind::call) return std::nullopt;
            const std::string& callee = statement.expressions[0].name;
            const auto make_block = [&](std::string_view text) {
                return parse_block(text, {{"pending", pending}, {"call", statement}});
            };
            if (exiting_helpers.contains(callee)) {
                return make_block(function.stage
                                      ? "$call if ($pending == 1u) ignore_hit(); if ($pending == 2u) end_search();"
                                      : "$call if ($pending != 0u) return;");
            }
            if (function.stage || (callee != "ignore_hit" && callee != "end_search")) return std::nullopt;
            return make_block(callee == "ignore_hit" ? "$pending = 1u; return;" : "$pending = 2u; return;");
        });
    }
}

}  // namespace rayfuzz::shaders
