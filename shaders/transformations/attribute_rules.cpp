// Adds data to the attributes of procedural hits. It is a function of `attributes.values`, which the oracle checks.
#include "shaders/ir/memory_layout.h"
#include "shaders/transformations/generated_data.h"
#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::string_view attribute_key = "(as_uint(attributes.values.x) + 5u * as_uint(attributes.values.y)) >> 12u";

std::uint32_t get_free_attribute_scalar_count(const RuleContext& context) {
    const MemoryLayout layout = get_memory_layout(context.module, make_struct_type("Attributes"), LayoutRules::scalar);
    const bool has_64_bits = std::ranges::count(context.required_scalar_types, 64U, get_bit_count) > 0;
    return (max_attribute_size - layout.size) / (has_64_bits ? 8 : 4);
}

bool can_extend_attributes(const RuleContext& context) {
    // The rules for hit objects copy attributes without knowing the kind of primitive.
    return context.program.request.has_procedural_groups && get_free_attribute_scalar_count(context) > 1 &&
           std::ranges::count(context.module.globals, Storage::object_attributes, &Global::storage) == 0;
}

/// The attributes of a triangle are always two floats, so its hit groups get their own copies of the shaders.
void separate_triangle_shaders(RuleContext& context) {
    Module& module = context.module;
    if (module.find_global("triangle_attributes") != nullptr) return;
    context.declare(
        "struct TriangleAttributes { float2 values; }; hit_attributes TriangleAttributes triangle_attributes;");
    const auto use_copy = [&](std::string& shader) {
        if (shader.empty()) return;
        Function copy = module.get_function(shader);
        copy.name = shader = "triangle_" + shader;
        if (module.find_function(shader) != nullptr) return;
        module.functions.push_back(std::move(copy));
        for (const std::string& function : copy_call_tree(module, shader, "attributes", "_for_" + shader))
            rename_variable(module.get_function(function).body, "attributes", "triangle_attributes");
    };
    for (ShaderGroup& group : context.shape.groups) {
        if (!group.intersection.empty()) continue;
        use_copy(group.any_hit);
        use_copy(group.closest_hit);
    }
    remove_unused_entry_points(context.program);
}

DataType add_attribute_field(RuleContext& context) {
    separate_triangle_shaders(context);
    DataType data =
        generate_data_type(context, std::min(get_free_attribute_scalar_count(context), 3 + context.parameters.size));
    context.module.get_struct("Attributes").fields.push_back({data.type, context.expand("data_$id")});
    for (const std::string& name : find_entry_points_using(context.module, "attributes")) {
        Function& shader = context.module.get_function(name);
        if (shader.stage != ShaderStage::intersection)
            prepend_statements(
                shader, context.parse(format_check(context, data.scalars, "attributes.data_$id", attribute_key)));
    }
    return data;
}

void insert_after_attribute_writes(RuleContext& context, const std::string& text) {
    const auto is_write = [](const Statement& statement) {
        if (statement.kind != StatementKind::assign) return false;
        const Expression& target = statement.expressions[0];
        return target.name == "values" && target.operands[0].is_variable("attributes");
    };
    edit_sites(find_sites(context.module, is_write), [&](const Site& site) { site.insert_after(context.parse(text)); });
}

void add_whole_attribute_field(RuleContext& context) {
    const DataType data = add_attribute_field(context);
    insert_after_attribute_writes(context, format_store(context, data, "attributes.data_$id", attribute_key));
}

/// Writes other values first, and then corrects one scalar at a time, each in a branch of its own.
void add_partially_written_attributes(RuleContext& context) {
    const DataType data = add_attribute_field(context);
    std::string text = format_store(context, data, "attributes.data_$id", "$key");
    for (const DataScalar& scalar : data.scalars) {
        text += context.expand(
            "if ($zero <= $key % ${modulus}u) $store",
            {{"modulus", scalar.index + 2},
             {"store", format_scalar_stores(context, {&scalar, 1}, "attributes.data_$id", attribute_key)}});
    }
    insert_after_attribute_writes(context, text);
}

}  // namespace

std::vector<Rule> get_attribute_rules() {
    using enum TransformationType;
    return {make_program_rule(attribute_fields, can_extend_attributes, add_whole_attribute_field),
            make_program_rule(attribute_partial_write, can_extend_attributes, add_partially_written_attributes)};
}

}  // namespace rayfuzz::shaders
