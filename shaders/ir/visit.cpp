#include "shaders/ir/visit.h"

#include <algorithm>

#include <fmt/format.h>

#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {
namespace {

/// The initializer and the step of a loop are not statements that an edit could add to.
std::size_t get_editable_block_count(const Statement& statement) {
    return statement.kind == StatementKind::loop ? 1 : statement.blocks.size();
}

void collect_sites(Site site, const std::function<bool(const Statement&)>& predicate, std::vector<Site>& sites) {
    const auto declare = [](Site& scope, const Statement& declaration) {
        std::erase_if(scope.variables, [&](const Variable& other) { return other.name == declaration.variable.name; });
        scope.variables.push_back(declaration.variable);
    };
    for (site.index = 0; site.index < site.block->size(); ++site.index) {
        Statement& statement = site.get_statement();
        if (predicate(statement)) sites.push_back(site);
        if (statement.kind == StatementKind::declare) declare(site, statement);
        for (std::size_t i = 0; i < get_editable_block_count(statement); ++i) {
            Site inner = site;
            inner.block = &statement.blocks[i];
            inner.enclosures.push_back(statement.kind);
            if (statement.kind == StatementKind::loop && !statement.blocks[1].empty() &&
                statement.blocks[1][0].kind == StatementKind::declare)
                declare(inner, statement.blocks[1][0]);
            collect_sites(std::move(inner), predicate, sites);
        }
    }
}

bool has_jump(const Block& block, bool is_break_enclosed, bool is_continue_enclosed) {
    return std::ranges::any_of(block, [&](const Statement& statement) {
        using enum StatementKind;
        if (statement.kind == return_value) return true;
        if (statement.kind == break_out) return !is_break_enclosed;
        if (statement.kind == continue_loop) return !is_continue_enclosed;
        const bool is_loop = statement.kind == loop || statement.kind == do_while;
        return std::ranges::any_of(statement.blocks, [&](const Block& nested) {
            return has_jump(nested, is_break_enclosed || is_loop || statement.kind == switch_cases,
                            is_continue_enclosed || is_loop);
        });
    });
}

class UsageCollector {
public:
    explicit UsageCollector(const Module& module) : module_(module) {}

    void add_function(const Function& function) {
        if (std::ranges::count(usage.functions, &function) > 0) return;
        if (std::ranges::count(call_stack_, &function) > 0)
            throw IrError(fmt::format("the function `{}` is recursive", function.name));
        call_stack_.push_back(&function);
        add_type(function.return_type);
        for (const Variable& parameter : function.parameters) add_type(parameter.type);
        for_each_statement(function.body, [&](const Statement& statement) { add_type(statement.variable.type); });
        for_each_expression(function.body, [&](const Expression& expression) { add_expression(expression); });
        call_stack_.pop_back();
        usage.functions.push_back(&function);
    }

    Usage usage;

private:
    void add_type(const Type& type) {
        usage.base_types.insert(type.base);
        if (type.base != BaseType::structure) return;
        const Struct& structure = module_.get_struct(type.struct_name);
        if (std::ranges::count(usage.structs, &structure) > 0) return;
        for (const Variable& field : structure.fields) add_type(field.type);
        usage.structs.push_back(&structure);
    }

    void add_expression(const Expression& expression) {
        if (expression.kind == ExpressionKind::literal || expression.kind == ExpressionKind::construct) {
            add_type(expression.type);
        } else if (expression.kind == ExpressionKind::call) {
            if (find_intrinsic(expression.name) != nullptr)
                usage.intrinsics.insert(expression.name);
            else
                add_function(module_.get_function(expression.name));
        } else if (expression.kind == ExpressionKind::variable) {
            const Global* global = module_.find_global(expression.name);
            if (global == nullptr || std::ranges::count(usage.globals, global) > 0) return;
            usage.globals.push_back(global);
            add_type(global->type);
            if (global->initializer)
                for_each_expression(*global->initializer, [&](const Expression& part) { add_expression(part); });
        }
    }

    const Module& module_;
    std::vector<const Function*> call_stack_;
};

}  // namespace

void rewrite_statements(Block& block, const std::function<std::optional<Block>(const Statement&)>& rewrite) {
    Block result;
    result.reserve(block.size());
    for (Statement& statement : block) {
        for (std::size_t i = 0; i < get_editable_block_count(statement); ++i)
            rewrite_statements(statement.blocks[i], rewrite);
        if (std::optional<Block> replacement = rewrite(statement))
            std::ranges::move(*replacement, std::back_inserter(result));
        else
            result.push_back(std::move(statement));
    }
    block = std::move(result);
}

void Site::insert_before(Block statements) const {
    block->insert(block->begin() + static_cast<std::ptrdiff_t>(index), std::move_iterator(statements.begin()),
                  std::move_iterator(statements.end()));
}

