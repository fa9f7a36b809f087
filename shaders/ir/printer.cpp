#include "shaders/ir/printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/names.h"
#include "base/text.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::size_t max_line_length = 170;
constexpr int unary_precedence = 11;
constexpr int primary_precedence = 12;

bool is_bitwise_operator(std::string_view name) {
    return name == "&" || name == "|" || name == "^" || name == "<<" || name == ">>";
}

/// Returns true if readers expect parentheses around `operand` although C needs none.
bool needs_clarifying_parentheses(const Expression& parent, const Expression& operand) {
    return operand.kind == ExpressionKind::binary && operand.name != parent.name &&
           (is_bitwise_operator(parent.name) || is_bitwise_operator(operand.name) || operand.name == "&&");
}

bool fits_on_header_line(const Block& body) {
    return body.size() == 1 && body[0].blocks.empty() && body[0].kind != StatementKind::declare &&
           body[0].label.empty();
}

/// A spelling in parentheses needs none as a whole condition or value.
std::string remove_outer_parentheses(const std::string& text) {
    int depth = 0;
    for (std::size_t i = 0; i + 1 < text.size(); ++i) {
        depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
        if (depth == 0) return text;
    }
    return depth == 0 ? text : text.substr(1, text.size() - 2);
}

std::string make_indentation(std::size_t depth) {
    return std::string(4 * depth, ' ');  // NOLINT(*-return-braced-init-list)
}

}  // namespace

