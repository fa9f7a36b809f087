// Emits HLSL for D3D12 or Vulkan.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/names.h"
#include "shaders/emitters/hlsl_entry_points.h"
#include "shaders/emitters/source_printer.h"

namespace rayfuzz::shaders {
namespace {

constexpr std::string_view make_ray_definition = R"(
RayDesc make_ray(float3 origin, float tmin, float3 direction, float tmax) {
    RayDesc ray = {origin, tmin, direction, tmax};
    return ray;
}
)";

// 4447 is the opcode of OpConvertUToAccelerationStructureKHR.
constexpr std::string_view tlas_conversion_definition = R"(
#ifdef __SLANG__
RaytracingAccelerationStructure convert_to_tlas(uint2 address) {
    return spirv_asm { result:$$RaytracingAccelerationStructure = OpConvertUToAccelerationStructureKHR $address };
}
#else
[[vk::ext_instruction(4447)]] RaytracingAccelerationStructure convert_to_tlas(uint2 address);
#endif
)";

class HlslPrinter final : public SourcePrinter {
public:
    HlslPrinter(const ShaderProgram& program, const std::vector<const Function*>& entry_points,
                const std::map<std::string, std::string>& semantics)
        : SourcePrinter(program, entry_points), first_entry_point_(*entry_points[0]), semantics_(semantics) {}

    std::vector<std::string> get_dxc_options() const {
        using enum ShaderFeature;
        const ShaderStage stage = *first_entry_point_.stage;
        const bool is_library = is_ray_tracing_stage(stage);
        const bool is_tier_1_0 =
            is_library && !program_.target.features.has(geometry_index) && !features_.has(ray_query);
        int minor_version = is_tier_1_0 ? 3 : 5;
        if (usage_.intrinsics.contains("is_helper_invocation")) minor_version = 6;
        if (features_.has(hit_objects) || features_.has(micromaps)) minor_version = 9;
        if (features_.has(position_fetch)) minor_version = 10;
        const char* kind = stage == ShaderStage::compute ? "cs" : stage == ShaderStage::vertex ? "vs" : "ps";
        std::vector<std::string> options{"-HV", "2021", "-T",
                                         fmt::format("{}_6_{}", is_library ? "lib" : kind, minor_version)};
        if (!is_library) options.insert(options.end(), {"-E", first_entry_point_.name});
        if (is_library && minor_version > 6) options.emplace_back("-disable-payload-qualifiers");
        if (features_.has(int16) || features_.has(float16)) options.emplace_back("-enable-16bit-types");
        if (is_vulkan()) options.insert(options.end(), {"-spirv", "-fspv-target-env=vulkan1.2", "-fvk-use-gl-layout"});
        return options;
    }

private:
    bool is_vulkan() const { return program_.target.profile == Profile::vulkan; }

    std::string format_preamble() const override {
        const bool has_matrix_field = std::ranges::any_of(usage_.structs, [](const Struct* structure) {
            return std::ranges::any_of(structure->fields,
                                       [](const Variable& field) { return field.type.vector_count > 1; });
        });
        return has_matrix_field ? "#pragma pack_matrix(row_major)\n" : "";
    }

    std::string format_resource(std::string_view declaration, std::string_view attribute, std::string_view slot) const {
        return is_vulkan() ? fmt::format("[[vk::{}]] {};", attribute, declaration)
                           : fmt::format("{} : register({});", declaration, slot);
    }

