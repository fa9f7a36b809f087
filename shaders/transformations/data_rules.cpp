// Adds data to shader records, and data of 16 or 64 bits to any storage class.
#include <bit>

#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

std::vector<Site> find_record_insertion_points(RuleContext& context) {
    return find_insertion_points(context, ShaderStages::between(ShaderStage::ray_generation, ShaderStage::callable));
}

Expression choose_record_value(RuleContext& context, const DataScalar& scalar) {
    const std::uint32_t number = 1 + scalar.index + context.choose_below(1000);
    switch (scalar.base) {
        case BaseType::boolean: return make_bool(number % 2 == 1);
        case BaseType::float16:
        case BaseType::float32:
            return make_literal(scalar.base, std::bit_cast<std::uint32_t>(static_cast<float>(number)));
        case BaseType::float64:
            return make_literal(scalar.base, std::bit_cast<std::uint64_t>(static_cast<double>(number)));
        default: return make_literal(scalar.base, number * std::uint64_t{0x0003'0005'0007'0009});
    }
}

void add_record_field(RuleContext& context, const Site& site) {
    const DataType data = generate_data_type(context, 3 + context.parameters.size / 2);
    context.module.get_struct("Record").fields.push_back({data.type, context.expand("data_$id")});
    std::vector<Expression> values;
    for (const DataScalar& scalar : data.scalars) {
        values.push_back(choose_record_value(context, scalar));
        context.program.record_values.push_back(values.back().bits);
    }
    const auto get_expected = [&](const DataScalar& scalar) { return Snippet(values[scalar.index]).text; };
    site.insert_before(context.parse(format_check(context, data.scalars, "record.data_$id", get_expected)));
}

/// Applies one of the rules that generate a type, with the scalar types of `bit_count` bits that the device has.
bool add_data_of_width(RuleContext& context, std::uint32_t bit_count) {
    for (const auto& [base, feature] : {std::pair{BaseType::uint16, ShaderFeature::int16},
                                        {BaseType::int16, ShaderFeature::int16},
                                        {BaseType::float16, ShaderFeature::float16},
                                        {BaseType::uint64, ShaderFeature::int64},
                                        {BaseType::int64, ShaderFeature::int64},
                                        {BaseType::float64, ShaderFeature::float64}}) {
        if (get_bit_count(base) == bit_count && context.program.target.features.has(feature))
            context.required_scalar_types.push_back(base);
    }
    using enum TransformationType;
    const auto type = context.choose_from<TransformationType>({payload_fields, payload_partial_write,
                                                               payload_indexed_write, attribute_fields, callable_data,
                                                               record_fields, live_values, live_array, live_global});
    if (applies_to(type, context.program.target.api) && get_rule(type).apply(context)) return true;
    return get_rule(live_values).apply(context);
}

}  // namespace

std::vector<Rule> get_data_rules() {
    using enum TransformationType;
    return {make_site_rule(record_fields, find_record_insertion_points, add_record_field),
            {data_16_bit, [](RuleContext& context) { return add_data_of_width(context, 16); }},
            {data_64_bit, [](RuleContext& context) { return add_data_of_width(context, 64); }}};
}

}  // namespace rayfuzz::shaders
