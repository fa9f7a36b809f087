// Reads built-ins around a call.
#include <fmt/format.h>

#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// Returns `uint` expressions that are valid in `stages` and that no call changes.
std::vector<std::string> get_invariant_words(const RuleContext& context, ShaderStages stages) {
    std::vector<std::string> words = {"get_invocation_index().x", "get_invocation_index().y", "get_grid_size().x"};
    if (context.program.target.api == Api::pipeline) words.emplace_back("record.index");
    for (const Intrinsic& intrinsic : get_intrinsics()) {
        const std::string& name = intrinsic.signature.name;
        const bool is_available = intrinsic.stages.includes(stages) &&
                                  (!intrinsic.feature || context.program.target.features.has(*intrinsic.feature));
        // A driver may transform the ray again at each read, with different rounding.
        const bool is_computed = name == "get_shader_object_origin" || name == "get_shader_object_direction";
        if (!name.starts_with("get_shader_") || intrinsic.effect != Effect::none || !is_available || is_computed)
            continue;
        const Type& type = intrinsic.signature.return_type;
        const std::string scalar = name + (type.is_matrix() ? "()[3].y" : type.is_vector() ? "().z" : "()");
        words.push_back(type.base == BaseType::float32 ? fmt::format("as_uint({})", scalar) : scalar);
    }
    // An accepted report changes RayTCurrent() only in an intersection shader.
    if (ShaderStages::between(ShaderStage::any_hit, ShaderStage::miss).includes(stages))
        words.emplace_back("as_uint(get_shader_t())");
    return words;
}

void read_builtins_twice(RuleContext& context, const Site& site) {
    const std::vector<std::string> words = get_invariant_words(context, get_site_stages(context, site));
    const std::size_t first = context.choose_below(words.size());
    std::string declarations, before = "0u", after = "0u";
    for (std::size_t i = 0; i < std::min<std::size_t>(words.size(), 1 + context.parameters.size); ++i) {
        const std::string& word = words[(first + i) % words.size()];
        const std::string name = context.make_name("builtin");
        declarations += context.expand("uint $name = $word + $zero;", {{"name", name}, {"word", word}});
        before += fmt::format(" + {} * {}u", name, 2 * i + 1);
        after += fmt::format(" + {} * {}u", word, 2 * i + 1);
    }
    wrap_call(context, site, "$declarations $call check_word(${id}u, $before, $after);",
              {{"declarations", declarations}, {"before", before}, {"after", after}});
}

std::vector<Site> find_calls_with_known_ray(RuleContext& context) {
    const bool is_query = context.program.target.api == Api::query;
    std::vector<Site> sites = is_query ? find_primary_calls(context, {"proceed_query"}) : find_returning_calls(context);
    std::erase_if(sites, [&](const Site& site) {
        if (is_query) return std::ranges::count(site.variables, "ray", &Variable::name) == 0;
        return !ShaderStages::between(ShaderStage::intersection, ShaderStage::miss)
                    .includes(get_site_stages(context, site));
    });
    return sites;
}

/// Compares the world ray with the script. Zeros and denormals are skipped, since a driver may flush them.
void read_builtins_late(RuleContext& context, const Site& site) {
    const bool is_query = context.program.target.api == Api::query;
    const std::string function = site.function->name;
    wrap_call(context, site, R"(
        $call
        for (uint axis_$id = 0u; axis_$id < 3u; ++axis_$id) {
            uint expected_$id = as_uint(get_ray_${value}($ray)[axis_$id]);
            float3 actual_$id = get_${source}_world_${value}($argument);
            if ((expected_$id & 0x7F800000u) != 0u) check_word(${id}u, expected_$id, as_uint(actual_$id[axis_$id]));
        })",
              {{"value", context.choose_from<const char*>({"direction", "origin"})},
               {"ray", is_query ? "ray" : context.expand("shader_ray_$id")},
               {"source", is_query ? "query" : "shader"},
               {"argument", is_query ? Snippet(get_call(site).operands[0]) : Snippet("")}});
    if (is_query) return;
    // At the site itself, the current ray can be a nested one that this shader is about to trace.
    context.declare("invocation uint shader_ray_$id;");
    for (const std::string& shader : find_entry_points_using(context.module, function))
        prepend_statements(context.module.get_function(shader), context.parse("shader_ray_$id = get_current_ray();"));
}

}  // namespace

std::vector<Rule> get_builtin_rules() {
    using enum TransformationType;
    return {make_site_rule(live_builtins, find_returning_calls, read_builtins_twice),
            make_site_rule(late_builtins, find_calls_with_known_ray, read_builtins_late)};
}

}  // namespace rayfuzz::shaders
