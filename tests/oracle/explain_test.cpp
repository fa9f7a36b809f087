#include "oracle/explain.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/oracle/notation.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

std::string explain_ray(const Case& scene, const Recording& recording = {}) {
    return fmt::format("{}", fmt::join(explain(scene, predict(scene, recording), recording)[0], "\n"));
}

TEST(Explain, NamesTheFlagThatSkipsAnyHitAndClosestHit) {
    EXPECT_EQ(explain_ray(make_case({format_triangles({1})}, R"("flags": "FORCE_OPAQUE | SKIP_CLOSEST_HIT_SHADER")",
                                    R"("flags": "FORCE_NON_OPAQUE")")),
              "The ray hits the front face of triangle 0 of geometry 0 in instance 0 at t = 1. It is opaque, because "
              "FORCE_OPAQUE is set on the ray. "
              "That takes precedence over the fact that FORCE_NON_OPAQUE is set on instance 0. So any-hit does not "
              "run, and the hit is accepted.\n"
              "The result is triangle 0 of geometry 0 in instance 0 at t = 1. Closest hit does not run, because "
              "SKIP_CLOSEST_HIT_SHADER is set on the ray. "
              "The miss shader does not run either.");
}

TEST(Explain, SaysWhereAFlagWasSetInTheSpellingOfTheProfile) {
    Case scene = make_case({format_triangles({1}, opaque)}, R"("flags": "CULL_OPAQUE")");
    EXPECT_TRUE(contains(explain_ray(scene, vulkan_query),
                         "because gl_RayFlagsCullOpaqueEXT is set on the ray. It is opaque, because "
                         "VK_GEOMETRY_OPAQUE_BIT_KHR is set on geometry 0."));
    scene.program.constant_flags = std::exchange(scene.rays[0].flags, {});
    EXPECT_TRUE(contains(explain_ray(scene), "CULL_OPAQUE is among the constant flags of the program"));
    scene.program.pipeline_flags = PipelineFlag::skip_triangles;
    EXPECT_TRUE(contains(explain_ray(scene), "It is culled, because SKIP_TRIANGLES is set on the pipeline."));
}

TEST(Explain, GivesEachReasonForNotRunningAShader) {
    const std::string micromap = R"("micromaps": [{"level": 0, "format": 4, "states": [2]}])";
    const std::vector<std::pair<Case, std::string_view>> rows{
        {make_case({format_triangles({1})}, R"("mask": 1)", R"("mask": 2)"),
         "the mask 0x02 of instance 0 and the mask 0x01 of the ray have no bit in common"},
        {make_case({format_triangles({1})}, R"("flags": "CULL_BACK_FACING_TRIANGLES")",
                   R"("flags": "TRIANGLE_FRONT_COUNTERCLOCKWISE")"),
         "It is a back face, because its vertices appear clockwise from the ray origin in object space, and "
         "TRIANGLE_FRONT_COUNTERCLOCKWISE is set on instance 0."},
        {make_case({format_triangles({1}, R"("any_hit": "none")")}), "the hit group of record 0 has no any-hit shader"},
        {make_case({format_triangles({1}, R"("closest_hit": false)")}),
         "the hit group of record 0 has no closest hit shader"},
        {make_case({format_box({1}, R"("null_hit_group": true)")}),
         "No intersection shader runs, because hit record 0 is null."},
        {make_case({format_box({})}), "Its intersection shader runs, but no hit is reported."},
        {make_case({format_triangles({1}, opaque), format_triangles({2})}), "at t = 2. It is behind the final hit"},
        {make_case({format_triangles({1, 2})}, first_hit),
         "The ray has 2 legal results, because ACCEPT_FIRST_HIT_AND_END_SEARCH is set on the ray"},
        {make_case({format_triangles({1}, micromap)}, "", R"("flags": "FORCE_OMM_2_STATE")"),
         "It is dropped, because its micro-triangle at the barycentrics (0.25, 0.25) is unknown transparent, and "
         "FORCE_OMM_2_STATE is set on instance 0."},
    };
    for (const auto& [scene, expected] : rows) EXPECT_TRUE(contains(explain_ray(scene), expected));
}

TEST(Explain, ListsNearMisses) {
    Case null_instance = make_case({format_triangles({1})});
    null_instance.instances[0].blas.reset();
    const std::vector<std::pair<Case, std::string_view>> rows{
        {make_case({format_triangles({1})}, R"("tmin": 2)"), "it is at t = 1, which is behind TMin = 2."},
        {make_case({format_triangles({3})}, R"("tmax": 2)"), "it is at t = 3, which is past TMax = 2."},
        {make_case({format_triangles({2})}, R"("tmax": 2)"), "equal to TMax = 2. The interval is open for triangles."},
        {make_case({format_box({})}, R"("tmin": 9)"), "it ends at t = 8, which is behind TMin = 9."},
        {make_case({R"({"triangles": [[[0.01, -1, 1], [0.01, 1, 1], [1.01, 0, 1]]]})"}),
         "beyond the edge from vertex 0 to vertex 1, by 1% of the triangle's height."},
        {make_case({R"({"triangles": [[["nan", -1, 1], [0, 1, 1], [1, 0, 1]]]})"}),
         "inactive because an x coordinate is NaN"},
        {null_instance, "No ray hits instance 0, which is inactive because its BLAS is null."},
    };
    for (const auto& [scene, expected] : rows) EXPECT_TRUE(contains(explain_ray(scene), expected));
    EXPECT_FALSE(
        contains(explain_ray(make_case({R"({"triangles": [[[0.5, -1, 1], [0.5, 1, 1], [1.5, 0, 1]]]})"})), "outside"));
    EXPECT_FALSE(contains(
        explain_ray(make_case({R"({"triangles": [[[0.01, -1, 2], [0.01, 1, 2], [1, 0, 2]]]})", format_triangles({1})})),
        "outside"));
}

TEST(Explain, LengthDoesNotGrowWithTheScene) {
    Case scene = make_case({format_triangles({1, 5}, opaque)}, R"("tmax": 3)");
    scene.instances.resize(500, scene.instances[0]);
    const Explanation explanation = explain(scene, predict(scene))[0];
    EXPECT_EQ(explanation.size(), 17);
    EXPECT_EQ(explanation[8], "Not explained: 492 more hits farther along the ray.");
    EXPECT_EQ(explanation.back(), "Not explained: 497 more hits outside the ray interval.");
}

}  // namespace
}  // namespace rayfuzz::test
