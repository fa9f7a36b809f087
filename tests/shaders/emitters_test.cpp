#include <fmt/format.h>

#include "base/names.h"
#include "shaders/compile.h"
#include "shaders/ir/checker.h"
#include "shaders/ir/parser.h"
#include "tests/support/helpers.h"

namespace rayfuzz::shaders {
namespace {

ShaderProgram make_text_program(std::string_view text, Profile profile, Language language) {
    ShaderProgram program{.target = {profile, Api::pipeline, language, ShaderFeatures::all()}};
    program.shape.tlas_binding = TlasBinding::descriptor;
    add_declarations(program.module, text);
    check_module(program.module);
    return program;
}

/// Returns a statement that calls `intrinsic` with the globals of `make_intrinsic_program`.
std::string format_example_call(const Intrinsic& intrinsic) {
    static const std::map<std::string, std::string> arguments{
        {"T", "state[1]"},        {"Atomic", "state[0]"},        {"Payload", "outgoing"},
        {"CallableData", "data"}, {"HitAttributes", "reported"}, {"ObjectAttributes", "recorded"},
        {"RayQuery", "query"},    {"HitObject", "object"},       {"AccelerationStructure", "get_scene_tlas(uint2(0u))"},
        {"float3[3]", "vertices"}};
    std::string list;
    for (const Variable& parameter : intrinsic.signature.parameters) {
        const std::string type = format_type(parameter.type);
        list += (list.empty() ? "" : ", ") + (arguments.contains(type) ? arguments.at(type) : type + "(state[1])");
    }
    return fmt::format("{}({});\n", intrinsic.signature.name, list);
}

/// Returns a program that calls each intrinsic for which `is_included` holds, in the first stage that has it.
ShaderProgram make_intrinsic_program(Profile profile, Language language,
                                     const std::function<bool(const Intrinsic&)>& is_included) {
    std::map<ShaderStage, std::string> bodies;
    for (const Intrinsic& intrinsic : get_intrinsics()) {
        if (!is_included(intrinsic) || intrinsic.signature.return_type.is_opaque()) continue;
        bodies[intrinsic.stages.values()[0]] +=
            (intrinsic.effect == Effect::exits ? "if (state[1] == 0u) " : "") + format_example_call(intrinsic);
    }
    std::string text = R"(
        struct Pair { float2 values; };
        payload Pair outgoing; incoming_payload Pair incoming; callable_data Pair data;
        hit_attributes Pair reported; object_attributes Pair recorded; coherent_buffer(2) uint state[];
        invocation RayQuery<4> query; invocation HitObject object; invocation float3 vertices[3];)";
    for (const auto& [stage, body] : bodies)
        text += fmt::format("entry({0}) void run_{0}() {{ {1} }}", get_name(stage), body);
    return make_text_program(text, profile, language);
}

bool is_nv_intrinsic(const Intrinsic& intrinsic) {
    return intrinsic.signature.name.ends_with("_nv");
}

TEST(GlslEmitter, SpellsEveryIntrinsicSoThatGlslangAcceptsIt) {
    const CompiledProgram ext = compile_program(
        make_intrinsic_program(Profile::vulkan, Language::glsl, std::not_fn(is_nv_intrinsic)), Compiler::glslang);
    EXPECT_TRUE(test::contains(ext.shaders[0].source.text, "GL_EXT_shader_invocation_reorder"));
    EXPECT_TRUE(ext.host_interface.features.has(ShaderFeature::hit_objects_ext));
    const auto is_in_nv = [](const Intrinsic& intrinsic) { return intrinsic.feature == ShaderFeature::hit_objects; };
    const CompiledProgram nv =
        compile_program(make_intrinsic_program(Profile::vulkan, Language::glsl, is_in_nv), Compiler::glslang);
    EXPECT_TRUE(test::contains(nv.shaders[0].source.text, "GL_NV_shader_invocation_reorder"));
    EXPECT_FALSE(nv.host_interface.features.has(ShaderFeature::hit_objects_ext));
}

TEST(HlslEmitter, SpellsEveryIntrinsicSoThatDxcAcceptsIt) {
    if (!is_compiler_available(Compiler::dxc)) GTEST_SKIP() << "dxc is not on the PATH";
    // Position fetch needs Shader Model 6.10, which no release of DXC has.
    const ShaderProgram program = make_intrinsic_program(Profile::dxr, Language::hlsl, [](const Intrinsic& intrinsic) {
        return !is_nv_intrinsic(intrinsic) && intrinsic.feature != ShaderFeature::position_fetch;
    });
    EXPECT_EQ(compile_program(program, Compiler::dxc).shaders.size(), 4);
}

TEST(HlslEmitter, GivesValidSpirvForTheBasePrograms) {
    if (!is_compiler_available(Compiler::dxc)) GTEST_SKIP() << "dxc is not on the PATH";
    for (const Api api : {Api::pipeline, Api::query}) {
        const ShaderTarget target = make_shader_target({Profile::vulkan, api}, Compiler::dxc, ShaderFeatures::all());
        EXPECT_EQ(compile_request({{}, true}, target, Compiler::dxc).shaders.size(), api == Api::query ? 1 : 2);
    }
}

TEST(GlslEmitter, GivesValidSpirvForEveryBaseProgram) {
    for (unsigned bits = 0; bits < 8; ++bits) {
        const Api api = (bits & 1) != 0 ? Api::query : Api::pipeline;
        const bool has_opt_ins = (bits & 4) != 0;
        const CompiledProgram program =
            compile_request({{.deep = (bits & 2) != 0}, true, has_opt_ins, has_opt_ins},
                            {.api = api, .features = ShaderFeatures::all()}, Compiler::glslang);
        // The two intersection shaders share one source.
        EXPECT_EQ(program.shaders.size(), api == Api::query ? 1 : 6);
        EXPECT_EQ(program.entry_points.size(), api == Api::query ? 1 : 7);
        EXPECT_EQ(program.host_interface.features.has(ShaderFeature::position_fetch), has_opt_ins);
        EXPECT_EQ(program.host_interface.features.has(ShaderFeature::micromap_query_mode),
                  has_opt_ins && api == Api::query);
    }
}

TEST(GlslEmitter, DeclaresOnlyWhatAnEntryPointUses) {
    const ShaderProgram program = make_text_program(R"(
        struct Data { uint16_t2 pair; };
        specialization uint UNUSED = 1u, MASK = 7u;
        payload Data first, second;
        void unused() {}
        entry(ray_generation) void launch() {
            RayQuery<1> queries[2];
            trace_ray(get_null_tlas(), 0x104u, MASK, 0u, 0u, 0u, float3(0.0), 0.0, float3(1.0), 1e30, second);
            begin_query(queries[MASK & 1u], get_null_tlas(), 0u, 1u, float3(0.0), 0.0, float3(1.0), 1.0);
        })",
                                                    Profile::vulkan, Language::glsl);
    EXPECT_EQ(emit_sources(program).at(0).text, R"(#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_query : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_flags_primitive_culling : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(primitive_culling);
struct Data { u16vec2 pair; };
layout(constant_id = 1) const uint MASK = 0u;
layout(location = 1) rayPayloadEXT Data second;
layout(binding = 3) uniform accelerationStructureEXT null_tlas;

void main() {
    rayQueryEXT queries[2];
    traceRayEXT(null_tlas, gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipTrianglesEXT, MASK, 0u, 0u, 0u, )"
                                                R"(vec3(0.0), 0.0, vec3(1.0), 1e+30, 1);
    rayQueryInitializeEXT(queries[nonuniformEXT(MASK & 1u)], null_tlas, 1u | (0u), 1u, vec3(0.0), 0.0, vec3(1.0), 1.0);
}
)");
}

