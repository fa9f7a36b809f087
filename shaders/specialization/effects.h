#pragma once

#include <map>

#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {

/// Tells what evaluating an expression can do. It stays valid while passes only simplify the module's functions.
class EffectAnalysis {
public:
    explicit EffectAnalysis(const Module& analyzed_module);

    /// Reading a global that can change is `Effect::reads`.
    Effect get_effect(const Expression& expression) const;
    bool is_pure(const Expression& expression) const { return get_effect(expression) <= Effect::reads; }
    /// Ignores the operands of `expression`.
    Effect get_node_effect(const Expression& expression) const;

    const Module& module;

private:
    std::map<std::string, Effect> function_effects_;
};

}  // namespace rayfuzz::shaders
