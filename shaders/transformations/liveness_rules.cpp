// Keeps values live across a call, and checks them after it.
#include <utility>

#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

void keep_data_live(RuleContext& context, const Site& site, const DataType& data, const std::string& declaration) {
    wrap_call(context, site, "$declaration $store $call $check",
              {{"declaration", declaration},
               {"store", format_store(context, data, "kept_$id", "$opaque_key")},
               {"check", format_check(context, data.scalars, "kept_$id", "$key")}});
}

void keep_local_live(RuleContext& context, const Site& site) {
    const DataType data = generate_data_type(context);
    keep_data_live(context, site, data, context.expand("$type kept_$id;", {{"type", data.type}}));
}

void keep_global_live(RuleContext& context, const Site& site) {
    const DataType data = generate_data_type(context);
    context.declare("invocation $type kept_$id;", {{"type", data.type}});
    keep_data_live(context, site, data, "");
}

void keep_array_live(RuleContext& context, const Site& site) {
    const DataType element = generate_data_type(context, 4);
    const std::uint32_t length = 3 + 3 * context.parameters.size;
    wrap_call(context, site, R"(
        $type kept_$id;
        for (uint i_$id = 0u; i_$id < ${length}u; ++i_$id) {
            uint index_$id = (i_$id + $opaque_key) % ${length}u;
            $store
        }
        $call
        for (uint i_$id = 0u; i_$id < ${length}u; ++i_$id) {
            uint index_$id = (i_$id + $key) % ${length}u;
            $check
        })",
              {{"type", make_array_type(element.type, length)},
               {"length", length},
               {"store", format_store(context, element, "kept_$id[index_$id]", "$key + i_$id")},
               {"check", format_check(context, element.scalars, "kept_$id[index_$id]", "$key + i_$id")}});
}

/// GPUs keep divergent Booleans as lane masks, which a call that regroups lanes must convert.
void keep_conditions_live(RuleContext& context, const Site& site) {
    const std::uint32_t count = 1 + context.parameters.size;
    std::string declarations, uses;
    for (std::uint32_t bit = 0; bit < count; ++bit) {
        const Placeholders placeholders = {{"name", context.make_name("condition")}, {"mask", 1U << bit}};
        declarations += context.expand("bool $name = ($opaque_key * 0x9E37u & ${mask}u) != 0u;", placeholders);
        uses += context.expand("if ($name) bits_$id |= ${mask}u;", placeholders);
    }
    wrap_call(context, site, R"(
        $declarations
        $call
        uint bits_$id = 0u;
        $uses
        check_word(${id}u, $key * 0x9E37u & ${mask}u, bits_$id);)",
              {{"declarations", declarations}, {"uses", uses}, {"mask", (1U << count) - 1}});
}

/// The values are the states of a generator, so each is too expensive to compute again after the call. They are summed
/// with a factor that is known only then.
void add_register_pressure(RuleContext& context, const Site& site) {
    const std::uint32_t count = 16 + 12 * context.parameters.size;
    std::string declarations, uses, previous = context.expand("$opaque_key");
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::string name = context.make_name("value");
        const Placeholders placeholders = {{"name", name}, {"previous", std::exchange(previous, name)}};
        declarations += context.expand("uint $name = ($previous ^ $previous >> 7u) * 0x9E3779B1u;", placeholders);
        uses += context.expand("actual_$id = actual_$id * factor_$id + $name;", placeholders);
    }
    wrap_call(context, site, R"(
        $declarations
        $call
        uint factor_$id = atomic_add(state[0], 0u) | 1u;
        uint actual_$id = 0u;
        $uses
        uint expected_$id = 0u;
        uint next_$id = $key;
        for (uint i_$id = 0u; i_$id < ${count}u; ++i_$id) {
            next_$id = (next_$id ^ next_$id >> 7u) * 0x9E3779B1u;
            expected_$id = expected_$id * factor_$id + next_$id;
        }
        check_word(${id}u, 0u, uint(actual_$id != expected_$id));)",
              {{"declarations", declarations}, {"uses", uses}, {"count", count}});
}

}  // namespace

std::vector<Rule> get_liveness_rules() {
    using enum TransformationType;
    return {make_site_rule(live_values, find_returning_calls, keep_local_live),
            make_site_rule(live_array, find_returning_calls, keep_array_live),
            make_site_rule(live_global, find_returning_calls, keep_global_live),
            make_site_rule(live_conditions, find_returning_calls, keep_conditions_live),
            make_site_rule(register_pressure, find_returning_calls, add_register_pressure)};
}

}  // namespace rayfuzz::shaders
