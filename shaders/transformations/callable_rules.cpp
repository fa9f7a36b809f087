// Adds callable shaders and calls of them.
#include <fmt/format.h>

#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

/// No rule adds a call to an existing callable shader, so there are no cycles.
std::vector<Site> find_callable_insertion_points(RuleContext& context) {
    using enum ShaderStage;
    return find_insertion_points(context, {ray_generation, closest_hit, miss});
}

/// Adds a callable shader that checks its data, runs `nested_call`, and writes new data. Returns the statements that
/// call it and check the result.
std::string add_callable_shader(RuleContext& context, const std::string& nested_call) {
    const DataType data = generate_data_type(context);
    const std::string shader = context.make_name("callable");
    const std::string argument = shader + "_argument", parameter = shader + "_parameter";
    const std::string key = fmt::format("$key + {}u", 2 * context.shape.groups.size()), result_key = key + " + 1u";
    const Placeholders placeholders = {
        {"shader", shader},
        {"Data", context.make_name("CallData")},
        {"type", data.type},
        {"argument", argument},
        {"parameter", parameter},
        {"record", find_groups(context.shape, GroupRole::callable).size()},
        {"nested_call", nested_call},
        {"store_argument", format_store(context, data, argument + ".data", key)},
        {"check_parameter", format_check(context, data.scalars, parameter + ".data", key)},
        {"store_result", format_store(context, data, parameter + ".data", result_key)},
        {"check_result", format_check(context, data.scalars, argument + ".data", result_key)}};
    context.declare(R"(
        struct $Data { $type data; };
        callable_data $Data $argument;
        incoming_callable_data $Data $parameter;
        entry(callable) void $shader() { $nested_call $check_parameter $store_result })",
                    placeholders);
    context.shape.groups.push_back({GroupRole::callable, shader});
    return context.expand("$store_argument @auxiliary call_shader(${record}u, $argument); $check_result", placeholders);
}

void call_new_callable(RuleContext& context, const Site& site) {
    site.insert_before(context.parse(add_callable_shader(context, "")));
}

void call_callable_chain(RuleContext& context, const Site& site) {
    const std::uint32_t depth = 2 + context.parameters.size / 6;
    std::string call;
    for (std::uint32_t level = 0; level < depth; ++level) call = add_callable_shader(context, call);
    site.insert_before(context.parse(call));
    context.shape.callable_depth = std::max(context.shape.callable_depth, depth);
    // The default stack size of both APIs has room for two callable shaders.
    if (depth > 2) context.shape.stack_size = StackSize::computed;
}

/// Callable record 0 adds one to its data.
void call_callable_repeatedly(RuleContext& context, const Site& site) {
    context.declare("callable_data CallData counter_$id;");
    site.insert_before(context.parse(R"({
        counter_$id.value = $key;
        for (uint i_$id = 0u; i_$id < $key % ${modulus}u; ++i_$id) {
            @auxiliary call_shader(0u, counter_$id);
        }
        check_word(${id}u, $key + $key % ${modulus}u, counter_$id.value);
    })",
                                     {{"modulus", 3 + context.parameters.size / 4}}));
}

}  // namespace

std::vector<Rule> get_callable_rules() {
    using enum TransformationType;
    return {make_site_rule(callable_data, find_callable_insertion_points, call_new_callable),
            make_site_rule(callable_chain, find_callable_insertion_points, call_callable_chain),
            make_site_rule(repeated_callable, find_callable_insertion_points, call_callable_repeatedly)};
}

}  // namespace rayfuzz::shaders
