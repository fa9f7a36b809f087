#include "shaders/specialization/simplify.h"

#include "shaders/ir/checker.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {
namespace {

/// Also orders the functions so that callees come first.
void remove_unreachable_functions(Module& module) {
    std::vector<Function> reachable;
    for (const Function* function : get_usage(module, get_entry_points(module)).functions)
        reachable.push_back(*function);
    module.functions = std::move(reachable);
}

}  // namespace

void simplify_module(Module& module, const NameSet& inlined_functions, bool restructures) {
    for (Function& function : module.functions) {
        NameSet used_names = get_outer_names(module, function);
        make_local_names_unique(function.body, used_names);
    }
    // Returns true if `pass` changed a function.
    const auto run_pass = [&](const auto& pass) {
        remove_unreachable_functions(module);
        check_module(module);
        const EffectAnalysis effects(module);
        const std::vector<Function> original = module.functions;
        for (Function& function : module.functions) pass(function, effects);
        return module.functions != original;
    };
    const auto clean_up = [&](Function& function, const EffectAnalysis& effects) {
        inline_expressions(function, inlined_functions, effects);
        propagate_values(function, effects);
        remove_dead_code(function, effects);
    };
    const auto inline_calls = [&](Function& function, const EffectAnalysis& effects) {
        inline_statements(function, inlined_functions, effects);
    };
    const auto split_events = [&](Function& function, const EffectAnalysis&) {
        split_struct_variables(function, module.get_struct("Event"), module);
    };
    const auto unroll = [](Function& function, const EffectAnalysis& effects) {
        unroll_loops(function, "reports", effects);
    };
    // A later pass runs only when the earlier ones have nothing left to do.
    while (run_pass(clean_up) ||
           (restructures && (run_pass(inline_calls) || run_pass(split_events) || run_pass(unroll)))) {
    }
    for (Function& function : module.functions) shorten_local_names(module, function);
    check_module(module);
}

}  // namespace rayfuzz::shaders