void Site::insert_after(Block statements) const {
    Site{function, block, index + 1}.insert_before(std::move(statements));
}

void Site::replace(Block statements) const {
    block->erase(block->begin() + static_cast<std::ptrdiff_t>(index));
    insert_before(std::move(statements));
}

std::vector<Site> find_sites(Module& module, const std::function<bool(const Statement&)>& predicate) {
    std::vector<Site> sites;
    for (Function& function : module.functions) {
        if (!function.is_accessor) collect_sites({&function, &function.body, 0, function.parameters}, predicate, sites);
    }
    return sites;
}

std::vector<Site> find_labeled_sites(Module& module, std::string_view label) {
    return find_sites(module, [&](const Statement& statement) { return statement.label == label; });
}

std::vector<Site> find_call_sites(Module& module, std::string_view callee) {
    return find_sites(module, [&](const Statement& statement) {
        return std::ranges::any_of(statement.expressions, [&](const Expression& root) {
            return has_expression(root, [&](const Expression& part) { return part.is_call_of(callee); });
        });
    });
}

const Expression* find_root_variable(const Expression& expression) {
    if (expression.kind == ExpressionKind::member || expression.kind == ExpressionKind::index)
        return find_root_variable(expression.operands[0]);
    return expression.kind == ExpressionKind::variable ? &expression : nullptr;
}

bool is_output_argument(const Module& module, const Expression& call, std::size_t index) {
    const Intrinsic* intrinsic = find_intrinsic(call.name);
    if (intrinsic == nullptr) return module.get_function(call.name).parameters[index].is_output();
    const Variable& parameter = intrinsic->signature.parameters[index];
    const bool is_reference = parameter.type.is_opaque() || parameter.type.is_struct();
    return parameter.is_output() || (is_reference && intrinsic->effect == Effect::writes);
}

std::set<std::string> get_written_variables(const Module& module, const Block& block) {
    std::set<std::string> names;
    const auto add = [&](const Expression& target) {
        if (const Expression* root = find_root_variable(target)) names.insert(root->name);
    };
    for_each_statement(block, [&](const Statement& statement) {
        if (statement.kind == StatementKind::assign) add(statement.expressions[0]);
    });
    for_each_expression(block, [&](const Expression& call) {
        for (std::size_t i = 0; call.kind == ExpressionKind::call && i < call.operands.size(); ++i) {
            if (is_output_argument(module, call, i)) add(call.operands[i]);
        }
    });
    return names;
}

bool has_escaping_jump(const Block& block) {
    return has_jump(block, false, false);
}

void rename_variable(Block& block, std::string_view from, const std::string& to) {
    const std::string old_name(from);  // `from` may refer to a name in `block`.
    for_each_statement(block, [&](Statement& statement) {
        if (statement.variable.name == old_name) statement.variable.name = to;
    });
    for_each_expression(block, [&](Expression& expression) {
        if (expression.is_variable(old_name)) expression.name = to;
    });
}

std::string make_unique_name(const Module& module, std::string_view stem) {
    std::set<std::string_view> names;
    const auto add = [&](const std::string& name) {
        if (name.starts_with(stem)) names.insert(name);
    };
    for (const Struct& structure : module.structs) add(structure.name);
    for (const Global& global : module.globals) add(global.name);
    for (const Function& function : module.functions) {
        add(function.name);
        for (const Variable& parameter : function.parameters) add(parameter.name);
        for_each_statement(function.body, [&](const Statement& statement) { add(statement.variable.name); });
    }
    std::string name(stem);
    for (int number = 2; names.contains(name) || find_intrinsic(name) != nullptr; ++number)
        name = fmt::format("{}_{}", stem, number);
    return name;
}

Usage get_usage(const Module& module, const std::vector<const Function*>& roots) {
    UsageCollector collector(module);
    for (const Function* root : roots) collector.add_function(*root);
    std::ranges::sort(collector.usage.globals);
    return std::move(collector.usage);
}

std::vector<const Function*> get_entry_points(const Module& module) {
    std::vector<const Function*> entry_points;
    for (const Function& function : module.functions) {
        if (function.stage) entry_points.push_back(&function);
    }
    return entry_points;
}

ShaderStages get_calling_stages(const Module& module, std::string_view name) {
    const Function* function = &module.get_function(name);
    ShaderStages stages;
    for (const Function* entry_point : get_entry_points(module)) {
        if (std::ranges::count(get_usage(module, {entry_point}).functions, function) > 0)
            stages.add(*entry_point->stage);
    }
    return stages;
}

Effect get_strongest_effect(const Usage& usage) {
    Effect effect = Effect::none;
    for (const std::string& name : usage.intrinsics) effect = std::max(effect, find_intrinsic(name)->effect);
    return effect;
}

}  // namespace rayfuzz::shaders