int get_precedence(std::string_view binary_operator) {
    constexpr std::pair<std::string_view, int> precedences[] = {
        {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},  {">", 7},
        {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    for (const auto& [name, precedence] : precedences) {
        if (name == binary_operator) return precedence;
    }
    return 0;
}

std::string format_dimensions(const Type& type) {
    const std::string text = format_type(type);
    return type.is_array() ? text.substr(text.find('[')) : "";
}

std::string format_number(const Expression& literal) {
    const BaseType base = literal.type.base;
    if (base == BaseType::boolean) return literal.bits != 0 ? "true" : "false";
    if (is_signed_integer(base)) return std::to_string(get_signed_value(literal));
    // Large values are usually masks.
    if (is_integer(base))
        return literal.bits >= 1024 ? fmt::format("0x{:X}", literal.bits) : std::to_string(literal.bits);
    const double value = get_floating_point_value(literal);
    const std::string text =
        base == BaseType::float64 ? fmt::to_string(value) : fmt::to_string(static_cast<float>(value));
    return text.find_first_of(".e") == text.npos ? text + ".0" : text;
}

std::string Printer::format_type_name(const Type& type) const {
    return format_type(type);
}

std::string Printer::format_literal(const Expression& literal) const {
    return format_number(literal) + std::string(get_literal_suffix(literal.type.base));
}

std::string Printer::format_construct(const Expression& construct) const {
    return fmt::format("{}{}({})", format_type_name(construct.type.get_innermost_type()),
                       format_dimensions(construct.type), format_operands(construct));
}

std::string Printer::format_element(const Expression& element) const {
    return fmt::format("{}[{}]", format_primary(element.operands[0]), format_expression(element.operands[1]));
}

std::string Printer::format_call(const Expression& call) const {
    return fmt::format("{}({})", call.name, format_operands(call));
}

std::string Printer::format_variable(const Variable& variable) const {
    constexpr std::string_view qualifiers[] = {"", "out ", "inout ", "precise "};
    return fmt::format("{}{} {}{}", qualifiers[static_cast<std::size_t>(variable.qualifier)],
                       format_type_name(variable.type.get_innermost_type()), variable.name,
                       format_dimensions(variable.type));
}

std::string Printer::format_signature(const Function& function) const {
    return fmt::format("{}{} {}({})", format_type_name(function.return_type.get_innermost_type()),
                       format_dimensions(function.return_type), function.name, format_parameters(function));
}

std::string Printer::format_label(const std::string& label) const {
    return fmt::format("@{} ", label);
}

std::string Printer::format_operands(const Expression& expression) const {
    std::string text;
    for (const Expression& operand : expression.operands)
        text += (text.empty() ? "" : ", ") + format_expression(operand);
    return text;
}

std::string Printer::format_parameters(const Function& function) const {
    std::string text;
    for (const Variable& parameter : function.parameters)
        text += (text.empty() ? "" : ", ") + format_variable(parameter);
    return text;
}

std::string Printer::expand_spelling(std::string_view spelling, const Expression& call) const {
    std::string text;
    for (std::size_t open = spelling.find('{'); open != spelling.npos; open = spelling.find('{')) {
        const std::size_t close = spelling.find('}', open);
        const std::string_view field = spelling.substr(open + 1, close - open - 1);
        text += spelling.substr(0, open);
        spelling.remove_prefix(close + 1);
        const std::optional<std::uint64_t> index = parse_unsigned(field);
        const bool is_delimited =
            (text.ends_with('(') || text.ends_with('[') || text.ends_with(", ")) && spelling.find_first_of(",)]") == 0;
        if (index)
            text += format_operand(call.operands.at(*index), is_delimited ? 0 : primary_precedence);
        else
            text += format_spelling_field(field, call);
    }
    return text + std::string(spelling);
}

std::string Printer::format_spelling_field(std::string_view field, const Expression& call) const {
    throw IrError(fmt::format("the spelling of `{}` has the unknown field `{}`", call.name, field));
}

std::string Printer::format_operand(const Expression& operand, int min_precedence) const {
    const std::string text = format_expression(operand);
    int precedence = primary_precedence;
    if (operand.kind == ExpressionKind::select)
        precedence = 0;
    else if (operand.kind == ExpressionKind::binary)
        precedence = get_precedence(operand.name);
    else if (operand.kind == ExpressionKind::unary || text.starts_with('-'))
        precedence = unary_precedence;
    return precedence < min_precedence ? '(' + text + ')' : text;
}

std::string Printer::format_primary(const Expression& expression) const {
    return format_operand(expression, primary_precedence);
}

std::string Printer::format_expression(const Expression& expression) const {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.kind) {
        case ExpressionKind::literal: return format_literal(expression);
        case ExpressionKind::variable: return expression.name;
        case ExpressionKind::member: return format_primary(operands[0]) + '.' + expression.name;
        case ExpressionKind::index: return format_element(expression);
        case ExpressionKind::unary: return expression.name + format_primary(operands[0]);
        case ExpressionKind::construct: return format_construct(expression);
        case ExpressionKind::call: return format_call(expression);
        case ExpressionKind::select:
            return fmt::format("{} ? {} : {}", format_operand(operands[0], 1), format_operand(operands[1], 1),
                               format_expression(operands[2]));
        case ExpressionKind::binary: break;
    }
    const auto format_side = [&](std::size_t side) {
        return needs_clarifying_parentheses(expression, operands[side])
                   ? format_primary(operands[side])
                   : format_operand(operands[side], get_precedence(expression.name) + static_cast<int>(side));
    };
    return fmt::format("{} {} {}", format_side(0), expression.name, format_side(1));
}

std::string Printer::format_simple_statement(const Statement& statement) const {
    std::string last =
        statement.expressions.empty() ? "" : remove_outer_parentheses(format_expression(statement.expressions.back()));
    const std::string& operation = statement.operation;
    switch (statement.kind) {
        case StatementKind::declare: return format_variable(statement.variable) + (last.empty() ? "" : " = " + last);
        case StatementKind::assign:
            if (last == "1u" && (operation == "+" || operation == "-"))
                return operation + operation + format_expression(statement.expressions[0]);
            return fmt::format("{} {}= {}", format_expression(statement.expressions[0]), operation, last);
        case StatementKind::break_out: return "break";
        case StatementKind::continue_loop: return "continue";
        case StatementKind::return_value: return last.empty() ? "return" : "return " + last;
        default: return last;
    }
}

std::string Printer::format_body(const Block& body, std::size_t depth, bool allows_single_line) const {
    if (allows_single_line && fits_on_header_line(body)) return format_simple_statement(body[0]) + ';';
    return body.empty() ? "{}" : fmt::format("{{\n{}{}}}", format_block(body, depth + 1), make_indentation(depth));
}

// The result has neither the first line's indentation nor the last line's end.
std::string Printer::format_statement(const Statement& statement, std::size_t depth) const {
    if (statement.blocks.empty()) return format_simple_statement(statement) + ';';
    const std::vector<Block>& blocks = statement.blocks;
    if (statement.kind == StatementKind::block) return format_body(blocks[0], depth, false);
    const std::string condition = remove_outer_parentheses(format_expression(statement.expressions[0]));
    if (statement.kind == StatementKind::do_while)
        return fmt::format("do {} while ({});", format_body(blocks[0], depth, false), condition);
    if (statement.kind == StatementKind::if_else) {
        const Block& other = blocks[1];
        std::string text = fmt::format("if ({}) {}", condition, format_body(blocks[0], depth, other.empty()));
        if (other.empty()) return text;
        const bool is_chain = other.size() == 1 && other[0].kind == StatementKind::if_else && other[0].label.empty();
        return text + " else " + (is_chain ? format_statement(other[0], depth) : format_body(other, depth, false));
    }
    if (statement.kind == StatementKind::loop) {
        const std::string body = format_body(blocks[0], depth, true);
        if (blocks[1].empty() && blocks[2].empty()) return fmt::format("while ({}) {}", condition, body);
        const auto format_clause = [&](const Block& clause) {
            return clause.empty() ? "" : format_simple_statement(clause[0]);
        };
        return fmt::format("for ({}; {}; {}) {}", format_clause(blocks[1]), condition, format_clause(blocks[2]), body);
    }
    std::string text = fmt::format("switch ({}) {{\n", condition);
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const bool is_default = i + 1 == blocks.size();
        if (is_default && blocks[i].empty()) break;
        text += fmt::format("{}{}: {}\n", make_indentation(depth + 1),
                            is_default ? "default" : "case " + format_expression(statement.expressions[i + 1]),
                            format_body(blocks[i], depth + 1, true));
    }
    return text + make_indentation(depth) + '}';
}

