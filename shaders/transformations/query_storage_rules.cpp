// Changes where a query is stored, and how it reaches the calls that use it.
#include <fmt/format.h>

#include "shaders/transformations/rule.h"

namespace rayfuzz::shaders {
namespace {

std::vector<Site> find_query_declarations(RuleContext& context) {
    return find_reachable_sites(context, [](const Statement& statement) {
        return statement.variable.type.base == BaseType::ray_query && !statement.variable.type.is_array();
    });
}

/// Replaces the declaration at `site` by `declarations`, and each use of its query by `query`.
void move_query(RuleContext& context, const Site& site, const Block& declarations, std::string_view query) {
    const std::string name = site.get_statement().variable.name;
    const Expression replacement = parse_expression(context.expand(query));
    for (Statement& statement : std::span(*site.block).subspan(site.index)) {
        for_each_expression(statement, [&](Expression& expression) {
            if (expression.is_variable(name)) expression = replacement;
        });
    }
    site.replace(declarations);
}

void move_query_to_array(RuleContext& context, const Site& site) {
    const std::uint32_t length = 2 + context.parameters.size / 6;
    const Block declarations =
        context.parse("$type queries_$id; uint query_index_$id = $key % ${length}u;",
                      {{"type", make_array_type(site.get_statement().variable.type, length)}, {"length", length}});
    move_query(context, site, declarations, "queries_$id[query_index_$id]");
}

void move_query_to_struct(RuleContext& context, const Site& site) {
    context.declare("struct Holder_$id { uint before; $type query; uint after; };",
                    {{"type", site.get_statement().variable.type}});
    move_query(context, site, context.parse("Holder_$id holder_$id; holder_$id.before = 1u; holder_$id.after = 2u;"),
               "holder_$id.query");
}

void move_query_to_global(RuleContext& context, const Site& site) {
    context.declare("invocation $type query_$id;", {{"type", site.get_statement().variable.type}});
    move_query(context, site, {}, "query_$id");
}

/// Returns a function without a body that has the signature of `call`, and changes `call` to pass its parameters on.
Function make_forwarding_function(Expression& call) {
    Function function{.return_type = call.type};
    for (Expression& operand : call.operands) {
        const std::string name = fmt::format("argument_{}", function.parameters.size());
        function.parameters.push_back(
            {operand.type, name, operand.type.is_opaque() ? Qualifier::inout : Qualifier::none});
        operand = make_variable(name);
    }
    return function;
}

/// Declares each distinct function once.
class FunctionPool {
public:
    explicit FunctionPool(RuleContext& context) : context_(context) {}

    std::string get_name(Function function, const std::string& stem) {
        for (const auto& [known, name] : functions_) {
            if (known == function) return name;
        }
        function.name = functions_.emplace_back(function, context_.make_name(stem)).second;
        context_.declare(std::move(function));
        return functions_.back().second;
    }

private:
    RuleContext& context_;
    std::vector<std::pair<Function, std::string>> functions_;
};

/// Makes the calls in a traversal loop through functions that take the query as a parameter.
void pass_query_to_functions(RuleContext& context, const Site& site) {
    FunctionPool pool(context);
    for_each_expression(site.get_statement(), [&](Expression& call) {
        if (call.kind != ExpressionKind::call || find_intrinsic(call.name) == nullptr || call.operands.empty()) return;
        const bool has_plain_operands = std::ranges::all_of(
            std::span(call.operands).subspan(1), [](const Expression& operand) { return operand.type.is_scalar(); });
        if (call.operands[0].type.base != BaseType::ray_query || !has_plain_operands || context.choose_one_in(3))
            return;
        Expression forwarded = call;
        Function function = make_forwarding_function(forwarded);
        function.body = context.parse(call.type == Type() ? "$forwarded;" : "$type result = $forwarded; return result;",
                                      {{"forwarded", forwarded}, {"type", call.type}});
        call.name = pool.get_name(std::move(function), "forward_" + call.name);
    });
}

/// Replaces a call in the middle of an expression, which can only read the query, by a function with a branch.
void branch_in_function(RuleContext& context, FunctionPool& pool, Expression& call, std::size_t query_operand) {
    Expression first = call;
    Function function = make_forwarding_function(first);
    Expression second = first;
    second.operands[query_operand] = make_variable("second");
    function.parameters.push_back({call.operands[query_operand].type, "second", Qualifier::inout});
    function.parameters.push_back({{BaseType::boolean}, "uses_second"});
    function.body =
        context.parse("if (uses_second) return $second; return $first;", {{"first", first}, {"second", second}});
    call.name = pool.get_name(std::move(function), "select_" + call.name);
    call.operands.push_back(make_variable(context.expand("second_query_$id")));
    call.operands.push_back(make_variable(context.expand("uses_second_$id")));
}

/// Each use of the query becomes a divergent branch between it and a second query.
void choose_query_by_branch(RuleContext& context, const Site& site) {
    const Variable query = site.get_statement().variable;
    const auto find_query_operand = [&](const Expression& call) {
        const auto is_query = [&](const Expression& operand) { return operand.is_variable(query.name); };
        return static_cast<std::size_t>(std::ranges::find_if(call.operands, is_query) - call.operands.begin());
    };
    FunctionPool pool(context);
    Block scope(site.block->begin() + static_cast<std::ptrdiff_t>(site.index) + 1, site.block->end());
    rewrite_statements(scope, [&](Statement statement) -> std::optional<Block> {
        const Expression* whole_call = find_statement_call(statement);
        for (Expression& root : statement.expressions) {
            for_each_expression(root, [&](Expression& call) {
                const std::size_t operand = find_query_operand(call);
                if (&call != whole_call && operand < call.operands.size())
                    branch_in_function(context, pool, call, operand);
            });
        }
        if (whole_call == nullptr || find_query_operand(*whole_call) == whole_call->operands.size())
            return Block{statement};
        Block replacement = wrap_call(context, statement, "if (uses_second_$id) { $call } else { $call }");
        Statement& second = replacement.back().blocks[0][0].blocks[0][0];
        find_statement_call(second)->operands[find_query_operand(*whole_call)].name =
            context.expand("second_query_$id");
        return replacement;
    });
    site.block->resize(site.index + 1);
    site.insert_after(std::move(scope));
    site.insert_after(context.parse("$type second_query_$id; bool uses_second_$id = ($key & ${mask}u) != 0u;",
                                    {{"type", query.type}, {"mask", 1U << context.choose_below(6)}}));
}

}  // namespace

std::vector<Rule> get_query_storage_rules() {
    using enum TransformationType;
    return {make_site_rule(query_array, find_query_declarations, move_query_to_array),
            make_site_rule(query_struct, find_query_declarations, move_query_to_struct),
            make_site_rule(query_global, find_query_declarations, move_query_to_global),
            make_site_rule(query_branch, find_query_declarations, choose_query_by_branch),
            make_site_rule(query_parameter, find_traversal_loops, pass_query_to_functions)};
}

}  // namespace rayfuzz::shaders
