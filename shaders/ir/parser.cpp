#include "shaders/ir/parser.h"

#include <algorithm>

#include "base/names.h"
#include "shaders/ir/lexer.h"
#include "shaders/ir/printer.h"

namespace rayfuzz::shaders {
namespace {

class Parser : public Lexer {
public:
    Parser(std::string_view text, const Placeholders& placeholders) : Lexer(expand_placeholders(text, placeholders)) {}

    /// Returns `result` if no text is left.
    template <class Result>
    Result finish(Result result) const {
        if (!is_at_end()) throw_error("expected the end");
        return result;
    }

    Type read_type() {
        const std::string name = take_identifier();
        Type type = find_builtin_type(name).value_or(make_struct_type(name));
        if (type.base == BaseType::ray_query && accept("<")) {
            type.query_flags = take_count();
            expect(">");
        }
        return read_dimensions(type);
    }

    Expression read_expression() {
        Expression condition = read_binary(1);
        if (!accept("?")) return condition;
        Expression select = make_parent(ExpressionKind::select, "", std::move(condition));
        select.operands.push_back(read_expression());
        expect(":");
        select.operands.push_back(read_expression());
        return select;
    }

    /// Reads up to the end of the text, a closing brace or a case label.
    Block read_statements() {
        Block block;
        while (!is_at_end() && peek() != "}" && peek() != "case" && peek() != "default") read_statement(block);
        return block;
    }

    /// The parameters' names are optional.
    Function read_signature() {
        Function function;
        function.is_accessor = accept("accessor");
        if (accept("entry")) {
            expect("(");
            function.stage = find_by_name<ShaderStage>(peek());
            if (!function.stage) throw_error("expected a shader stage");
            take();
            expect(")");
        }
        function.return_type = read_type();
        function.name = take_identifier();
        read_list([&] {
            Variable& parameter = function.parameters.emplace_back(read_qualified_type());
            if (is_identifier(peek())) parameter = read_declarator(parameter);
        });
        return function;
    }

    void read_declaration(Module& module) {
        if (accept("struct")) return read_struct(module.structs.emplace_back());
        if (const std::optional<Storage> storage = find_by_name<Storage>(peek()); storage && peek()[0] >= 'a') {
            take();
            return read_globals(module, *storage);
        }
        Function& function = module.functions.emplace_back(read_signature());
        function.body = read_braces();
    }

private:
    static Expression make_parent(ExpressionKind kind, std::string_view name, Expression operand) {
        Expression parent{.kind = kind, .name = std::string(name)};
        parent.operands.push_back(std::move(operand));
        return parent;
    }

    template <class ReadItem>
    void read_list(const ReadItem& read_item) {
        expect("(");
        for (bool is_first = true; !accept(")"); is_first = false) {
            if (!is_first) expect(",");
            read_item();
        }
    }

    Type read_dimensions(Type type) {
        for (std::ptrdiff_t i = 0; accept("["); ++i) {
            type.dimensions.insert(type.dimensions.begin() + i, peek() == "]" ? 0 : take_count());
            expect("]");
        }
        return type;
    }

    Variable read_qualified_type() {
        using enum Qualifier;
        const Qualifier qualifier = accept("out") ? out : accept("inout") ? inout : accept("precise") ? precise : none;
        return {.type = read_type(), .qualifier = qualifier};
    }

    Variable read_declarator(Variable variable) {
        variable.name = take_identifier();
        variable.type = read_dimensions(variable.type);
        return variable;
    }

    void read_struct(Struct& structure) {
        structure.name = take_identifier();
        expect("{");
        while (!accept("}")) {
            const Variable typed = read_qualified_type();
            do structure.fields.push_back(read_declarator(typed));
            while (accept(","));
            expect(";");
        }
        expect(";");
    }

    void read_globals(Module& module, Storage storage) {
        std::uint32_t binding = 0;
        if (peek() == "(") read_list([&] { binding = take_count(); });
        const Variable typed = read_qualified_type();
        do {
            const Variable variable = read_declarator(typed);
            module.globals.push_back({storage, variable.type, variable.name,
                                      accept("=") ? std::optional(read_expression()) : std::nullopt, binding});
        } while (accept(","));
        expect(";");
    }

    /// Returns the token after the next identifier and its array lengths or query flags.
    std::string_view peek_past_type() const {
        std::size_t offset = peek() == "RayQuery" && peek(1) == "<" ? 4 : 1;
        while (peek(offset) == "[" && peek(offset + 2) == "]") offset += 3;
        return peek(offset);
    }

    Expression read_primary() {
        if (accept("(")) {
            Expression inner = read_expression();
            expect(")");
            return inner;
        }
        if (peek() == "true" || peek() == "false") return make_bool(take() == "true");
        if (!is_identifier(peek())) return take_number();
        if (peek_past_type() != "(") return make_variable(take_identifier());
        const bool is_type = peek()[0] <= 'Z' || find_builtin_type(peek());
        Expression call = is_type ? Expression{.kind = ExpressionKind::construct, .type = read_type()}
                                  : Expression{.kind = ExpressionKind::call, .name = take_identifier()};
        read_list([&] { call.operands.push_back(read_expression()); });
        return call;
    }

