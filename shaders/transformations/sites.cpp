#include "shaders/transformations/sites.h"

#include <utility>

#include "base/hash.h"

namespace rayfuzz::shaders {
namespace {

/// Returns the entry points that run the case's rays.
std::set<std::string> get_primary_entry_points(const PipelineShape& shape) {
    if (!shape.stages.empty()) return {shape.stages.back()};
    std::set<std::string> names;
    for (const ShaderGroup& group : shape.groups) {
        if (group.role != GroupRole::extra_miss && group.role != GroupRole::unused)
            names.insert({group.general, group.intersection, group.any_hit, group.closest_hit});
    }
    return names;
}

/// Skips digits, which depend on the indices of transformations.
std::uint64_t hash_site_name(std::uint64_t hash, std::string_view name) {
    for (const char character : name) {
        if (character < '0' || character > '9') hash = mix_hash(hash, static_cast<unsigned char>(character));
    }
    return hash;
}

}  // namespace

const Expression* find_statement_call(const Statement& statement) {
    using enum StatementKind;
    const bool has_value = statement.kind == call || (statement.kind == assign && statement.operation.empty()) ||
                           (statement.kind == declare && !statement.expressions.empty());
    return has_value && statement.expressions.back().kind == ExpressionKind::call ? &statement.expressions.back()
                                                                                  : nullptr;
}

Expression* find_statement_call(Statement& statement) {
    return find_statement_call(std::as_const(statement)) != nullptr ? &statement.expressions.back() : nullptr;
}

ShaderStages get_site_stages(const RuleContext& context, const Site& site) {
    return context.call_graph.get_stages(site.function->name);
}

std::vector<Site> find_reachable_sites(RuleContext& context, const std::function<bool(const Statement&)>& predicate) {
    std::vector<Site> sites = find_sites(context.module, predicate);
    std::erase_if(sites, [&](const Site& site) { return get_site_stages(context, site).empty(); });
    return sites;
}

std::vector<Site> find_ray_tracing_calls(RuleContext& context) {
    return find_reachable_sites(context, [&](const Statement& statement) {
        const Expression* call = find_statement_call(statement);
        return call != nullptr && context.call_graph.is_ray_tracing_call(call->name);
    });
}

std::vector<Site> find_returning_calls(RuleContext& context) {
    std::vector<Site> sites = find_ray_tracing_calls(context);
    std::erase_if(sites, [](const Site& site) {
        const Intrinsic* intrinsic = find_intrinsic(get_call(site).name);
        return intrinsic != nullptr && intrinsic->effect == Effect::exits;
    });
    return sites;
}

std::vector<Site> find_primary_calls(RuleContext& context, const std::vector<std::string_view>& callees) {
    return find_sites(context.module, [&](const Statement& statement) {
        const Expression* call = find_statement_call(statement);
        return call != nullptr && statement.label != "auxiliary" && std::ranges::count(callees, call->name) > 0;
    });
}

std::vector<Site> find_traversal_loops(RuleContext& context) {
    return find_labeled_sites(context.module, "traversal");
}

std::vector<Site> find_insertion_points(RuleContext& context, ShaderStages stages) {
    std::vector<Site> sites = find_ray_tracing_calls(context);
    const std::set<std::string> entry_points = get_primary_entry_points(context.shape);
    for (Function& function : context.module.functions) {
        if (!entry_points.contains(function.name)) continue;
        for (std::size_t index = 0; index < function.body.size(); ++index)
            sites.push_back({&function, &function.body, index});
    }
    std::erase_if(sites, [&](const Site& site) {
        // Inserted code can have loops, whose trip counts multiply with those around it.
        const bool is_deeply_nested = std::ranges::count(site.enclosures, StatementKind::loop) > 2;
        return is_deeply_nested || !stages.includes(get_site_stages(context, site));
    });
    return sites;
}

std::optional<Site> choose_site(const RuleContext& context, std::vector<Site> candidates) {
    const std::optional<ShaderStage> stage = context.parameters.stage;
    const auto is_in_stage = [&](const Site& site) { return stage && get_site_stages(context, site).has(*stage); };
    if (std::ranges::any_of(candidates, is_in_stage)) std::erase_if(candidates, std::not_fn(is_in_stage));

    // Rendezvous hashing: each candidate has a score that does not depend on unrelated candidates.
    std::optional<Site> best;
    std::uint64_t best_score = 0;
    std::map<std::uint64_t, std::uint32_t> occurrence_counts;
    for (const Site& site : candidates) {
        const Expression* call = find_statement_call(site.get_statement());
        const std::uint64_t identity = hash_site_name(hash_site_name(context.parameters.site, site.function->name),
                                                      call != nullptr ? call->name : "");
        const std::uint64_t score = mix_hash(identity, occurrence_counts[identity]++);
        if (best && score <= best_score) continue;
        best = site;
        best_score = score;
    }
    return best;
}

Block wrap_call(const RuleContext& context, Statement statement, std::string_view text, Placeholders placeholders) {
    Block replacement;
    if (statement.kind == StatementKind::declare) {
        // The variable must stay in scope after the block.
        replacement.push_back({.kind = StatementKind::declare, .variable = statement.variable});
        statement = {.kind = StatementKind::assign,
                     .expressions = {make_variable(statement.variable.name), statement.expressions[0]},
                     .label = statement.label};
    }
    placeholders.emplace("call", statement);
    replacement.push_back({.kind = StatementKind::block, .blocks = {context.parse(text, std::move(placeholders))}});
    return replacement;
}

void wrap_call(const RuleContext& context, const Site& site, std::string_view text, Placeholders placeholders) {
    site.replace(wrap_call(context, site.get_statement(), text, std::move(placeholders)));
}

void edit_sites(const std::vector<Site>& sites, const std::function<void(const Site&)>& edit) {
    std::for_each(sites.rbegin(), sites.rend(), edit);
}

void prepend_statements(Function& function, Block statements) {
    Site{&function, &function.body, 0}.insert_before(std::move(statements));
}

void append_statements(Function& function, Block statements) {
    Site{&function, &function.body, function.body.size()}.insert_before(std::move(statements));
}

}  // namespace rayfuzz::shaders