std::string Printer::format_block(const Block& block, std::size_t depth) const {
    std::string text;
    for (const Statement& statement : block) {
        text += make_indentation(depth) + (statement.label.empty() ? "" : format_label(statement.label)) +
                format_statement(statement, depth) + '\n';
    }
    return text;
}

std::string Printer::format_function(const Function& function) const {
    const std::string signature = format_signature(function);
    if (fits_on_header_line(function.body)) {
        std::string line = fmt::format("{} {{ {}; }}\n", signature, format_simple_statement(function.body[0]));
        if (line.size() <= max_line_length) return line;
    }
    return fmt::format("{} {}\n", signature, format_body(function.body, 0, false));
}

std::string Printer::format_struct(const Struct& structure) const {
    std::vector<std::string> declarations;
    for (std::size_t i = 0; i < structure.fields.size(); ++i) {
        const Variable& field = structure.fields[i];
        if (i > 0 && !field.type.is_array() && field.type == structure.fields[i - 1].type)
            declarations.back() += ", " + field.name;
        else
            declarations.push_back(format_variable(field));
    }
    std::string line = fmt::format("struct {} {{ {}; }};\n", structure.name, fmt::join(declarations, "; "));
    if (line.size() <= max_line_length) return line;
    return fmt::format("struct {} {{\n    {};\n}};\n", structure.name, fmt::join(declarations, ";\n    "));
}

std::string format_module(const Module& module) {
    const Printer printer;
    std::string text;
    for (const Struct& structure : module.structs) text += printer.format_struct(structure);
    for (const Global& global : module.globals) {
        text +=
            fmt::format("{}{} {} {}{};\n", get_name(global.storage),
                        is_buffer(global.storage) ? fmt::format("({})", global.binding) : "", format_type(global.type),
                        global.name, global.initializer ? " = " + printer.format_expression(*global.initializer) : "");
    }
    for (const Function& function : module.functions) {
        if (function.is_accessor) text += "accessor ";
        if (function.stage) text += fmt::format("entry({}) ", get_name(*function.stage));
        text += printer.format_function(function);
    }
    return text;
}

}  // namespace rayfuzz::shaders
