#include "shaders/specialization/accessors.h"

#include <algorithm>
#include <map>
#include <set>

#include "shaders/ir/parser.h"
#include "shaders/ir/visit.h"
#include "shaders/specialization/evaluation.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::size_t max_domain_size = 4096;
constexpr std::size_t max_table_size = 32;

using Arguments = std::vector<std::uint32_t>;

/// Runs accessors on the host, so that the script's layout is stated only in the base program.
class AccessorInterpreter {
public:
    AccessorInterpreter(const Module& module, std::span<const std::uint32_t> script)
        : module_(module), script_(script) {}

    Expression call(std::string_view name, const Arguments& arguments) const {
        const Function& function = module_.get_function(name);
        Variables variables;
        for (std::size_t i = 0; i < arguments.size(); ++i)
            variables[function.parameters[i].name] = make_uint(arguments[i]);
        return run(function.body, variables).value();
    }

private:
    using Variables = std::map<std::string, Expression>;

    std::optional<Expression> run(const Block& block, Variables& variables) const {
        for (const Statement& statement : block) {
            Expression value = evaluate(statement.expressions.at(0), variables);
            if (statement.kind == StatementKind::return_value) return value;
            if (statement.kind == StatementKind::declare)
                variables[statement.variable.name] = std::move(value);
            else if (std::optional<Expression> result = run(statement.blocks.at(value.bits != 0 ? 0 : 1), variables))
                return result;
        }
        return std::nullopt;
    }

    Expression evaluate(const Expression& expression, const Variables& variables) const {
        const std::vector<Expression>& operands = expression.operands;
        switch (expression.kind) {
            case ExpressionKind::literal: return expression;
            case ExpressionKind::variable:
                return variables.contains(expression.name) ? variables.at(expression.name)
                                                           : module_.get_global(expression.name).initializer.value();
            case ExpressionKind::index: return make_uint(script_[evaluate(operands[1], variables).bits]);
            case ExpressionKind::select:
                return evaluate(operands[evaluate(operands[0], variables).bits != 0 ? 1 : 2], variables);
            default: break;
        }
        Expression operation{expression.kind, expression.name, {}, expression.type};
        Arguments arguments;
        for (const Expression& operand : operands)
            arguments.push_back(
                static_cast<std::uint32_t>(operation.operands.emplace_back(evaluate(operand, variables)).bits));
        const bool is_function_call =
            expression.kind == ExpressionKind::call && find_intrinsic(expression.name) == nullptr;
        return is_function_call ? call(expression.name, arguments) : evaluate_operation(operation).value();
    }

    const Module& module_;
    std::span<const std::uint32_t> script_;
};

/// Returns the argument lists that an accessor can get, by the name of its last parameter.
std::map<std::string, std::vector<Arguments>> get_domains(const AccessorInterpreter& interpreter,
                                                          const CaseConstants& constants) {
    std::map<std::string, std::vector<Arguments>> domains;
    if (constants.ray_count == 0) return domains;
    for (std::uint32_t ray = 0; ray < constants.ray_count && constants.ray_count <= max_domain_size; ++ray)
        domains["ray"].push_back({ray});
    if (constants.primitives.size() > max_domain_size) return domains;
    domains.insert({{"instance", {}}, {"primitive", {}}, {"box", {}}, {"report", {}}});
    std::set<std::uint32_t> instances, entries;
    // All rays have the same scene, so the first stands for all.
    for (const PrimitiveId& id : constants.primitives) {
        if (instances.insert(id.instance).second) domains["instance"].push_back({0, id.instance});
        const Arguments& arguments =
            domains["primitive"].emplace_back(Arguments{0, id.instance, id.geometry, id.primitive});
        const auto entry = static_cast<std::uint32_t>(interpreter.call("find_primitive", arguments).bits);
        if (!entries.insert(entry).second) continue;
        domains["entry"].push_back({entry});
        if (interpreter.call("is_box", {entry}).bits != 0) domains["box"].push_back({entry});
        for (std::uint32_t report = 0; report < interpreter.call("get_report_count", {entry}).bits; ++report)
            domains["report"].push_back({entry, report});
    }
    domains.insert({"entry", {}});
    return domains;
}

/// Returns the condition that selects `arguments` from `domain`. It omits each parameter that is the same throughout.
std::string format_condition(const Function& accessor, const Arguments& arguments,
                             const std::vector<Arguments>& domain) {
    std::string condition;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (std::ranges::all_of(domain, [&](const Arguments& other) { return other[i] == arguments[i]; })) continue;
        condition += (condition.empty() ? "" : " && ") + accessor.parameters[i].name +
                     " == " + std::to_string(arguments[i]) + 'u';
    }
    return condition;
}

/// The most frequent value is the default.
std::optional<Expression> tabulate(const Function& accessor, const std::vector<Arguments>& domain,
                                   const AccessorInterpreter& interpreter) {
    if (domain.empty()) return make_zero(accessor.return_type);
    using Row = std::pair<Expression, std::vector<const Arguments*>>;
    std::vector<Row> rows;
    for (const Arguments& arguments : domain) {
        const Expression value = interpreter.call(accessor.name, arguments);
        auto row = std::ranges::find(rows, value, &Row::first);
        if (row == rows.end()) row = rows.insert(row, {value, {}});
        row->second.push_back(&arguments);
        if (rows.size() > max_table_size) return std::nullopt;
    }
    std::ranges::stable_sort(rows, std::greater(), [](const Row& row) { return row.second.size(); });
    if (domain.size() - rows[0].second.size() > max_table_size) return std::nullopt;
    Expression choice = rows[0].first;
    for (const auto& [value, argument_lists] : std::span(rows).subspan(1)) {
        std::string condition;
        for (const Arguments* arguments : argument_lists)
            condition += (condition.empty() ? "" : " || ") + format_condition(accessor, *arguments, domain);
        choice = {ExpressionKind::select, "", {parse_expression(condition), value, std::move(choice)}};
    }
    return choice;
}

}  // namespace

void tabulate_accessors(Module& module, const CaseConstants& constants) {
    const Module original = module;
    const AccessorInterpreter interpreter(original, constants.script);
    const std::map<std::string, std::vector<Arguments>> domains = get_domains(interpreter, constants);
    for (Function& function : module.functions) {
        if (!function.is_accessor || function.name == "get_ray_tlas") continue;
        const auto domain = domains.find(function.parameters.back().name);
        if (domain == domains.end()) continue;
        if (const std::optional<Expression> choice = tabulate(function, domain->second, interpreter))
            function.body = {{StatementKind::return_value, {*choice}}};
    }
}

}  // namespace rayfuzz::shaders
