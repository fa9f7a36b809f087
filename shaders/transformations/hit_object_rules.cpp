// Traces the case's rays with hit objects, and changes what happens between the trace and the invocation.
#include <utility>

#include "shaders/transformations/hit_objects.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

bool has_primary_trace(const RuleContext& context) {
    return !find_sites(context.module, [](const Statement& statement) {
                const Expression* call = find_statement_call(statement);
                return call != nullptr && call->name == "trace_ray" && statement.label != "auxiliary";
            }).empty();
}

std::string choose_hint_arguments(RuleContext& context) {
    return context.expand("$key * 5u, ${bit_count}u", {{"bit_count", 1 + context.parameters.size}});
}

/// Only a ray generation shader may reorder, so it gets its own copies of the functions that trace.
void reorder_after_traces(RuleContext& context) {
    trace_with_hit_objects(context);
    const std::string shader = context.shape.groups[find_groups(context.shape, GroupRole::ray_generation)[0]].general;
    const std::vector<std::string> functions =
        copy_call_tree(context.module, shader, "trace_hit_object", context.expand("_reordered_$id"));
    const char* text = context.choose_one_in(2) ? "@auxiliary reorder_by_hit_object_and_hint($object, $hint);"
                                                : "@auxiliary reorder_by_hit_object($object);";
    edit_sites(find_primary_calls(context, {"trace_hit_object"}), [&](const Site& site) {
        if (std::ranges::count(functions, site.function->name) == 0) return;
        site.insert_after(
            context.parse(text, {{"object", get_call(site).operands[0]}, {"hint", choose_hint_arguments(context)}}));
    });
}

std::vector<Site> find_reorder_insertion_points(RuleContext& context) {
    return find_insertion_points(context, {ShaderStage::ray_generation});
}

void add_reorder_by_hint(RuleContext& context, const Site& site) {
    site.insert_before(context.parse("@auxiliary reorder_by_hint($hint);", {{"hint", choose_hint_arguments(context)}}));
}

bool lacks_second_invocation(const RuleContext& context) {
    return std::ranges::count(context.module.get_struct("Payload").fields, "replay_count", &Variable::name) == 0;
}

/// A payload field tells the shader of the second invocation to count itself and return. It must run exactly if the
/// first did, which a null record prevents.
void invoke_twice(RuleContext& context) {
    trace_with_hit_objects(context);
    context.module.get_struct("Payload").fields.push_back({{BaseType::uint32}, "replay_count"});
    append_statements(context.module.get_function("reset_payload"), context.parse("data.replay_count = 0u;"));
    for (const std::string& name : find_entry_points_using(context.module, "incoming")) {
        Function& shader = context.module.get_function(name);
        if (shader.stage != ShaderStage::any_hit)
            prepend_statements(shader,
                               context.parse("if (incoming.replay_count != 0u) { ++incoming.replay_count; return; }"));
    }
    edit_sites(find_primary_calls(context, {"invoke_hit_object"}), [&](const Site& site) {
        wrap_call(context, site, R"(
            uint count_$id = get_payload_count($payload);
            $call
            $payload.replay_count = 1u;
            @auxiliary invoke_hit_object($object, $payload);
            check_word(${id}u, get_payload_count($payload) != count_$id ? 2u : 1u, $payload.replay_count);
            $payload.replay_count = 0u;)",
                  {{"object", get_call(site).operands[0]}, {"payload", get_call(site).operands[1].name}});
    });
}

bool can_record_hits(const RuleContext& context) {
    return can_use_nv_hit_objects(context) && context.module.find_global("triangle_attributes") == nullptr;
}

/// Records a hit from the accessors of the traced one. It has no ray flags, so a ray that logs them keeps its hit.
void record_hits(RuleContext& context) {
    trace_with_hit_objects(context);
    context.declare("object_attributes Attributes object_attributes_$id;");
    edit_sites(find_primary_calls(context, {"trace_hit_object"}), [&](const Site& site) {
        site.insert_after(
            context.parse(R"(
            if (is_hit_object_hit($object) && !has_option(get_ray_options(get_current_ray()), READS_RAY_FLAGS)) {
                @auxiliary get_hit_object_attributes($object, object_attributes_$id);
                @auxiliary record_hit_nv(
                    $object, $tlas, get_hit_object_instance($object), get_hit_object_primitive($object),
                    get_hit_object_geometry($object), get_hit_object_hit_kind($object), get_hit_object_record($object),
                    get_hit_object_world_origin($object), get_hit_object_tmin($object),
                    get_hit_object_world_direction($object), get_hit_object_t($object), object_attributes_$id);
            })",
                          {{"object", get_call(site).operands[0]}, {"tlas", get_call(site).operands[1]}}));
    });
}

/// Traces with miss index 0 and sets the right one afterwards. The index of a hit changes to 0 and back.
void change_table_indices(RuleContext& context) {
    trace_with_hit_objects(context);
    edit_sites(find_primary_calls(context, {"trace_hit_object"}), [&](const Site& site) {
        std::vector<Expression>& operands = get_call(site).operands;
        const Expression miss_index = std::exchange(operands[6], make_uint(0));
        wrap_call(context, site, R"(
            $call
            uint record_$id = is_hit_object_hit($object) ? get_hit_object_record($object) : ($miss_index) & 0xFFFFu;
            @auxiliary set_hit_object_record($object, $zero);
            check_word(${id}u, 0u, get_hit_object_record($object));
            @auxiliary set_hit_object_record($object, record_$id);)",
                  {{"object", operands[0]}, {"miss_index", miss_index}});
    });
}

}  // namespace

std::vector<Rule> get_hit_object_rules() {
    using enum TransformationType;
    return {make_program_rule(hit_object_trace, has_primary_trace, trace_with_hit_objects),
            make_program_rule(reorder_by_hit_object, nullptr, reorder_after_traces),
            make_site_rule(reorder_by_hint, find_reorder_insertion_points, add_reorder_by_hint),
            make_program_rule(hit_object_invoked_twice, lacks_second_invocation, invoke_twice),
            make_program_rule(hit_object_recorded_hit, can_record_hits, record_hits),
            make_program_rule(hit_object_table_index, can_use_ext_hit_objects, change_table_indices)};
}

}  // namespace rayfuzz::shaders
