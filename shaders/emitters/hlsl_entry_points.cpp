#include "shaders/emitters/hlsl_entry_points.h"

#include <algorithm>

#include "shaders/emitters/lowering.h"
#include "shaders/ir/expression_checker.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {
namespace {

/// Replaces the intrinsics that are semantics in HLSL by globals. Returns the semantic of each global.
std::map<std::string, std::string> declare_system_values(Module& module) {
    std::map<std::string, std::string> semantics;
    const auto find_variable = [&](const Expression& call) -> std::optional<Expression> {
        const Intrinsic* intrinsic = call.kind == ExpressionKind::call ? find_intrinsic(call.name) : nullptr;
        if (intrinsic == nullptr || !intrinsic->hlsl.starts_with("SV_")) return std::nullopt;
        const std::string name = "sv" + call.name.substr(call.name.find('_'));
        const Function& signature = intrinsic->signature;
        if (semantics.emplace(name, intrinsic->hlsl).second) {
            module.globals.push_back(
                {Storage::invocation,
                 signature.parameters.empty() ? signature.return_type : signature.parameters[0].type, name});
        }
        return make_variable(name);
    };
    for (Function& function : module.functions) {
        for_each_statement(function.body, [&](Statement& statement) {
            if (statement.kind != StatementKind::call || statement.expressions[0].operands.empty()) return;
            if (const std::optional<Expression> output = find_variable(statement.expressions[0]))
                statement = {StatementKind::assign, {*output, statement.expressions[0].operands[0]}};
        });
        for_each_expression(function.body, [&](Expression& expression) {
            if (const std::optional<Expression> input = find_variable(expression)) expression = *input;
        });
    }
    return semantics;
}

/// Returns the storage classes of the parameters that an entry point of `stage` must have.
std::vector<Storage> get_parameter_storage(ShaderStage stage) {
    switch (stage) {
        case ShaderStage::any_hit:
        case ShaderStage::closest_hit: return {Storage::incoming_payload, Storage::hit_attributes};
        case ShaderStage::miss: return {Storage::incoming_payload};
        case ShaderStage::callable: return {Storage::incoming_callable_data};
        default: return {};
    }
}

}  // namespace

std::map<std::string, std::string> lower_hlsl_entry_points(Module& module) {
    move_exits_to_entry_points(module);
    const std::map<std::string, std::string> semantics = declare_system_values(module);
    const std::vector<Global> all_globals = module.globals;
    const auto is_selected = [&](const Global& global) {
        return (global.storage >= Storage::payload && global.storage <= Storage::object_attributes) ||
               semantics.contains(global.name) || ExpressionChecker(module).has_opaque_part(global.type);
    };
    for (auto& [name, globals] : pass_globals_as_parameters(module, is_selected)) {
        Function& entry_point = module.get_function(name);
        for (const Storage storage : get_parameter_storage(*entry_point.stage)) {
            // A shader that uses no global of this class still declares the module's first.
            const auto used = std::ranges::find(globals, storage, &Global::storage);
            const auto first = std::ranges::find(all_globals, storage, &Global::storage);
            if (first == all_globals.end()) throw IrError("the module has no global for a parameter of `" + name + '`');
            const Global& global = used == globals.end() ? *first : *used;
            entry_point.parameters.push_back(
                {global.type, global.name, storage == Storage::hit_attributes ? Qualifier::none : Qualifier::inout});
            if (used != globals.end()) globals.erase(used);
        }
        for (const Global& global : globals) {
            if (!semantics.contains(global.name)) {
                entry_point.body.insert(entry_point.body.begin(),
                                        {.kind = StatementKind::declare, .variable = {global.type, global.name}});
                continue;
            }
            const bool is_output = find_intrinsic("set" + global.name.substr(2)) != nullptr;
            entry_point.parameters.push_back({global.type, global.name, is_output ? Qualifier::out : Qualifier::none});
        }
    }
    return semantics;
}

}  // namespace rayfuzz::shaders