    std::string format_global(const Global& global) const override {
        const auto format_template = [&](std::string_view name) {
            return fmt::format("{}<{}> {}", name, format_type_name(global.type.get_innermost_type()), global.name);
        };
        const std::string binding = fmt::format("binding({})", global.binding);
        const std::string uav = fmt::format("u{}", global.binding - 1);
        switch (global.storage) {
            case Storage::invocation: return fmt::format("static {};", format_global_variable(global));
            case Storage::shared: return fmt::format("groupshared {};", format_global_variable(global));
            case Storage::shader_record:
                return format_resource(format_template("ConstantBuffer"), "shader_record_ext", "b0, space2");
            case Storage::launch_constants:
                return format_resource(format_template("ConstantBuffer"), "push_constant", "b0");
            case Storage::input_buffer: return format_resource(format_template("StructuredBuffer"), binding, "t0");
            case Storage::output_buffer: return format_resource(format_template("RWStructuredBuffer"), binding, uav);
            case Storage::coherent_buffer:
                return format_resource(format_template("globallycoherent RWStructuredBuffer"), binding, uav);
            default: break;
        }
        if (global.storage == Storage::specialization && is_vulkan())
            return fmt::format("[[vk::constant_id({})]] const {};", get_constant_id(global),
                               format_global_variable(global));
        return fmt::format("static const {};", format_global_variable(global));
    }

    std::string format_tlas_declarations() const {
        const bool uses_null = usage_.intrinsics.contains("get_null_tlas");
        const bool uses_scene = usage_.intrinsics.contains("get_scene_tlas");
        const TlasBinding binding = program_.shape.tlas_binding;
        if (binding == TlasBinding::descriptor_array)
            return uses_null || uses_scene ? "RaytracingAccelerationStructure scenes[] : register(t0, space1);\n" : "";
        std::string text;
        if (uses_null)
            text += format_resource("RaytracingAccelerationStructure null_tlas", "binding(3)", "t0, space1") + '\n';
        if (!uses_scene) return text;
        if (binding == TlasBinding::address) return text + std::string(tlas_conversion_definition);
        return text +
               format_resource("RaytracingAccelerationStructure tlas", "binding(0, 1)",
                               binding == TlasBinding::descriptor ? "t1" : "t2") +
               '\n';
    }

    static bool is_atomic_call(const Expression& call) {
        return call.is_call_of("atomic_add") || call.is_call_of("atomic_exchange");
    }

    std::string format_support() const override {
        std::set<std::string> definitions;
        for (const Function* function : usage_.functions) {
            for_each_expression(function->body, [&](const Expression& call) {
                if (!is_atomic_call(call)) return;
                definitions.insert(
                    fmt::format("\nuint {0}_{1}(uint index, uint value) {{\n    uint original;\n    {2}({1}[index], "
                                "value, original);\n"
                                "    return original;\n}}\n",
                                call.name, call.operands[0].operands[0].name, find_intrinsic(call.name)->hlsl));
            });
        }
        for (const std::string& name : usage_.intrinsics) {
            if (find_intrinsic(name)->hlsl.find("make_ray") != std::string::npos)
                definitions.emplace(make_ray_definition);
        }
        return fmt::format("{}{}", format_tlas_declarations(), fmt::join(definitions, ""));
    }

    std::string format_type_name(const Type& type) const override {
        if (type.base == BaseType::hit_object) return "dx::HitObject";
        if (type.base != BaseType::ray_query) return format_type(type);
        return fmt::format("RayQuery<{}{}>", format_ray_flags(RayFlags::from_bits(type.query_flags)),
                           features_.has(ShaderFeature::micromaps) ? ", RAYQUERY_FLAG_ALLOW_OPACITY_MICROMAPS" : "");
    }

    std::string format_ray_flags(RayFlags flags) const override {
        std::string text;
        for (const std::string& name : get_flag_names(flags))
            text += (text.empty() ? "RAY_FLAG_" : " | RAY_FLAG_") + to_upper(name);
        return text.empty() ? "RAY_FLAG_NONE" : text;
    }

    std::string format_finite_literal(const Expression& literal) const override {
        // Indexed by BaseType.
        constexpr std::string_view formats[] = {"",     "{}",    "int16_t({})",    "uint16_t({})", "{}", "{}u",
                                                "{}ll", "{}ull", "float16_t({}f)", "{}f",          "{}L"};
        return fmt::format(fmt::runtime(formats[static_cast<std::size_t>(literal.type.base)]), format_number(literal));
    }