TEST(HlslEmitter, PassesThePayloadToHelpersAndExitsFromTheEntryPoint) {
    const ShaderProgram program = make_text_program(R"(
        struct Data { uint count; };
        incoming_payload Data incoming;
        hit_attributes Data attributes;
        void count_and_ignore() { incoming.count += attributes.count; ignore_hit(); }
        entry(any_hit) void any_hit() { count_and_ignore(); }
        entry(miss) void miss() {})",
                                                    Profile::dxr, Language::hlsl);
    const ShaderSource source = emit_sources(program).at(0);
    EXPECT_EQ(source.dxc_options, (std::vector<std::string>{"-HV", "2021", "-T", "lib_6_5"}));
    EXPECT_EQ(source.text, R"(struct Data { uint count; };
static uint pending_exit = 0u;

void count_and_ignore(inout Data incoming, Data attributes) {
    incoming.count += attributes.count;
    pending_exit = 1u;
    return;
}

[shader("anyhit")]
void any_hit(inout Data incoming, Data attributes) {
    count_and_ignore(incoming, attributes);
    if (pending_exit == 1u) IgnoreHit();
    if (pending_exit == 2u) AcceptHitAndEndSearch();
}

[shader("miss")]
void miss(inout Data incoming) {}
)");
}

}  // namespace
}  // namespace rayfuzz::shaders
