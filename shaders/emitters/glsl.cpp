// Emits GLSL for Vulkan, as one source for each entry point.
#include <fmt/format.h>

#include "base/text.h"
#include "scene/flag_spelling.h"
#include "shaders/emitters/source_printer.h"

namespace rayfuzz::shaders {
namespace {

class GlslPrinter final : public SourcePrinter {
public:
    GlslPrinter(const ShaderProgram& program, const Function& entry_point)
        : SourcePrinter(program, {&entry_point}), stage_(*entry_point.stage) {}

private:
    std::string_view get_reorder_suffix() const { return features_.has(ShaderFeature::hit_objects_ext) ? "EXT" : "NV"; }

    /// Returns the union of the flags that the shader can give a ray.
    RayFlags get_possible_ray_flags() const {
        std::uint64_t bits = 0;
        for (const Function* function : usage_.functions) {
            for_each_expression(function->body, [&](const Expression& call) {
                const Intrinsic* intrinsic = call.kind == ExpressionKind::call ? find_intrinsic(call.name) : nullptr;
                const std::size_t field = intrinsic == nullptr ? std::string::npos : intrinsic->glsl.find("{F");
                if (field == std::string::npos) return;
                const Expression& flags = call.operands[static_cast<std::size_t>(intrinsic->glsl[field + 2] - '0')];
                bits |= call.operands[0].type.query_flags | (flags.kind == ExpressionKind::literal ? flags.bits : ~0U);
            });
        }
        return RayFlags::from_bits(static_cast<unsigned>(bits));
    }

    /// GLSL otherwise requires a dynamically uniform index into an array of opaque values.
    static bool needs_nonuniform_index(const Expression& element) {
        return element.kind == ExpressionKind::index && element.type.is_opaque() &&
               element.operands[1].kind != ExpressionKind::literal;
    }

    std::string format_element(const Expression& element) const override {
        return needs_nonuniform_index(element) ? expand_spelling("{0}[nonuniformEXT({1})]", element)
                                               : Printer::format_element(element);
    }

    std::string format_preamble() const override {
        using enum ShaderFeature;
        const RayFlags flags = get_possible_ray_flags();
        const bool culls_primitives = flags.has(RayFlag::skip_triangles | RayFlag::skip_procedural_primitives);
        std::string text = "#version 460\n";
        const auto require = [&](bool is_used, std::string_view extension) {
            if (is_used) text += fmt::format("#extension GL_{} : require\n", extension);
        };
        require(features_.has(ray_pipeline), "EXT_ray_tracing");
        require(features_.has(ray_query), "EXT_ray_query");
        require(std::ranges::any_of(
                    usage_.functions,
                    [](const Function* function) { return has_expression(function->body, needs_nonuniform_index); }),
                "EXT_nonuniform_qualifier");
        require(culls_primitives, "EXT_ray_flags_primitive_culling");
        require(!(features_ & ShaderFeatures::between(int16, float64)).empty(), "EXT_shader_explicit_arithmetic_types");
        require(features_.has(position_fetch), "EXT_ray_tracing_position_fetch");
        require(features_.has(micromaps) && flags.has(RayFlag::force_omm_2_state), "EXT_opacity_micromap");
        require(features_.has(micromap_query_mode), "EXT_opacity_micromap_ray_query_mode");
        require(features_.has(hit_objects), fmt::format("{}_shader_invocation_reorder", get_reorder_suffix()));
        if (culls_primitives) text += "layout(primitive_culling);\n";
        if (features_.has(micromap_query_mode)) text += "const bool gl_EnableOpacityMicromapEXT = true;\n";
        if (stage_ == ShaderStage::compute)
            text += fmt::format("layout(local_size_x = {}) in;\n", program_.shape.workgroup_size);
        return text;
    }

    std::size_t get_location(const Global& global) const {
        return get_global_index(global, [](Storage storage) {
            return storage >= Storage::payload && storage <= Storage::object_attributes;
        });
    }