    Expression read_unary() {
        if (peek() == "-" || peek() == "!" || peek() == "~") {
            const std::string_view name = take();
            return make_parent(ExpressionKind::unary, name, read_unary());
        }
        for (Expression expression = read_primary();;) {
            if (accept(".")) {
                expression = make_parent(ExpressionKind::member, take_identifier(), std::move(expression));
            } else if (accept("[")) {
                expression = make_parent(ExpressionKind::index, "", std::move(expression));
                expression.operands.push_back(read_expression());
                expect("]");
            } else {
                return expression;
            }
        }
    }

    Expression read_binary(int min_precedence) {
        Expression left = read_unary();
        for (int precedence = 0; (precedence = get_precedence(peek())) >= min_precedence;) {
            left = make_parent(ExpressionKind::binary, take(), std::move(left));
            left.operands.push_back(read_binary(precedence + 1));
        }
        return left;
    }

    Expression read_condition() {
        expect("(");
        Expression condition = read_expression();
        expect(")");
        return condition;
    }

    Block read_braces() {
        expect("{");
        Block block = read_statements();
        expect("}");
        return block;
    }

    static Block remove_outer_braces(Block block) {
        if (block.size() != 1 || block[0].kind != StatementKind::block || !block[0].label.empty()) return block;
        return std::move(block[0].blocks[0]);
    }

    Block read_body() {
        Block body;
        read_statement(body);
        return remove_outer_braces(std::move(body));
    }

    /// Reads declarations, an assignment or a call, and then `terminator`.
    Block read_simple_statements(std::string_view terminator) {
        Block block;
        if (accept(terminator)) return block;
        if (is_identifier(peek()) && is_identifier(peek_past_type())) {
            const Variable typed = read_qualified_type();
            do {
                block.push_back({.kind = StatementKind::declare, .variable = read_declarator(typed)});
                if (accept("=")) block.back().expressions.push_back(read_expression());
            } while (accept(","));
        } else if (peek() == "++" || peek() == "--") {
            const std::string operation(take().substr(1));
            block.push_back({StatementKind::assign, {read_unary(), make_uint(1)}, {}, {}, operation});
        } else {
            Statement& statement = block.emplace_back(Statement{StatementKind::call, {read_unary()}});
            if (peek().ends_with('=')) {
                statement.kind = StatementKind::assign;
                statement.operation = take();
                statement.operation.pop_back();
                statement.expressions.push_back(read_expression());
            }
        }
        expect(terminator);
        return block;
    }

    Statement read_for_loop() {
        expect("(");
        Statement loop{.kind = StatementKind::loop, .blocks = {{}, read_simple_statements(";"), {}}};
        loop.expressions.push_back(peek() == ";" ? make_bool(true) : read_expression());
        expect(";");
        loop.blocks[2] = read_simple_statements(")");
        loop.blocks[0] = read_body();
        return loop;
    }

    Statement read_switch() {
        Statement statement{StatementKind::switch_cases, {read_condition()}};
        const auto read_case = [&] {
            expect(":");
            return remove_outer_braces(read_statements());
        };
        expect("{");
        while (accept("case")) {
            statement.expressions.push_back(take_number());
            statement.blocks.push_back(read_case());
        }
        statement.blocks.push_back(accept("default") ? read_case() : Block());
        expect("}");
        return statement;
    }

    std::optional<Statement> read_control_statement() {
        using enum StatementKind;
        if (peek() == "{") return Statement{block, {}, {read_braces()}};
        if (accept("if"))
            return Statement{if_else, {read_condition()}, {read_body(), accept("else") ? read_body() : Block()}};
        if (accept("while")) return Statement{loop, {read_condition()}, {read_body(), {}, {}}};
        if (accept("for")) return read_for_loop();
        if (accept("switch")) return read_switch();
        Statement statement;
        if (accept("do")) {
            statement = {do_while, {}, {read_body()}};
            expect("while");
            statement.expressions.push_back(read_condition());
        } else if (accept("return")) {
            statement.kind = return_value;
            if (peek() != ";") statement.expressions.push_back(read_expression());
        } else if (peek() == "break" || peek() == "continue") {
            statement.kind = take() == "break" ? break_out : continue_loop;
        } else {
            return std::nullopt;
        }
        expect(";");
        return statement;
    }

    void read_statement(Block& block) {
        const std::string label = accept("@") ? take_identifier() : "";
        const std::size_t first = block.size();
        if (std::optional<Statement> statement = read_control_statement())
            block.push_back(std::move(*statement));
        else
            std::ranges::move(read_simple_statements(";"), std::back_inserter(block));
        if (first < block.size()) block[first].label = label;
    }
};

}  // namespace

Type parse_type(std::string_view text) {
    Parser parser(text, {});
    return parser.finish(parser.read_type());
}

Expression parse_expression(std::string_view text, const Placeholders& placeholders) {
    Parser parser(text, placeholders);
    return parser.finish(parser.read_expression());
}

Block parse_block(std::string_view text, const Placeholders& placeholders) {
    Parser parser(text, placeholders);
    return parser.finish(parser.read_statements());
}

Function parse_signature(std::string_view text) {
    Parser parser(text, {});
    return parser.finish(parser.read_signature());
}

void add_declarations(Module& module, std::string_view text, const Placeholders& placeholders) {
    for (Parser parser(text, placeholders); !parser.is_at_end();) parser.read_declaration(module);
}

}  // namespace rayfuzz::shaders