    std::string format_construct(const Expression& construct) const override {
        if (construct.type.is_struct() || construct.type.is_array()) return '{' + format_operands(construct) + '}';
        if (construct.type.is_vector() && construct.operands.size() == 1 && construct.operands[0].type.is_scalar())
            return fmt::format("(({}){})", format_type_name(construct.type), format_primary(construct.operands[0]));
        return Printer::format_construct(construct);
    }

    std::string format_call(const Expression& call) const override {
        const Intrinsic* intrinsic = find_intrinsic(call.name);
        if (intrinsic == nullptr) return Printer::format_call(call);
        if (is_atomic_call(call)) {
            const std::vector<Expression>& element = call.operands[0].operands;
            return Printer::format_call(
                {ExpressionKind::call, call.name + '_' + element[0].name, {element[1], call.operands[1]}});
        }
        const TlasBinding binding = program_.shape.tlas_binding;
        if (call.name == "get_null_tlas" && binding == TlasBinding::descriptor_array) return "scenes[0]";
        if (call.name == "get_scene_tlas" && binding == TlasBinding::descriptor_array)
            return expand_spelling("scenes[NonUniformResourceIndex({0}.x)]", call);
        if (call.name == "get_scene_tlas" && binding == TlasBinding::address)
            return expand_spelling("convert_to_tlas({0})", call);
        if (intrinsic->hlsl.empty()) throw IrError(fmt::format("HLSL has no `{}`", call.name));
        return expand_spelling(intrinsic->hlsl, call);
    }

    std::string format_signature(const Function& function) const override {
        if (function.return_type.is_array())
            throw IrError(fmt::format("`{}` cannot return an array in HLSL", function.name));
        if (!function.stage) return Printer::format_signature(function);
        // Indexed by ShaderStage.
        constexpr std::string_view stage_names[] = {"raygeneration", "intersection", "anyhit", "closesthit", "miss",
                                                    "callable",      "compute",      "vertex", "pixel"};
        std::vector<std::string> parameters;
        for (const Variable& parameter : function.parameters) {
            std::string& text = parameters.emplace_back(format_variable(parameter));
            const auto semantic = semantics_.find(parameter.name);
            if (semantic == semantics_.end()) continue;
            if (semantic->second == "SV_PointSize")
                text = fmt::format("{}{} : PSIZE", is_vulkan() ? "[[vk::builtin(\"PointSize\")]] " : "", text);
            else
                text += " : " + semantic->second;
        }
        return fmt::format("[shader(\"{}\")]{}\nvoid {}({})", stage_names[static_cast<std::size_t>(*function.stage)],
                           function.stage == ShaderStage::compute
                               ? fmt::format(" [numthreads({}, 1, 1)]", program_.shape.workgroup_size)
                               : "",
                           function.name, fmt::join(parameters, ", "));
    }

    const Function& first_entry_point_;
    const std::map<std::string, std::string>& semantics_;
};

std::string get_unit_name(const Function& entry_point, Profile profile) {
    if (!is_ray_tracing_stage(*entry_point.stage)) return entry_point.name;
    // In SPIR-V the current t is volatile only in intersection shaders, and DXC cannot put both kinds in one module.
    return profile == Profile::vulkan && entry_point.stage == ShaderStage::intersection ? "intersection"
                                                                                        : "ray_tracing";
}

}  // namespace

std::vector<ShaderSource> emit_hlsl(ShaderProgram program) {
    const std::map<std::string, std::string> semantics = lower_hlsl_entry_points(program.module);
    std::map<std::string, std::vector<const Function*>> units;
    for (const Function* entry_point : get_entry_points(program.module))
        units[get_unit_name(*entry_point, program.target.profile)].push_back(entry_point);
    std::vector<ShaderSource> sources;
    for (const auto& [name, entry_points] : units) {
        const HlslPrinter printer(program, entry_points, semantics);
        sources.push_back({name + ".hlsl", printer.format_source(), {}, printer.get_dxc_options()});
        for (const Function* entry_point : entry_points)
            sources.back().entry_points.emplace(entry_point->name, *entry_point->stage);
    }
    return sources;
}

}  // namespace rayfuzz::shaders
