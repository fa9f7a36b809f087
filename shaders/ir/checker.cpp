#include "shaders/ir/checker.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/names.h"
#include "shaders/ir/expression_checker.h"
#include "shaders/ir/visit.h"

namespace rayfuzz::shaders {
namespace {

template <class... Arguments>
void require_valid_ir(bool condition, fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    if (!condition) throw IrError(fmt::format(message, std::forward<Arguments>(arguments)...));
}

class FunctionChecker {
public:
    FunctionChecker(const Module& module, Function& function)
        : module_(module), function_(function), expressions_(module) {}

    void check() {
        require_valid_ir(!function_.stage || (function_.return_type == Type() && function_.parameters.empty()),
                         "an entry point has no result and no parameters");
        for (const Variable& parameter : function_.parameters) {
            require_valid_ir(!expressions_.has_opaque_part(parameter.type) || parameter.qualifier == Qualifier::inout,
                             "the opaque parameter `{}` is not `inout`", parameter.name);
            declare(parameter, 0);
        }
        check_statements(function_.body, 0, {});
    }

private:
    struct Jumps {
        bool allows_break = false, allows_continue = false;
    };

    /// The variables from the index `scope_start` are in the innermost scope.
    void declare(const Variable& variable, std::size_t scope_start) {
        const std::string& name = variable.name;
        require_valid_ir(
            std::ranges::count(std::span(expressions_.variables).subspan(scope_start), name, &Variable::name) == 0 &&
                module_.find_global(name) == nullptr && module_.find_function(name) == nullptr,
            "`{}` is already declared", name);
        require_valid_ir(variable.type.base != BaseType::none && variable.type.base != BaseType::acceleration_structure,
                         "`{}` cannot have the type {}", name, format_type(variable.type));
        expressions_.variables.push_back(variable);
    }

    void check_statements(Block& block, std::size_t scope_start, Jumps jumps) {
        for (Statement& statement : block) check_statement(statement, scope_start, jumps);
    }

    void check_scope(Block& block, Jumps jumps) {
        const std::size_t scope_start = expressions_.variables.size();
        check_statements(block, scope_start, jumps);
        expressions_.variables.resize(scope_start);
    }

    void check_declaration(Statement& statement, std::size_t scope_start) {
        const Variable& variable = statement.variable;
        for (Expression& initializer : statement.expressions) {
            expressions_.check_as(initializer, variable.type, true);
            // GLSL would use the outer variable, and HLSL the new one.
            require_valid_ir(!uses_variable(initializer, variable.name), "the initializer of `{0}` uses `{0}`",
                             variable.name);
        }
        declare(variable, scope_start);
    }

    void check_assignment(Statement& statement) {
        const Type& type = expressions_.check(statement.expressions[0]);
        expressions_.require_writable(statement.expressions[0]);
        if (statement.operation.empty()) return expressions_.check_as(statement.expressions[1], type);
        const Type& operand_type = expressions_.check(statement.expressions[1]);
        require_valid_ir(find_binary_type(statement.operation, type, operand_type) == type,
                         "`{}=` does not apply to {} and {}", statement.operation, format_type(type),
                         format_type(operand_type));
    }

    void check_loop(Statement& loop) {
        const std::size_t scope_start = expressions_.variables.size();
        require_valid_ir(loop.blocks[1].size() <= 1 && loop.blocks[2].size() <= 1,
                         "a loop has at most one initializer and one step");
        check_statements(loop.blocks[1], scope_start, {});
        expressions_.check_as(loop.expressions[0], {BaseType::boolean});
        check_scope(loop.blocks[2], {});
        check_statements(loop.blocks[0], scope_start, {true, true});
        expressions_.variables.resize(scope_start);
    }

    void check_switch(Statement& statement, Jumps jumps) {
        const Type& type = expressions_.check(statement.expressions[0]);
        require_valid_ir(type == Type{BaseType::uint32} || type == Type{BaseType::int32},
                         "a switch cannot select on {}", format_type(type));
        std::set<std::uint64_t> labels;
        for (Expression& label : std::span(statement.expressions).subspan(1)) {
            expressions_.check_as(label, type);
            require_valid_ir(labels.insert(label.bits).second, "the case {} is repeated", label.bits);
        }
        for (Block& block : statement.blocks) check_scope(block, {true, jumps.allows_continue});
    }

