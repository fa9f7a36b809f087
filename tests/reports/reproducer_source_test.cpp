// Tests of the text of reproducers. reproducer_test.cpp builds and runs them.
#include "reports/reproducer.h"
#include "reports/reproducers/literals.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

Case make_triangle_case() {
    return parse_case(R"({"blas": [{"geometries": [{"triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]]]}]}],
        "instances": [{"blas": 0}], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], "reads": []}]})");
}

Files render_reproducer(const Case& scene, Profile profile, const Failure& failure = {}) {
    return render_reproducer_files(compare_ray(scene, 0, {.profile = profile}, {}, {}), {"exec:runner"}, "Title",
                                   failure);
}

TEST(AmberScript, WritesEveryFloatWithADecimalPoint) {
    Case scene = make_triangle_case();
    scene.instances[0].transform.translation = {-2, 1e-7F, 0.5F};
    const std::string script = render_reproducer(scene, Profile::vulkan).at("repro/repro.amber");
    EXPECT_TRUE(contains(script, "TRANSFORM\n      1. 0. 0. -2.  0. 1. 0. 1.e-07  0. 0. 1. 0.5\n"));
    EXPECT_TRUE(contains(script, "TRIANGLES\n    -1. -1. 1.  -1. 3. 1.  3. -1. 1.\n"));
}

TEST(AmberScript, IsOmittedIfAHitGroupHasNoShader) {
    Case scene = make_triangle_case();
    Geometry& geometry = scene.blas[0].geometries[0];
    geometry.closest_hit = false;
    EXPECT_TRUE(
        contains(render_reproducer(scene, Profile::vulkan).at("repro/repro.amber"), "SHADER_GROUP group2 any_hit\n"));

    geometry.triangles[0].any_hit = AnyHit::none;
    const Files files = render_reproducer(scene, Profile::vulkan);
    EXPECT_FALSE(files.contains("repro/repro.amber"));
    EXPECT_TRUE(files.contains("repro/repro.cpp"));
}

TEST(HostCode, HasOnlyWhatTheCaseUses) {
    Case scene = make_triangle_case();
    const std::string plain = render_reproducer(scene, Profile::vulkan).at("repro/repro.cpp");
    scene.blas[0].build = {.flags = BuildFlag::allow_compaction, .steps = {BuildStep::compact}};
    scene.blas[0].geometries[0].linkage.emplace();
    scene.rays[0].builtin = Builtin::triangle_vertex_1;
    scene.program.library = true;
    const std::string extended = render_reproducer(scene, Profile::vulkan).at("repro/repro.cpp");
    for (const char* part : {"COMPACTED_SIZE", "VK_EXT_opacity_micromap", "VK_KHR_ray_tracing_position_fetch",
                             "ALLOW_DATA_ACCESS */ 2050", "pLibraryInfo"}) {
        EXPECT_FALSE(contains(plain, part));
        EXPECT_TRUE(contains(extended, part));
    }
    EXPECT_FALSE(contains(extended, "SERIALIZATION_SIZE"));
}

TEST(HostCode, OnlyCreatesThePipelineIfThatFailed) {
    const std::string program =
        render_reproducer(make_triangle_case(), Profile::vulkan,
                          {.kind = FailureKind::crash, .api_call = "vkCreateRayTracingPipelinesKHR"})
            .at("repro/repro.cpp");
    EXPECT_TRUE(contains(program, R"(call.find("vkCreateRayTracingPipelinesKHR"))"));
    EXPECT_TRUE(contains(program, "PASS: the driver compiled the pipeline"));
    EXPECT_FALSE(contains(program, "vkQueueSubmit"));
}

TEST(HostCode, IsOmittedIfTheShaderCompilerFailed) {
    const Files files =
        render_reproducer(make_triangle_case(), Profile::vulkan,
                          {.kind = FailureKind::crash, .api_call = "glslang", .is_compiler_failure = true});
    EXPECT_FALSE(files.contains("repro/repro.cpp"));
    EXPECT_TRUE(contains(files.at("repro/build.sh"), "any_hit.rahit.spv || exit 1\nspirv-val "));
}

TEST(TargetOption, IsFoundByItsWholeKey) {
    EXPECT_EQ(find_target_option("vulkan:validate,driver=/a=b.json,compiler=dxc", "driver"), "/a=b.json");
    EXPECT_EQ(find_target_option("vulkan:compiler=dxc", "compiler"), "dxc");
    EXPECT_EQ(find_target_option("vulkan:compiler=dxc", "piler"), "");
    EXPECT_EQ(find_target_option("vulkan", "driver"), "");
}

TEST(FloatLiteral, IsValidInEveryGeneratedLanguage) {
    EXPECT_EQ(reproducers::format_float_literals(Vec3{1, -0.0F, 0.1F}), "1.0f, -0.0f, 0.1f");
    EXPECT_EQ(reproducers::format_float_literals(Vec3{1e-7F, -infinity, std::nanf("")}), "1e-07f, -INFINITY, NAN");
}

}  // namespace
}  // namespace rayfuzz::test
