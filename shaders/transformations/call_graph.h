// Which shaders reach a function, and which functions reach a ray tracing call.
#pragma once

#include <map>

#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {

class CallGraph {
public:
    explicit CallGraph(const Module& module);

    /// Returns the stages of the entry points that reach `function`, or no stage for an unused or unknown function.
    ShaderStages get_stages(std::string_view function) const;

    /// Returns true if `callee` is a ray tracing intrinsic that changes state or exits, or a function that reaches one.
    bool is_ray_tracing_call(std::string_view callee) const;
    bool has_ray_tracing_call(const Statement& statement) const;

private:
    std::map<std::string, ShaderStages, std::less<>> stages_;
    std::set<std::string, std::less<>> ray_tracing_functions_;
};

/// Returns the number of expressions in all entry points, if every call is inlined. The intrinsics that a driver
/// expands to much code count as hundreds of expressions.
std::size_t get_inlined_size(const Module& module);

/// Returns the names of the entry points that use the global or the function `name`.
std::vector<std::string> find_entry_points_using(const Module& module, std::string_view name);

/// Gives the function `root` its own copy, with `suffix` after the name, of each function that it reaches and that
/// reaches the global or intrinsic `name`. Returns the names of `root` and of the copies.
std::vector<std::string> copy_call_tree(Module& module, const std::string& root, std::string_view name,
                                        const std::string& suffix);

}  // namespace rayfuzz::shaders
