// Adds reports, traces and hit objects that run none of the case's shaders, and so log nothing.
#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/hit_objects.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

std::vector<Site> find_primary_reports(RuleContext& context) {
    std::vector<Site> sites = find_primary_calls(context, {"report_hit"});
    std::erase_if(sites, [&](const Site& site) { return get_site_stages(context, site).empty(); });
    return sites;
}

/// The rejected report follows a primary one, since each primary report writes its attributes first.
void add_rejected_report(RuleContext& context, const Site& site) {
    wrap_call(context, site, R"(
        $call
        attributes.values = float2(-2.0);
        @auxiliary bool accepted_$id = report_hit($t, 1u, attributes);
        check_word(${id}u, 0u, uint(accepted_$id));)",
              {{"t", context.choose_from<const char*>(
                         {"-1.0", "get_shader_t() < 1e30 ? 2.0 * get_shader_t() + 1.0 : -1.0"})}});
}

std::vector<Site> find_trace_insertion_points(RuleContext& context) {
    using enum ShaderStage;
    return find_insertion_points(context, {ray_generation, closest_hit, miss});
}

/// Inserts `text` with a payload `probe_$id` of a generated type, whose key `text` must increase by `key_step`.
DataType insert_payload_call(RuleContext& context, const Site& site, std::string_view text, std::string_view key_step,
                             Placeholders placeholders) {
    DataType data = generate_data_type(context);
    context.declare("struct Probe_$id { $type data; }; payload Probe_$id probe_$id;", {{"type", data.type}});
    placeholders.insert(
        {{"tlas", "get_scene_tlas(get_ray_tlas(get_outer_ray()))"},
         {"ray", context.expand("float3(float($key & 255u), 1.0, 2.0), 0.25, float3(0.0, 0.0, 1.0), 8.0")}});
    site.insert_before(context.parse(
        "{ $store $text $check }",
        {{"store", format_store(context, data, "probe_$id.data", "$opaque_key")},
         {"text", context.expand(text, std::move(placeholders))},
         {"check", format_check(context, data.scalars, "probe_$id.data", "$key + " + std::string(key_step))}}));
    if (get_site_stages(context, site) != ShaderStages{ShaderStage::ray_generation}) {
        const std::uint32_t primary_depth = context.program.request.program.deep ? 2 : 1;
        context.shape.recursion_depth = std::max(context.shape.recursion_depth, primary_depth + 1);
    }
    return data;
}

/// Inserts `text`, which must run the miss shader of `$record` once for `$ray`, and adds that shader.
void insert_miss_call(RuleContext& context, const Site& site, std::string_view text, Placeholders placeholders = {}) {
    placeholders.emplace("record", first_extra_miss_record + find_groups(context.shape, GroupRole::extra_miss).size());
    const DataType data = insert_payload_call(context, site, text, "1u", std::move(placeholders));
    context.declare(R"(
        incoming_payload Probe_$id incoming_probe_$id;
        entry(miss) void probe_miss_$id() {
            check_word(${id}u, as_uint(float($key & 255u) + 8.25),
                       as_uint(get_shader_world_origin().x + get_shader_tmin() + get_shader_t()));
            $check
            $store
        })",
                    {{"check", format_check(context, data.scalars, "incoming_probe_$id.data", "$key")},
                     {"store", format_store(context, data, "incoming_probe_$id.data", "$key + 1u")}});
    context.shape.groups.push_back({GroupRole::extra_miss, context.expand("probe_miss_$id")});
}

void add_masked_trace(RuleContext& context, const Site& site) {
    insert_miss_call(context, site, "@auxiliary trace_ray($tlas, 0u, 0u, 0u, 0u, ${record}u, $ray, probe_$id);");
}

void add_made_miss(RuleContext& context, const Site& site) {
    insert_miss_call(context, site, R"(
        HitObject object_$id;
#if has_ext
        @auxiliary record_miss(object_$id, 0u, ${record}u, $ray);
#else
        @auxiliary record_miss_nv(object_$id, ${record}u, $ray);
#endif
        check_word(${id}u, 2u, $state);
        check_word(${id}u, ${record}u, get_hit_object_record(object_$id));
        @auxiliary invoke_hit_object(object_$id, probe_$id);)",
                     {{"has_ext", can_use_ext_hit_objects(context)},
                      {"state", format_hit_object_state(context.expand("object_$id"))}});
}

void add_nop(RuleContext& context, const Site& site) {
    insert_payload_call(context, site, R"(
        HitObject object_$id;
        @auxiliary record_nop(object_$id);
        check_word(${id}u, 4u, $state);
        @auxiliary invoke_hit_object(object_$id, probe_$id);)",
                        "0u", {{"state", format_hit_object_state(context.expand("object_$id"))}});
}

/// The ray flags leave only opaque triangles, for which the traversal runs no shader.
void add_uninvoked_hit_object(RuleContext& context, const Site& site) {
    // A ray may not skip procedural primitives in a pipeline that skips triangles.
    const bool skips_triangles = context.shape.flags.has(PipelineFlag::skip_triangles);
    const RayFlags flags = skips_triangles ? RayFlags() : RayFlag::force_opaque | RayFlag::skip_procedural_primitives;
    insert_payload_call(context, site, R"(
        HitObject object_$id;
        uint ray_$id = get_outer_ray();
        @auxiliary trace_hit_object(object_$id, $tlas, ${flags}u, ${mask}u, 0u, 0u, 0u, get_ray_origin(ray_$id),
                                    get_ray_tmin(ray_$id), get_ray_direction(ray_$id), get_ray_tmax(ray_$id), probe_$id);
        check_word(${id}u, is_hit_object_hit(object_$id) ? 1u : 2u, $state);)",
                        "0u",
                        {{"flags", flags.bits()},
                         {"mask", skips_triangles ? 0 : 0xFF},
                         {"state", format_hit_object_state(context.expand("object_$id"))}});
}

}  // namespace

std::vector<Rule> get_auxiliary_call_rules() {
    using enum TransformationType;
    return {make_site_rule(rejected_report, find_primary_reports, add_rejected_report),
            make_site_rule(auxiliary_trace, find_trace_insertion_points, add_masked_trace),
            make_site_rule(hit_object_made_miss, find_trace_insertion_points, add_made_miss),
            make_site_rule(hit_object_nop, find_trace_insertion_points, add_nop),
            make_site_rule(hit_object_never_invoked, find_trace_insertion_points, add_uninvoked_hit_object)};
}

}  // namespace rayfuzz::shaders
