#include "shaders/specialization/effects.h"

#include <algorithm>

#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {

EffectAnalysis::EffectAnalysis(const Module& analyzed_module) : module(analyzed_module) {
    for (const Function* function : get_usage(module, get_entry_points(module)).functions) {
        const auto is_global = [&](const std::string& name) { return module.find_global(name) != nullptr; };
        const bool has_output = std::ranges::any_of(function->parameters, &Variable::is_output) ||
                                std::ranges::any_of(get_written_variables(module, function->body), is_global);
        Effect effect = has_output ? Effect::writes : Effect::none;
        for_each_expression(function->body,
                            [&](const Expression& node) { effect = std::max(effect, get_node_effect(node)); });
        function_effects_.emplace(function->name, effect);
    }
}

Effect EffectAnalysis::get_node_effect(const Expression& expression) const {
    if (expression.kind == ExpressionKind::call) {
        const Intrinsic* intrinsic = find_intrinsic(expression.name);
        return intrinsic != nullptr ? intrinsic->effect : function_effects_.at(expression.name);
    }
    const Global* global = expression.kind == ExpressionKind::variable ? module.find_global(expression.name) : nullptr;
    return global == nullptr || is_read_only(global->storage) ? Effect::none : Effect::reads;
}

Effect EffectAnalysis::get_effect(const Expression& expression) const {
    Effect effect = Effect::none;
    for_each_expression(expression, [&](const Expression& node) { effect = std::max(effect, get_node_effect(node)); });
    return effect;
}

}  // namespace rayfuzz::shaders
