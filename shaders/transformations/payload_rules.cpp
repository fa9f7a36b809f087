// Adds data to the payload. Between shaders, the data is a function of the ray's key and of the payload's count, which
// the oracle checks. So every shader and every caller can verify it, whatever the other transformations did.
#include <utility>

#include <fmt/format.h>

#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

struct PayloadField {
    DataType data;
    std::vector<DataScalar> written;  ///< Each shader writes these.
    std::vector<DataScalar> kept;     ///< Only the caller writes these.
};

std::string format_payload_check(const RuleContext& context, const PayloadField& field, const std::string& payload) {
    const std::string variable = payload + ".data_$id";
    const std::string key = fmt::format("$key + get_payload_count({})", payload);
    return format_check(context, field.written, variable, key) +
           (field.kept.empty() ? "" : format_check(context, field.kept, variable, "$key"));
}

void add_payload_field(RuleContext& context, const PayloadField& field) {
    const auto format_update = [&](std::string_view variable, std::string_view key) {
        return field.kept.empty() ? format_store(context, field.data, variable, key)
                                  : format_scalar_stores(context, field.written, variable, key);
    };
    context.module.get_struct("Payload").fields.push_back({field.data.type, context.expand("data_$id")});
    Function& reset = context.module.get_function("reset_payload");
    if (!field.kept.empty())
        append_statements(reset, context.parse(format_scalar_stores(context, field.kept, "data.data_$id", "$key")));
    append_statements(reset, context.parse(format_update("data.data_$id", "$key")));

    for (const std::string& name : find_entry_points_using(context.module, "incoming")) {
        Function& shader = context.module.get_function(name);
        const std::string key = "$key + get_payload_count(incoming)";
        // An any-hit shader can exit as soon as it has counted itself.
        if (shader.stage == ShaderStage::any_hit)
            prepend_statements(shader, context.parse(format_update("incoming.data_$id", key + " + 1u")));
        else
            append_statements(shader, context.parse(format_update("incoming.data_$id", key)));
        // A shader that reads nothing must still preserve the field.
        if (!context.choose_one_in(3))
            prepend_statements(shader, context.parse(format_payload_check(context, field, "incoming")));
    }
    edit_sites(find_primary_calls(context, {"trace_ray", "invoke_hit_object"}), [&](const Site& site) {
        site.insert_after(context.parse(format_payload_check(context, field, get_call(site).operands.back().name)));
    });
}

void add_whole_payload_field(RuleContext& context) {
    const DataType data = generate_data_type(context);
    add_payload_field(context, {data, data.scalars, {}});
}

void add_partially_written_field(RuleContext& context) {
    const DataType data = generate_indexable_type(context);
    PayloadField field{data, {}, data.scalars};
    const auto written = field.kept.end() - 1 - context.choose_below(field.kept.size());
    field.written = {*written};
    field.kept.erase(written);
    add_payload_field(context, field);
}

void add_indexed_field(RuleContext& context) {
    PayloadField field{generate_indexable_type(context)};
    const std::uint32_t length = field.data.type.get_element_count();
    const std::size_t scalars_per_element = field.data.scalars.size() / length;
    for (DataScalar scalar : field.data.scalars) {
        const std::size_t element = scalar.index / scalars_per_element;
        scalar.path = fmt::format("[($key + {}u) % {}u{}", element, length, scalar.path.substr(scalar.path.find(']')));
        (element == 0 ? field.written : field.kept).push_back(scalar);
    }
    add_payload_field(context, field);
}

std::vector<Site> find_payload_calls(RuleContext& context) {
    return find_primary_calls(context, {"trace_ray", "trace_hit_object", "invoke_hit_object"});
}

void pass_second_payload(RuleContext& context, const Site& site) {
    context.declare("payload Payload second_payload_$id;");
    const Expression first =
        std::exchange(get_call(site).operands.back(), make_variable(context.expand("second_payload_$id")));
    wrap_call(context, site, R"(
        second_payload_$id = $first;
        $first.words[0] = $opaque_key;
        $call
        check_word(${id}u, $key, $first.words[0]);
        $first = second_payload_$id;)",
              {{"first", first.name}});
}

}  // namespace

std::vector<Rule> get_payload_rules() {
    using enum TransformationType;
    return {make_program_rule(payload_fields, nullptr, add_whole_payload_field),
            make_program_rule(payload_partial_write, nullptr, add_partially_written_field),
            make_program_rule(payload_indexed_write, nullptr, add_indexed_field),
            make_site_rule(second_payload, find_payload_calls, pass_second_payload)};
}

}  // namespace rayfuzz::shaders
