// Base programs, their requests and their interface to the host.
#include "shaders/program/program.h"

#include "shaders/ir/parser.h"
#include "shaders/precompiled/precompiled.h"
#include "tests/support/helpers.h"

namespace rayfuzz::shaders {
namespace {

const ShaderTarget glsl_pipeline_target{.features = ShaderFeatures::all()};

TEST(ProgramRequests, CoverTheCasesOfTheBatchThatShareTheProgram) {
    Case plain, with_box, deep_with_fetch;
    with_box.blas.push_back({{{.kind = PrimitiveKind::box}}});
    deep_with_fetch.program.deep = true;
    deep_with_fetch.rays.push_back({.builtin = Builtin::triangle_vertex_1});
    const Batch batch{plain, with_box, deep_with_fetch};
    EXPECT_EQ(make_program_request(plain, batch, {}), (ProgramRequest{.has_procedural_groups = true}));
    EXPECT_EQ(make_program_request(deep_with_fetch, batch, {}),
              (ProgramRequest{.program = {.deep = true}, .has_position_fetch = true}));
    EXPECT_EQ(make_program_request(with_box, batch, {.api = Api::query}), ProgramRequest());
}

TEST(BasePrograms, HaveTheShapeThatTheirOptionsName) {
    const auto get_intersection_shader = [](const PipelineShape& shape, bool has_any_hit) {
        return shape.groups.at(find_hit_group(shape, {PrimitiveKind::box, has_any_hit, true}, 0).value()).intersection;
    };
    const ShaderProgram plain = make_base_program({{}, true}, glsl_pipeline_target);
    EXPECT_EQ(get_intersection_shader(plain.shape, true), "intersection");
    EXPECT_EQ(get_intersection_shader(plain.shape, false), "intersection_copy");
    EXPECT_EQ(get_program_interface(plain).payload_size, 8);

    const Program options{
        .constant_flags = RayFlag::cull_opaque, .deep = true, .library = true, .shared_intersection = true};
    const ShaderProgram full = make_base_program({options, true}, glsl_pipeline_target);
    EXPECT_EQ(get_intersection_shader(full.shape, false), "intersection");
    EXPECT_EQ(full.shape.recursion_depth, 2);
    EXPECT_EQ(full.shape.groups.back().library, 0);
    EXPECT_EQ(get_program_interface(full).payload_size, 96);
    EXPECT_EQ(get_program_interface(full).specialization_values, std::vector<std::uint32_t>{0x40});

    const ShaderProgram triangles_only = make_base_program({}, glsl_pipeline_target);
    EXPECT_EQ(find_hit_group(triangles_only.shape, {PrimitiveKind::box}, 0), std::nullopt);
    EXPECT_EQ(triangles_only.module.find_function("intersection"), nullptr);
}

TEST(PipelineShapes, AlternateBetweenHitGroupsWithOneKey) {
    const PipelineShape shape{.groups = {{}, {.key = {.has_any_hit = true}}, {.role = GroupRole::unused}, {}}};
    EXPECT_EQ(find_hit_group(shape, {}, 4), 0);
    EXPECT_EQ(find_hit_group(shape, {}, 5), 3);
}

TEST(ProgramInterfaces, LayOutRecordValuesForTheApi) {
    ShaderProgram program = make_base_program({}, glsl_pipeline_target);
    std::vector<Variable>& fields = program.module.get_struct("Record").fields;
    fields.insert(fields.end(),
                  {{parse_type("float16_t"), "half"}, {parse_type("uint2"), "pair"}, {parse_type("uint[2]"), "words"}});
    program.record_values = {make_float(-1.5F).bits, 1, 2, 3, 4};
    using Words = std::vector<std::uint32_t>;
    EXPECT_EQ(get_program_interface(program).record_words, (Words{0, 0xBE00, 1, 2, 3, 4}));
    program.target.profile = Profile::dxr;
    EXPECT_EQ(get_program_interface(program).record_words, (Words{0, 0xBE00, 1, 2, 3, 0, 0, 0, 4}));
}

TEST(PrecompiledDxil, ServesABaseProgramWithoutACompiler) {
    const ProgramRequest request{{.constant_flags = RayFlag::force_opaque, .deep = true}};
    ASSERT_TRUE(has_precompiled_dxil(request));
    const CompiledProgram program = load_precompiled_program(request, make_shader_target({}, Compiler::dxc, {}));
    EXPECT_EQ(program.shape.groups[0].general, "launch_1");
    for (const std::string& name : get_entry_point_names(program.shape))
        EXPECT_EQ(program.entry_points.at(name).symbol, name);
    const std::string expected = read_file(test::get_source_path("shaders/precompiled/pipeline-tier10-deep1.dxil"));
    EXPECT_TRUE(
        std::ranges::equal(std::as_bytes(std::span(program.shaders.at(0).code)), std::as_bytes(std::span(expected))));
    EXPECT_FALSE(has_precompiled_dxil({{.constant_flags = RayFlag::cull_opaque}}));
    EXPECT_FALSE(has_precompiled_dxil({.has_micromaps = true}));
}

TEST(PrecompiledDxil, IsUpToDate) {
    const std::filesystem::path directory = test::get_source_path("shaders/precompiled");
    std::string manifest;
    for (const auto& [name, source] : get_precompiled_sources()) {
        manifest += format_manifest_line(name, source, read_file(directory / name));
    }
    EXPECT_EQ(read_file(directory / dxil_manifest_name), manifest)
        << "Put dxc on the PATH and build the target `precompiled-dxil`.";
}

}  // namespace
}  // namespace rayfuzz::shaders
