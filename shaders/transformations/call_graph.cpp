#include "shaders/transformations/call_graph.h"

#include <algorithm>

#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {
namespace {

bool is_ray_tracing_intrinsic(std::string_view name) {
    const Intrinsic* intrinsic = find_intrinsic(name);
    if (intrinsic == nullptr || intrinsic->effect < Effect::writes) return false;
    return !name.starts_with("atomic_") && !name.ends_with("_barrier") && !name.starts_with("set_po");
}

bool uses_declaration(const Module& module, const Function& function, std::string_view name) {
    const Usage usage = get_usage(module, {&function});
    return usage.intrinsics.contains(name) || std::ranges::count(usage.globals, name, &Global::name) > 0 ||
           std::ranges::count(usage.functions, name, &Function::name) > 0;
}

}  // namespace

CallGraph::CallGraph(const Module& module) {
    for (const Function* entry_point : get_entry_points(module)) {
        // Callees come before their callers.
        for (const Function* function : get_usage(module, {entry_point}).functions) {
            stages_[function->name].add(*entry_point->stage);
            if (std::ranges::any_of(function->body, [&](const Statement& part) { return has_ray_tracing_call(part); }))
                ray_tracing_functions_.insert(function->name);
        }
    }
}

ShaderStages CallGraph::get_stages(std::string_view function) const {
    const auto found = stages_.find(function);
    return found == stages_.end() ? ShaderStages() : found->second;
}

bool CallGraph::is_ray_tracing_call(std::string_view callee) const {
    return ray_tracing_functions_.contains(callee) || is_ray_tracing_intrinsic(callee);
}

bool CallGraph::has_ray_tracing_call(const Statement& statement) const {
    return has_expression(statement, [&](const Expression& part) {
        return part.kind == ExpressionKind::call && is_ray_tracing_call(part.name);
    });
}

std::size_t get_inlined_size(const Module& module) {
    // A driver expands each of these to a whole traversal, or splits the shader at it.
    std::map<std::string_view, std::size_t> sizes = {{"proceed_query", 2500},
                                                     {"report_hit", 1000},
                                                     {"trace_ray", 500},
                                                     {"trace_hit_object", 500},
                                                     {"call_shader", 500}};
    std::size_t total = 0;
    for (const Function* function : get_usage(module, get_entry_points(module)).functions) {
        std::size_t size = 0;
        for_each_expression(function->body, [&](const Expression& expression) {
            size += 1 + (expression.kind == ExpressionKind::call ? sizes[expression.name] : 0);
        });
        sizes[function->name] = size;
        if (function->stage) total += size;
    }
    return total;
}

std::vector<std::string> find_entry_points_using(const Module& module, std::string_view name) {
    std::vector<std::string> names;
    for (const Function* entry_point : get_entry_points(module)) {
        if (uses_declaration(module, *entry_point, name)) names.push_back(entry_point->name);
    }
    return names;
}

std::vector<std::string> copy_call_tree(Module& module, const std::string& root, std::string_view name,
                                        const std::string& suffix) {
    std::vector<Function> copies;
    std::set<std::string> copied_names;
    for (const Function* function : get_usage(module, {&module.get_function(root)}).functions) {
        if (function->name == root || !uses_declaration(module, *function, name)) continue;
        copied_names.insert(function->name);
        copies.push_back(*function);
    }
    std::vector<std::string> tree = {root};
    for (Function& copy : copies) {
        copy.name += suffix;
        tree.push_back(copy.name);
        module.functions.push_back(std::move(copy));
    }
    for (const std::string& function : tree) {
        for_each_expression(module.get_function(function).body, [&](Expression& expression) {
            if (expression.kind == ExpressionKind::call && copied_names.contains(expression.name))
                expression.name += suffix;
        });
    }
    return tree;
}

}  // namespace rayfuzz::shaders
