// Puts a call or an exit inside control flow that still runs it exactly once, and adds ones that never run.
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// Returns a condition that is false at run time. A compiler sees a uniform or a divergent one.
std::string choose_false_condition(RuleContext& context) {
    return context.expand(context.choose_from<const char*>({"$zero != 0u", "($key & $zero) != 0u"}));
}

void wrap_in_loop(RuleContext& context, const Site& site) {
    const auto text = context.choose_from<const char*>({
        "for (uint i_$id = 0u; i_$id <= $zero; ++i_$id) { $call }",
        // Neighboring lanes make the call in different iterations.
        R"(uint sum_$id = 0u;
           for (uint i_$id = 0u; i_$id < ${count}u + $zero; ++i_$id) {
               if (i_$id == $key % ${count}u) { $call }
               sum_$id += i_$id;
           }
           check_word(${id}u, ${count}u * (${count}u - 1u) / 2u, sum_$id);)",
        // They also leave the loop in different iterations.
        R"(uint i_$id = $zero;
           do {
               if (i_$id < $key % ${count}u) { ++i_$id; continue; }
               $call
               break;
           } while (i_$id < ${count}u);
           check_word(${id}u, $key % ${count}u, i_$id);)",
    });
    wrap_call(context, site, text, {{"count", 2 + context.parameters.size / 4}});
}

void wrap_in_switch(RuleContext& context, const Site& site) {
    wrap_call(context, site, R"(
        uint path_$id = $zero;
        switch ($key % 3u) {
#if has_second_call
            case 0u: $call path_$id += 7u; break;
#else
            case 0u: path_$id += 1u;
#endif
            case 1u: path_$id += 2u;
            default: $call path_$id += 4u; break;
        }
        check_word(${id}u, $key % 3u == 2u ? 4u : 7u - $key % 3u, path_$id);)",
              {{"has_second_call", context.choose_one_in(2)}});
}

void duplicate_call_site(RuleContext& context, const Site& site) {
    // The arms differ before and after the call, so that a compiler does not merge them.
    wrap_call(context, site, R"(
        uint path_$id;
        if (($opaque_key & ${mask}u) != 0u) {
            path_$id = $opaque_key * 3u;
            $call
            path_$id += 1u;
        } else {
            path_$id = $opaque_key + 5u;
            $call
            path_$id *= 7u;
        }
        check_word(${id}u, ($key & ${mask}u) != 0u ? $key * 3u + 1u : ($key + 5u) * 7u, path_$id);)",
              {{"mask", 1U << context.choose_below(6)}});
}

void add_dead_call(RuleContext& context, const Site& site) {
    const auto text =
        context.choose_from<const char*>({"if ($condition) { $call } $call", "$call if ($condition) { $call }"});
    wrap_call(context, site, text, {{"condition", choose_false_condition(context)}});
}

std::vector<Site> find_exit_insertion_points(RuleContext& context) {
    std::vector<Site> sites = find_insertion_points(context, ShaderStages::all());
    std::erase_if(sites, [](const Site& site) { return site.function->return_type != Type(); });
    return sites;
}

void add_dead_exit(RuleContext& context, const Site& site) {
    std::vector<std::string> exits = {"return;"};
    if (get_site_stages(context, site) == ShaderStages{ShaderStage::any_hit})
        exits.insert(exits.end(), {"ignore_hit();", "end_search();"});
    if (std::ranges::count(site.enclosures, StatementKind::loop) > 0)
        exits.insert(exits.end(), {"break;", "continue;"});
    const Block exit = context.parse("if ($condition) { $exit }", {{"condition", choose_false_condition(context)},
                                                                   {"exit", context.choose_from(exits)}});
    if (context.choose_one_in(2))
        site.insert_after(exit);
    else
        site.insert_before(exit);
}

std::vector<Site> find_exits(RuleContext& context) {
    std::vector<Site> sites = find_reachable_sites(context, [](const Statement& statement) {
        return statement.kind == StatementKind::return_value && statement.expressions.empty();
    });
    std::erase_if(sites,
                  [&](const Site& site) { return !context.call_graph.is_ray_tracing_call(site.function->name); });
    std::ranges::copy(find_primary_calls(context, {"ignore_hit", "end_search", "abort_query"}),
                      std::back_inserter(sites));
    return sites;
}

void nest_exit(RuleContext& context, const Site& site) {
    wrap_call(context, site, R"(
        bool is_done_$id = false;
        for (uint i_$id = $zero; i_$id < ${count}u; ++i_$id) {
            for (uint j_$id = $zero; j_$id < 2u; ++j_$id) {
                is_done_$id = 2u * i_$id + j_$id == $key % (2u * ${count}u);
                if (is_done_$id) { $call }
                if (is_done_$id) break;
            }
            if (is_done_$id) break;
        })",
              {{"count", 2 + context.parameters.size / 8}});
}

}  // namespace

std::vector<Rule> get_control_flow_rules() {
    using enum TransformationType;
    return {make_site_rule(call_in_loop, find_ray_tracing_calls, wrap_in_loop),
            make_site_rule(call_in_switch, find_ray_tracing_calls, wrap_in_switch),
            make_site_rule(divergent_call_sites, find_ray_tracing_calls, duplicate_call_site),
            make_site_rule(dead_call, find_ray_tracing_calls, add_dead_call),
            make_site_rule(dead_exit, find_exit_insertion_points, add_dead_exit),
            make_site_rule(nested_exit, find_exits, nest_exit)};
}

}  // namespace rayfuzz::shaders