    void check_statement(Statement& statement, std::size_t scope_start, Jumps jumps) {
        std::vector<Expression>& expressions = statement.expressions;
        switch (statement.kind) {
            case StatementKind::declare: return check_declaration(statement, scope_start);
            case StatementKind::assign: return check_assignment(statement);
            case StatementKind::loop: return check_loop(statement);
            case StatementKind::switch_cases: return check_switch(statement, jumps);
            case StatementKind::break_out:
                return require_valid_ir(jumps.allows_break, "`break` is outside a loop or switch");
            case StatementKind::continue_loop:
                return require_valid_ir(jumps.allows_continue, "`continue` is outside a loop");
            case StatementKind::call:
                require_valid_ir(expressions[0].kind == ExpressionKind::call, "an expression statement is not a call");
                expressions_.check(expressions[0]);
                return;
            case StatementKind::return_value:
                require_valid_ir(expressions.empty() == (function_.return_type == Type()),
                                 "`return` does not match the return type {}", format_type(function_.return_type));
                for (Expression& result : expressions) expressions_.check_as(result, function_.return_type);
                return;
            case StatementKind::do_while: jumps = {true, true}; [[fallthrough]];
            case StatementKind::if_else:
            case StatementKind::block:
                for (Expression& condition : expressions) expressions_.check_as(condition, {BaseType::boolean});
                for (Block& block : statement.blocks) check_scope(block, jumps);
                return;
        }
    }

    const Module& module_;
    Function& function_;
    ExpressionChecker expressions_;
};

ShaderStages get_storage_stages(Storage storage) {
    using enum ShaderStage;
    switch (storage) {
        case Storage::shared: return {compute};
        case Storage::payload:
        case Storage::object_attributes: return {ray_generation, closest_hit, miss};
        case Storage::incoming_payload: return {any_hit, closest_hit, miss};
        case Storage::callable_data: return {ray_generation, closest_hit, miss, callable};
        case Storage::incoming_callable_data: return {callable};
        case Storage::hit_attributes: return {intersection, any_hit, closest_hit};
        case Storage::shader_record: return ShaderStages::between(ray_generation, callable);
        default: return ShaderStages::all();
    }
}

void check_global(const Module& module, Global& global) {
    ExpressionChecker expressions(module);
    const Storage storage = global.storage;
    const bool is_constant = storage == Storage::constant || storage == Storage::specialization;
    require_valid_ir(storage == Storage::invocation || global.initializer.has_value() == is_constant,
                     "the global `{}` {} an initializer", global.name, is_constant ? "needs" : "cannot have");
    if (global.initializer) expressions.check_as(*global.initializer, global.type, true);
    bool is_valid = storage == Storage::invocation || !expressions.has_opaque_part(global.type);
    if (storage == Storage::specialization) {
        is_valid = global.type.is_scalar() && get_bit_count(global.type.base) == 32 &&
                   global.initializer->kind == ExpressionKind::literal;
    } else if (is_buffer(storage)) {
        is_valid &= global.type.dimensions == std::vector<std::uint32_t>{0};
    } else if (storage >= Storage::payload) {
        is_valid &= global.type.is_struct();
    }
    require_valid_ir(is_valid, "the {} global `{}` has an invalid type or value", get_name(storage), global.name);
}

void check_entry_point(const Module& module, const Function& entry_point) {
    const ShaderStage stage = *entry_point.stage;
    const Usage usage = get_usage(module, {&entry_point});
    for (const std::string& name : usage.intrinsics)
        require_valid_ir(find_intrinsic(name)->stages.has(stage), "a {} shader cannot call `{}`", get_name(stage),
                         name);
    std::set<Storage> used_storage;
    for (const Global* global : usage.globals) {
        using enum Storage;
        const Storage storage = global->storage;
        require_valid_ir(get_storage_stages(storage).has(stage), "a {} shader cannot use `{}`", get_name(stage),
                         global->name);
        if (storage == incoming_payload || storage == incoming_callable_data || storage == hit_attributes ||
            storage == shader_record)
            require_valid_ir(used_storage.insert(storage).second, "it uses two {} globals", get_name(storage));
    }
    // HLSL needs to return from such a function to the entry point, which it can do only between statements.
    for (const Function* function : usage.functions) {
        require_valid_ir(stage != ShaderStage::any_hit || function->return_type == Type() ||
                             get_strongest_effect(get_usage(module, {function})) != Effect::exits,
                         "`{}` can end the invocation, so it must return void", function->name);
    }
}

}  // namespace

void check_module(Module& module) {
    std::set<std::string_view> names;
    const auto declare = [&](const std::string& name) {
        require_valid_ir(names.insert(name).second && find_intrinsic(name) == nullptr, "`{}` is already declared",
                         name);
    };
    for (const Struct& structure : module.structs) {
        declare(structure.name);
        require_valid_ir(!structure.fields.empty(), "the struct `{}` has no fields", structure.name);
    }
    for (Global& global : module.globals) {
        declare(global.name);
        check_global(module, global);
    }
    for (Function& function : module.functions) {
        declare(function.name);
        try {
            FunctionChecker(module, function).check();
            if (function.stage) check_entry_point(module, function);
        } catch (const IrError& error) {
            throw IrError(fmt::format("in the function `{}`: {}", function.name, error.what()));
        }
    }
}

}  // namespace rayfuzz::shaders
