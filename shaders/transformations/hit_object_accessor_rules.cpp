// Passes the accessors of a hit object through the payload to the shader that the object invokes.
#include <fmt/format.h>

#include "shaders/transformations/hit_objects.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// Two `uint` expressions that must be equal: one of the hit object `$object`, and one of the shader that it invokes.
struct AccessorPair {
    std::string object_word, shader_word;
};

/// `format` has `{}` for the value.
AccessorPair make_accessor_pair(std::string_view name, std::string_view format = "{}") {
    return {fmt::format(fmt::runtime(format), fmt::format("get_hit_object_{}($object)", name)),
            fmt::format(fmt::runtime(format), fmt::format("get_shader_{}()", name))};
}

std::vector<AccessorPair> get_accessor_pairs(const RuleContext& context, bool is_hit, bool has_attributes) {
    std::vector<AccessorPair> pairs = {
        {format_hit_object_state("$object"), is_hit ? "1u" : "2u"},
        {"get_hit_object_record($object)",
         is_hit ? "record.index + get_ray_first_record(get_current_ray())" : "record.index"},
        make_accessor_pair("t", "as_uint({})"),
        make_accessor_pair("tmin", "as_uint({})")};
    for (const char* component : {"as_uint({}.x)", "as_uint({}.y)", "as_uint({}.z)"})
        pairs.insert(pairs.end(),
                     {make_accessor_pair("world_origin", component), make_accessor_pair("world_direction", component)});
    // No specification says whether the two skip flags of the pipeline are included.
    if (can_use_ext_hit_objects(context)) pairs.push_back(make_accessor_pair("ray_flags", "({} & 0xFFu)"));
    if (!is_hit) return pairs;
    for (const char* name : {"instance", "instance_id", "geometry", "primitive", "hit_kind"})
        pairs.push_back(make_accessor_pair(name));
    if (!has_attributes) return pairs;
    for (const char component : {'x', 'y'}) {
        pairs.push_back({fmt::format("as_uint(object_attributes_$id.values.{})", component),
                         fmt::format("as_uint(attributes.values.{})", component)});
    }
    return pairs;
}

std::string format_word_stores(const std::vector<AccessorPair>& pairs, std::string AccessorPair::* word,
                               std::string_view array) {
    std::string statements;
    for (std::size_t i = 0; i < pairs.size(); ++i)
        statements += fmt::format("{}[{}] = {};\n", array, i, pairs[i].*word);
    return statements;
}

void compare_accessors(RuleContext& context, Function& shader, const std::vector<AccessorPair>& pairs) {
    prepend_statements(
        shader,
        context.parse(
            R"({
        uint shader_words_$id[$count];
        $stores
        for (uint i_$id = 0u; i_$id < ${count}u; ++i_$id)
            check_word(${id}u, shader_words_$id[i_$id], incoming.object_words_$id[i_$id]);
    })",
            {{"count", pairs.size()},
             {"stores", context.expand(format_word_stores(pairs, &AccessorPair::shader_word, "shader_words_$id"))}}));
}

/// The object ray and the matrices are subject to rounding, so closest-hit shaders log them for the oracle to judge.
void log_object_builtins(RuleContext& context) {
    edit_sites(find_call_sites(context.module, "write_event"), [&](const Site& site) {
        if (site.function->name == "check_word" ||
            get_site_stages(context, site) != ShaderStages{ShaderStage::closest_hit})
            return;
        site.insert_before(context.parse(
            "if (get_builtin(get_ray_options($event.ray)) - 4u < 10u) $event.builtin = incoming.object_builtin_$id;",
            {{"event", get_call(site).operands[0].name}}));
    });
}

void read_accessors(RuleContext& context) {
    trace_with_hit_objects(context);
    // Triangles and boxes may have different attribute types.
    const bool has_attributes = context.module.find_global("triangle_attributes") == nullptr;
    if (has_attributes) context.declare("object_attributes Attributes object_attributes_$id;");
    const std::vector<AccessorPair> hit_pairs = get_accessor_pairs(context, true, has_attributes);
    const std::vector<AccessorPair> miss_pairs = get_accessor_pairs(context, false, false);

    std::vector<Variable>& fields = context.module.get_struct("Payload").fields;
    fields.push_back({make_array_type({BaseType::uint32}, static_cast<std::uint32_t>(hit_pairs.size())),
                      context.expand("object_words_$id")});
    fields.push_back({make_vector_type(BaseType::float32, 3), context.expand("object_builtin_$id")});
    log_object_builtins(context);
    for (const std::string& name : find_entry_points_using(context.module, "incoming")) {
        Function& shader = context.module.get_function(name);
        if (shader.stage != ShaderStage::any_hit)
            compare_accessors(context, shader, shader.stage == ShaderStage::miss ? miss_pairs : hit_pairs);
    }

    const auto format_stores = [](const std::vector<AccessorPair>& pairs) {
        return format_word_stores(pairs, &AccessorPair::object_word, "$payload.object_words_$id");
    };
    const std::string text = R"(
        if (is_hit_object_hit($object)) {
#if has_attributes
            @auxiliary get_hit_object_attributes($object, object_attributes_$id);
#endif
            float4x3 to_world_$id = get_hit_object_object_to_world($object);
            float4x3 to_object_$id = get_hit_object_world_to_object($object);
            uint selected_$id = get_builtin(get_ray_options(get_current_ray()));
            uint column_$id = (selected_$id + 2u) & 3u;
            $payload.object_builtin_$id = selected_$id < 10u ? to_world_$id[column_$id] : to_object_$id[column_$id];
            if (selected_$id == 4u) $payload.object_builtin_$id = get_hit_object_object_origin($object);
            if (selected_$id == 5u) $payload.object_builtin_$id = get_hit_object_object_direction($object);
    )" + format_stores(hit_pairs) +
                             "} else {" + format_stores(miss_pairs) + "}";
    edit_sites(find_primary_calls(context, {"invoke_hit_object"}), [&](const Site& site) {
        const std::vector<Expression>& operands = get_call(site).operands;
        site.insert_before(context.parse(
            text, {{"object", operands[0]}, {"payload", operands[1].name}, {"has_attributes", has_attributes}}));
    });
}

}  // namespace

std::vector<Rule> get_hit_object_accessor_rules() {
    return {make_program_rule(TransformationType::hit_object_accessors, nullptr, read_accessors)};
}

}  // namespace rayfuzz::shaders
