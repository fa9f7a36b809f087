// CUDA has no global variables that are private to an invocation. They become the members of a struct `Invocation`, and
// the functions become its methods. intrinsics.cuh defines the intrinsics under their names in the IR.
#include "targets/optix/cuda_emitter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "shaders/ir/printer.h"
#include "shaders/ir/visit.h"

namespace rayfuzz {
const std::map<std::string_view, std::string_view>& get_cuda_intrinsics_files();
}

namespace rayfuzz::optix {
namespace {

using shaders::BaseType;
using shaders::Expression;
using shaders::ExpressionKind;
using shaders::Function;
using shaders::Global;
using shaders::Storage;

bool is_launch_parameter(const Global& global) {
    return global.storage == Storage::launch_constants || is_buffer(global.storage);
}

/// Qualifies the launch parameters, and expands the swizzles and the vectors of one repeated value that C++ lacks.
void lower_expression(const shaders::Module& module, Expression& expression) {
    std::vector<Expression>& operands = expression.operands;
    if (expression.kind == ExpressionKind::variable) {
        const Global* global = module.find_global(expression.name);
        if (global != nullptr && is_launch_parameter(*global))
            expression.name = fmt::format("{}.{}", launch_parameters_name, expression.name);
    }
    if (!expression.type.is_vector() || operands.size() != 1) return;
    const Expression operand = operands[0];
    if (expression.kind == ExpressionKind::construct && operand.type.is_scalar()) {
        operands.resize(expression.type.component_count, operand);
    } else if (expression.kind == ExpressionKind::member && operand.type.is_vector()) {
        expression.kind = ExpressionKind::construct;
        operands.clear();
        for (const char component : expression.name)
            operands.push_back({ExpressionKind::member, {component}, {operand}});
    }
}

class CudaEmitter final : public shaders::Printer {
public:
    explicit CudaEmitter(const shaders::ShaderProgram& program)
        : module_(program.module), payload_size_(get_program_interface(program).payload_size) {}

    shaders::ShaderSource emit() const {
        const std::vector<const Function*> entry_points = get_entry_points(module_);
        const shaders::Usage usage = get_usage(module_, entry_points);
        std::string text = "#define FOR_EACH_PAYLOAD_WORD(X)";
        for (std::uint32_t i = 0; i < payload_size_ / 4; ++i) text += fmt::format(" X({})", i);
        text += fmt::format("\n{}\nnamespace program {{\n\n", get_cuda_intrinsics_files().at("intrinsics.cuh"));
        for (const shaders::Struct* structure : usage.structs) text += format_struct(*structure);
        text += format_launch_parameters() + format_invocation(usage);

        shaders::ShaderSource source{.file_name = "ray_tracing.cu"};
        for (const Function* entry_point : entry_points) {
            text += format_entry_point(*entry_point);
            source.entry_points[entry_point->name] = *entry_point->stage;
        }
        source.text = text + "\n}  // namespace program\n";
        return source;
    }

private:
    std::string format_launch_parameters() const {
        std::vector<std::string> fields(LaunchParameters{}.buffer_addresses.size() + 1);
        for (const Global& global : module_.globals) {
            if (is_buffer(global.storage))
                fields.at(global.binding) = format_type_name(global.type.get_innermost_type()) + "* " + global.name;
            else if (is_launch_parameter(global))
                fields.back() = format_variable({global.type, global.name});
        }
        return fmt::format("struct Parameters {{ {}; }};\n\nextern \"C\" {{\n__constant__ Parameters {};\n}}\n\n",
                           fmt::join(fields, "; "), launch_parameters_name);
    }