    std::string format_global(const Global& global) const override {
        const std::string variable = format_global_variable(global);
        const auto format_located = [&](std::string_view qualifier) {
            return fmt::format("layout(location = {}) {} {};", get_location(global), qualifier, variable);
        };
        const auto format_interface_block = [&](std::string_view layout, std::string_view qualifier) {
            return fmt::format("layout({}) {} {}_block {{ {}; }};", layout, qualifier, global.name, variable);
        };
        const std::string binding = fmt::format("binding = {}, std430", global.binding);
        switch (global.storage) {
            case Storage::constant: return fmt::format("const {};", variable);
            case Storage::specialization:
                return fmt::format("layout(constant_id = {}) const {};", get_constant_id(global), variable);
            case Storage::invocation: return variable + ';';
            case Storage::shared: return fmt::format("shared {};", variable);
            case Storage::payload: return format_located("rayPayloadEXT");
            case Storage::incoming_payload: return format_located("rayPayloadInEXT");
            case Storage::callable_data: return format_located("callableDataEXT");
            case Storage::incoming_callable_data: return format_located("callableDataInEXT");
            case Storage::hit_attributes: return fmt::format("hitAttributeEXT {};", variable);
            case Storage::object_attributes:
                return format_located(fmt::format("hitObjectAttribute{}", get_reorder_suffix()));
            case Storage::shader_record: return format_interface_block("shaderRecordEXT, std430", "buffer");
            case Storage::launch_constants: return format_interface_block("push_constant", "uniform");
            case Storage::input_buffer: return format_interface_block(binding, "readonly buffer");
            case Storage::output_buffer: return format_interface_block(binding, "writeonly buffer");
            case Storage::coherent_buffer: break;
        }
        return format_interface_block(binding, "coherent buffer");
    }

    std::string format_support() const override {
        std::string text;
        if (usage_.intrinsics.contains("get_null_tlas"))
            text += "layout(binding = 3) uniform accelerationStructureEXT null_tlas;\n";
        if (usage_.intrinsics.contains("get_scene_tlas") && program_.shape.tlas_binding != TlasBinding::address)
            text += "layout(set = 1, binding = 0) uniform accelerationStructureEXT tlas;\n";
        return text;
    }

    std::string format_type_name(const Type& type) const override {
        if (type.base == BaseType::ray_query) return "rayQueryEXT";
        if (type.base == BaseType::hit_object) return fmt::format("hitObject{}", get_reorder_suffix());
        if (type.component_count == 1) return format_type(type);
        // Indexed by BaseType.
        constexpr std::string_view prefixes[] = {"", "b", "i16", "u16", "i", "u", "i64", "u64", "f16", "", "d"};
        return fmt::format("{}{}{}", prefixes[static_cast<std::size_t>(type.base)],
                           type.is_matrix() ? fmt::format("mat{}x", type.vector_count) : "vec", type.component_count);
    }

    // An opaque parameter is a reference without a qualifier.
    std::string format_variable(const Variable& variable) const override {
        return Printer::format_variable(variable.type.is_opaque() ? Variable{variable.type, variable.name} : variable);
    }

    std::string format_signature(const Function& function) const override {
        return function.stage ? "void main()" : Printer::format_signature(function);
    }

    std::string format_finite_literal(const Expression& literal) const override {
        return Printer::format_literal(literal);  // NOLINT(bugprone-parent-virtual-call)
    }

    std::string format_ray_flags(RayFlags flags) const override { return format_flags(flags, Profile::vulkan); }

    std::string format_spelling_field(std::string_view field, const Expression& call) const override {
        if (field == "X") return std::string(get_reorder_suffix());
        if (field[0] == 'L') {
            const Expression& argument = call.operands.at(parse_unsigned(field.substr(1)).value());
            return std::to_string(get_location(program_.module.get_global(argument.name)));
        }
        const std::string flags = SourcePrinter::format_spelling_field(field, call);
        const std::uint32_t query_flags = call.operands[0].type.query_flags;
        return query_flags == 0 ? flags : fmt::format("{}u | ({})", query_flags, flags);
    }

    std::string format_call(const Expression& call) const override {
        if (call.name == "get_scene_tlas" && program_.shape.tlas_binding == TlasBinding::address)
            return expand_spelling("accelerationStructureEXT({0})", call);
        const Intrinsic* intrinsic = find_intrinsic(call.name);
        return intrinsic == nullptr ? Printer::format_call(call) : expand_spelling(intrinsic->glsl, call);
    }

    ShaderStage stage_;
};

}  // namespace

std::vector<ShaderSource> emit_glsl(const ShaderProgram& program) {
    // Indexed by ShaderStage.
    constexpr std::string_view extensions[] = {"rgen",  "rint", "rahit", "rchit", "rmiss",
                                               "rcall", "comp", "vert",  "frag"};
    std::vector<ShaderSource> sources;
    for (const Function* entry_point : get_entry_points(program.module)) {
        const ShaderStage stage = *entry_point->stage;
        std::string text = GlslPrinter(program, *entry_point).format_source();
        auto source = std::ranges::find_if(sources, [&](const ShaderSource& other) {
            return other.text == text && other.entry_points.begin()->second == stage;
        });
        if (source == sources.end()) {
            const std::string name =
                fmt::format("{}.{}", entry_point->name, extensions[static_cast<std::size_t>(stage)]);
            source = sources.insert(source, {name, std::move(text)});
        }
        source->entry_points.emplace(entry_point->name, stage);
    }
    return sources;
}

}  // namespace rayfuzz::shaders
