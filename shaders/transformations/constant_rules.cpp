// Changes what a compiler knows about the arguments of a call, and which events keep code alive.
#include <bit>
#include <utility>

#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

struct ScalarOperand {
    std::size_t index = 0;
    std::vector<std::uint32_t> common_values;  ///< The bits of values that are valid and that cases often have.
};

std::vector<ScalarOperand> get_scalar_operands(const Expression& call) {
    const std::vector<std::uint32_t> flags = {0, 0x01, 0x02, 0x04, 0x10, 0x20, 0x40, 0x80}, masks = {0xFF, 0, 1};
    const std::vector<std::uint32_t> tmin = {0}, tmax = {std::bit_cast<std::uint32_t>(infinity)};
    if (call.name == "trace_ray" || call.name == "trace_hit_object") {
        const std::size_t first = call.name == "trace_ray" ? 1 : 2;
        return {{first, flags},      {first + 1, masks}, {first + 2, {0, 1}}, {first + 3, {1, 0}},
                {first + 4, {0, 1}}, {first + 6, tmin},  {first + 8, tmax}};
    }
    if (call.name == "begin_query") return {{2, flags}, {3, masks}, {5, tmin}, {7, tmax}};
    if (call.name == "report_hit") return {{1, {0, 1, 127}}, {0, {std::bit_cast<std::uint32_t>(1.0F)}}};
    if (call.name == "call_shader") return {{0, {0}}};
    return {};
}

enum class OperandKind : std::uint8_t { constant, variable };

std::vector<ScalarOperand> find_operands(const Module& module, const Expression& call, OperandKind kind) {
    std::vector<ScalarOperand> operands = get_scalar_operands(call);
    std::erase_if(operands, [&](const ScalarOperand& operand) {
        const bool is_variable = has_expression(call.operands[operand.index], [&](const Expression& part) {
            if (part.kind == ExpressionKind::call) return part.name != "as_float";
            return part.kind == ExpressionKind::variable && module.find_global(part.name) == nullptr;
        });
        // The base program passes its constant flags down as a parameter.
        const bool has_constant = has_expression(
            call.operands[operand.index], [&](const Expression& part) { return part.is_variable("constant_flags"); });
        return kind == OperandKind::variable ? !is_variable : is_variable && !has_constant;
    });
    return operands;
}

template <OperandKind Kind>
std::vector<Site> find_calls_with_operands(RuleContext& context) {
    return find_reachable_sites(context, [&](const Statement& statement) {
        const Expression* call = find_statement_call(statement);
        return call != nullptr && !find_operands(context.module, *call, Kind).empty();
    });
}

/// Returns adjacent operands. Their number grows with the transformation's size.
std::vector<ScalarOperand> choose_operands(RuleContext& context, const Site& site, OperandKind kind) {
    std::vector<ScalarOperand> operands = find_operands(context.module, get_call(site), kind);
    std::ranges::rotate(operands, operands.begin() + context.choose_below(operands.size()));
    operands.resize(std::min<std::size_t>(operands.size(), 1 + context.parameters.size / 2));
    return operands;
}

std::string format_operand_bits(const Expression& operand) {
    return expand_placeholders(operand.type.base == BaseType::float32 ? "as_uint($value)" : "($value)",
                               {{"value", operand}});
}

void set_operand_bits(Expression& operand, const std::string& bits) {
    operand = parse_expression(operand.type.base == BaseType::float32 ? "as_float($bits)" : "$bits", {{"bits", bits}});
}

/// Adds a copy of the call with constant arguments, which runs if the arguments have those values.
void add_constant_call(RuleContext& context, const Site& site, bool is_specialized) {
    Expression constant_call = get_call(site);
    std::string condition;
    for (const ScalarOperand& operand : choose_operands(context, site, OperandKind::variable)) {
        std::string value = std::to_string(context.choose_from(operand.common_values)) + "u";
        if (is_specialized) {
            const std::string name = context.make_name("ARGUMENT");
            context.declare("specialization uint $name = $value;",
                            {{"name", name}, {"value", std::exchange(value, name)}});
        }
        Expression& argument = constant_call.operands[operand.index];
        condition += (condition.empty() ? "" : " && ") + format_operand_bits(argument) + " == " + value;
        set_operand_bits(argument, value);
    }
    Block replacement = wrap_call(context, site.get_statement(), "if ($condition) { $call } else { $call }",
                                  {{"condition", condition}});
    *find_statement_call(replacement.back().blocks[0][0].blocks[0][0]) = constant_call;
    site.replace(std::move(replacement));
}

void add_literal_call(RuleContext& context, const Site& site) {
    add_constant_call(context, site, false);
}

void add_specialized_call(RuleContext& context, const Site& site) {
    add_constant_call(context, site, true);
}

void hide_constants(RuleContext& context, const Site& site) {
    for (const ScalarOperand& operand : choose_operands(context, site, OperandKind::constant)) {
        Expression& argument = get_call(site).operands[operand.index];
        set_operand_bits(argument, context.expand("$bits + $zero", {{"bits", format_operand_bits(argument)}}));
    }
}

void compute_arguments(RuleContext& context, const Site& site) {
    for (const ScalarOperand& operand : choose_operands(context, site, OperandKind::variable)) {
        Expression& argument = get_call(site).operands[operand.index];
        // The product of the two factors is 1 modulo 2^32.
        const auto text = context.choose_from<const char*>({"$bits ^ $key ^ $opaque_key",
                                                            "($bits * 3u + $key - $opaque_key) * 0xAAAAAAABu",
                                                            "($bits & 0xFFFF00FFu) + ($bits & 0xFF00u + $zero)"});
        set_operand_bits(argument, context.expand(text, {{"bits", format_operand_bits(argument)}}));
    }
}

bool logs_every_stage(const RuleContext& context) {
    return context.shape.omitted_stages == Stages();
}

/// The stage of each event is a constant after inlining, so a compiler removes the code that fills an omitted one.
void omit_events(RuleContext& context) {
    const Stages procedural = Stage::intersection | Stage::report;
    context.shape.omitted_stages =
        context.choose_from<Stages>({procedural | Stage::any_hit | Stage::done, procedural | Stage::any_hit, procedural,
                                     Stage::any_hit, Stage::report});
    prepend_statements(context.module.get_function("write_event"),
                       context.parse("if ((e.stage & ${stages}u) != 0u) return;",
                                     {{"stages", unsigned{context.shape.omitted_stages.bits()}}}));
}

}  // namespace

std::vector<Rule> get_constant_rules() {
    using enum TransformationType;
    return {
        make_site_rule(literal_argument, find_calls_with_operands<OperandKind::variable>, add_literal_call),
        make_site_rule(specialization_constant, find_calls_with_operands<OperandKind::variable>, add_specialized_call),
        make_site_rule(runtime_constant, find_calls_with_operands<OperandKind::constant>, hide_constants),
        make_site_rule(computed_argument, find_calls_with_operands<OperandKind::variable>, compute_arguments),
        make_program_rule(less_logging, logs_every_stage, omit_events)};
}

}  // namespace rayfuzz::shaders