    std::string format_invocation(const shaders::Usage& usage) const {
        std::string constants, members;
        for (const Global* global : usage.globals) {
            const std::string declarator = format_variable({global->type, global->name});
            if (global->initializer)
                constants += fmt::format("constexpr {} = {};\n", declarator, format_expression(*global->initializer));
            else if (!is_launch_parameter(*global))
                members += declarator + ";\n";
        }
        for (const Function* used : usage.functions) {
            Function function = *used;
            for_each_expression(function.body, [&](Expression& expression) { lower_expression(module_, expression); });
            members += "INLINE " + format_function(function);
        }
        return fmt::format("{}\ntemplate <bool IsClosestHit>\nstruct Invocation {{\n{}}};\n", constants, members);
    }

    std::string format_entry_point(const Function& function) const {
        const ShaderStage stage = *function.stage;
        std::string signature = "__global__ void {}()";
        std::string prologue, epilogue;
        for (const Global* global : get_usage(module_, {&function}).globals) {
            const std::string member = "invocation." + global->name;
            if (global->storage == Storage::shader_record) {
                prologue += fmt::format("    load_record({});\n", member);
            } else if (global->storage == Storage::hit_attributes && stage != ShaderStage::intersection) {
                prologue += fmt::format("    load_attributes({});\n", member);
            } else if (global->storage == Storage::incoming_payload) {
                prologue += fmt::format("    load_payload({});\n", member);
                epilogue = fmt::format("    store_payload({});\n", member);
            } else if (global->storage == Storage::incoming_callable_data) {
                signature = fmt::format("__device__ {0} {{}}({0} data)", format_type_name(global->type));
                prologue += fmt::format("    {} = data;\n", member);
                epilogue = fmt::format("    return {};\n", member);
            }
        }
        return fmt::format("\nextern \"C\" {} {{\n    Invocation<{}> invocation;\n{}    invocation.{}();\n{}}}\n",
                           fmt::format(fmt::runtime(signature), get_entry_symbol(stage, function.name)),
                           stage == ShaderStage::closest_hit, prologue, function.name, epilogue);
    }

    std::string format_literal(const Expression& literal) const override {
        return Printer::format_literal(literal) + (literal.type.base == BaseType::float32 ? "f" : "");
    }

    std::string format_construct(const Expression& construct) const override {
        if (construct.type.is_scalar()) return Printer::format_construct(construct);
        return fmt::format("{}{{{}}}", format_type_name(construct.type), format_operands(construct));
    }

    std::string format_call(const Expression& call) const override {
        if (call.is_call_of("ignore_hit") || call.is_call_of("end_search")) {
            const auto payload = std::ranges::find(module_.globals, Storage::incoming_payload, &Global::storage);
            return fmt::format("{}({})", call.name, payload->name);
        }
        if (call.is_call_of("get_shader_object_origin") || call.is_call_of("get_shader_object_direction"))
            return call.name + "<IsClosestHit>()";
        return Printer::format_call(call);
    }

    // `precise` needs no spelling, because contraction is disabled for the whole source.
    std::string format_variable(const shaders::Variable& variable) const override {
        using enum shaders::Qualifier;
        const bool is_reference = variable.qualifier == out || variable.qualifier == inout;
        return Printer::format_variable({variable.type, (is_reference ? "&" : "") + variable.name});
    }

    std::string format_label(const std::string& /*label*/) const override { return ""; }

    const shaders::Module& module_;
    std::uint32_t payload_size_;
};

}  // namespace

std::string get_entry_symbol(ShaderStage stage, std::string_view name) {
    static const std::map<ShaderStage, std::string_view> prefixes{{ShaderStage::ray_generation, "raygen"},
                                                                  {ShaderStage::intersection, "intersection"},
                                                                  {ShaderStage::any_hit, "anyhit"},
                                                                  {ShaderStage::closest_hit, "closesthit"},
                                                                  {ShaderStage::miss, "miss"},
                                                                  {ShaderStage::callable, "continuation_callable"}};
    return fmt::format("__{}__{}", prefixes.at(stage), name);
}

std::vector<shaders::ShaderSource> emit_cuda_sources(const shaders::ShaderProgram& program) {
    return {CudaEmitter(program).emit()};
}

}  // namespace rayfuzz::optix
