// Adds queries that log nothing and check their own results.
#include "shaders/transformations/hit_objects.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// Returns the statements that declare `query_$id` and start it on the invocation's ray.
std::string format_query_start(const RuleContext& context, RayFlags flags) {
    return context.expand(R"(
        RayQuery query_$id;
        uint ray_$id = get_outer_ray();
        @auxiliary begin_query(query_$id, get_scene_tlas(get_ray_tlas(ray_$id)), ${flags}u, 0xFFu, get_ray_origin(ray_$id),
                               get_ray_tmin(ray_$id), get_ray_direction(ray_$id), get_ray_tmax(ray_$id));
        bool is_active_$id = true;)",
                          {{"flags", flags.bits()}});
}

/// Returns the statement that advances `query` by one candidate, and commits it if it is a triangle. Vulkan may offer a
/// triangle that is not nearer than the committed hit, and then drops it.
std::string format_query_step(const RuleContext& context, const Snippet& query) {
    return context.expand(R"(
        if (is_active_$id) {
            @auxiliary is_active_$id = proceed_query($query);
            if (is_active_$id) {
                if (is_candidate_triangle($query)) {
                    uint candidate_$id = get_candidate_instance($query) << 20u ^ get_candidate_primitive($query);
                    bool is_nearer_$id = true;
                    if (!is_committed_none($query)) is_nearer_$id = get_candidate_t($query) < get_committed_t($query);
                    @auxiliary commit_triangle($query);
                    if (is_nearer_$id)
                        check_word(${id}u, candidate_$id, get_committed_instance($query) << 20u ^ get_committed_primitive($query));
                }
            }
        })",
                          {{"query", query}});
}

std::string format_query_steps(const RuleContext& context, const Snippet& query) {
    return context.expand("for (uint step_$id = 0u; step_$id < ${count}u + $zero; ++step_$id) { $step }",
                          {{"count", 1 + context.parameters.size / 2}, {"step", format_query_step(context, query)}});
}

void interleave_query(RuleContext& context, const Site& site) {
    Block& body = site.get_statement().blocks[0];
    Site{site.function, &body, context.choose_below(body.size())}.insert_before(
        context.parse(format_query_step(context, context.expand("query_$id"))));
    site.insert_before(context.parse(format_query_start(context, RayFlag::force_non_opaque)));
}

std::vector<Site> find_query_insertion_points(RuleContext& context) {
    return find_insertion_points(context, ShaderStages::all());
}

/// Before the first call of Proceed, Vulkan defines only the values of the ray, and DXR only the committed status.
void add_unstarted_query(RuleContext& context, const Site& site) {
    site.insert_before(context.parse(R"({
        RayQuery query_$id;
        @auxiliary begin_query(query_$id, get_scene_tlas(get_ray_tlas(get_outer_ray())), 1u + $zero, 0xFFu,
                               float3(float($opaque_key & 255u), 1.0, 2.0), 0.25, float3(0.0, 0.5, 1.0), 8.0);
#if is_dxr
        check_word(${id}u, 1u, uint(is_committed_none(query_$id)));
#else
        check_word(${id}u, 1u, get_query_ray_flags(query_$id));
        check_word(${id}u, as_uint(float($key & 255u) + 0.75),
                   as_uint(get_query_world_origin(query_$id).x + get_query_tmin(query_$id) +
                           get_query_world_direction(query_$id).y));
#endif
    })",
                                     {{"is_dxr", context.program.target.profile == Profile::dxr}}));
}

std::vector<Site> find_primary_query_starts(RuleContext& context) {
    return find_primary_calls(context, {"begin_query"});
}

/// Starts the query with the same arguments, and abandons it after a few candidates.
void reuse_query(RuleContext& context, const Site& site) {
    const Expression& start = get_call(site);
    site.insert_before(context.parse("{ @auxiliary $start; bool is_active_$id = true; $steps }",
                                     {{"start", start}, {"steps", format_query_steps(context, start.operands[0])}}));
}

void add_query_to_pipeline(RuleContext& context, const Site& site) {
    site.insert_before(
        context.parse("{ $start $steps }", {{"start", format_query_start(context, RayFlag::force_non_opaque)},
                                            {"steps", format_query_steps(context, context.expand("query_$id"))}}));
}

std::vector<Site> find_ext_hit_object_insertion_points(RuleContext& context) {
    using enum ShaderStage;
    if (!can_use_ext_hit_objects(context)) return {};
    return find_insertion_points(context, {ray_generation, closest_hit, miss});
}

/// The flags leave only opaque triangles, so the first call of Proceed completes the traversal.
void make_hit_object_from_query(RuleContext& context, const Site& site) {
    context.declare("object_attributes Attributes object_attributes_$id;");
    site.insert_before(context.parse(
        R"({
        $start
        @auxiliary is_active_$id = proceed_query(query_$id);
        if (!is_active_$id && is_committed_triangle(query_$id)) {
            HitObject object_$id;
            object_attributes_$id.values = float2(0.0);
            uint record_$id = get_committed_contribution(query_$id);
            @auxiliary record_from_query(object_$id, query_$id, record_$id, 0u, object_attributes_$id);
            check_word(${id}u, 1u, $state);
            check_word(${id}u, record_$id, get_hit_object_record(object_$id));
            check_word(${id}u, as_uint(get_committed_t(query_$id)), as_uint(get_hit_object_t(object_$id)));
            check_word(${id}u, get_committed_instance(query_$id) << 20u ^ get_committed_geometry(query_$id) << 16u ^ get_committed_primitive(query_$id),
                       get_hit_object_instance(object_$id) << 20u ^ get_hit_object_geometry(object_$id) << 16u ^ get_hit_object_primitive(object_$id));
        }
    })",
        {{"start", format_query_start(context, RayFlag::force_opaque | RayFlag::skip_procedural_primitives)},
         {"state", format_hit_object_state(context.expand("object_$id"))}}));
}

}  // namespace

std::vector<Rule> get_auxiliary_query_rules() {
    using enum TransformationType;
    return {make_site_rule(interleaved_query, find_traversal_loops, interleave_query),
            make_site_rule(unstarted_query, find_query_insertion_points, add_unstarted_query),
            make_site_rule(reused_query, find_primary_query_starts, reuse_query),
            make_site_rule(query_in_pipeline, find_query_insertion_points, add_query_to_pipeline),
            make_site_rule(hit_object_from_query, find_ext_hit_object_insertion_points, make_hit_object_from_query)};
}

}  // namespace rayfuzz::shaders
