// The expected verdicts are derived from the control flow diagrams of the specification.
#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

TEST(HistorySearch, TrianglesAreVisitedInAnyOrderWithinTheBound) {
    const Case scene = make_case({format_triangles({1, 2})});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; closest_hit 0/0"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; any_hit 0/0; closest_hit 0/0"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; closest_hit 0/0"), "trace.bound");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; closest_hit 0/0", vulkan_pipeline), "legal");
}

TEST(HistorySearch, NearestAcceptedHitIsFinal) {
    const Case scene = make_case({format_triangles({1, 2})});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; closest_hit 0/1"), "trace.closest");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; any_hit 0/0; closest_hit 0/1"), "trace.closest");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0/0"), "trace.closest");
    EXPECT_EQ(get_verdict(scene, "miss"), "trace.closest");
}

TEST(HistorySearch, FinalShaderMatchesTheCommittedHit) {
    EXPECT_EQ(get_verdict(make_case({format_triangles({1})}), "any_hit 0"), "end.shader");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1})}), "any_hit 0; miss"), "end.shader");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1}, ignored)}), "any_hit 0"), "end.shader");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1}, opaque)}, R"("flags": "SKIP_CLOSEST_HIT_SHADER")"), ""),
              "legal");
}

TEST(HistorySearch, IgnoredHitsBeforeTheFinalHitReachAnyHit) {
    const Case scene = make_case({format_triangles({1, 3}, ignored), format_triangles({2}, opaque)});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; any_hit 0/0; any_hit 0/0; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; closest_hit 1"), "trace.complete");
    EXPECT_EQ(get_verdict(scene, "closest_hit 1", omit_stages(dxr_pipeline, Stage::any_hit)), "legal");
}

TEST(HistorySearch, BoundDropsOnlyToAnOpaqueHit) {
    const Case scene = make_case({format_box({}), format_triangles({2}, opaque)});
    EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=inf; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=2; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=3; closest_hit 1"), "trace.silent");
    EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=2; intersection 0 t_current=inf; closest_hit 1"),
              "trace.silent");
    EXPECT_EQ(get_verdict(scene, "closest_hit 1"), "trace.complete");
}

TEST(HistorySearch, ReportsInRangeReachAnyHitInOrder) {
    const Case scene = make_case({format_box({3, 4, 2})});
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0 t=3; any_hit 0 t=2; closest_hit 0 t=2"), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0 t=3; any_hit 0 t=4; any_hit 0 t=2; closest_hit 0 t=2"),
              "trace.bound");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0 t=2; closest_hit 0 t=2"), "trace.report");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3; any_hit 0 t=2; closest_hit 0 t=2"), "trace.report");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3; any_hit 0 t=2; closest_hit 0 t=2",
                          omit_stages(dxr_pipeline, Stage::intersection)),
              "legal");
}

TEST(HistorySearch, UnloggedCommitExplainsARejectedReport) {
    const Case scene = make_case({format_box({3}), format_triangles({2}, opaque)});
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=0 accepted=false; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=inf; report 0 report=0 accepted=false; closest_hit 1"),
              "trace.report");
}

TEST(HistorySearch, ReportHitReturnsTheResultAndUpdatesTheBound) {
    const Case scene = make_case({format_box({2}, opaque)});
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=0 accepted=true t_current=2; closest_hit 0"),
              "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=0 accepted=false; closest_hit 0"), "report.result");
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=0 t_current=inf; closest_hit 0"), "report.t-current");
}

TEST(HistorySearch, NoEventFollowsTheEndOfTheSearch) {
    const char* const events = "any_hit 0/1; any_hit 0/0; closest_hit 0/0";
    EXPECT_EQ(get_verdict(make_case({format_triangles({1, 2}, ends_search)}), events), "trace.stop");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1, 2}, ends_search)}), events, dxr_query), "query.control");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1, 2})}, first_hit), events), "trace.first");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1, 2})}, first_hit), "any_hit 0/1; closest_hit 0/1"), "legal");
}

// Any of the opaque triangles may commit before any of the events, which a cubic search would not finish.
TEST(HistorySearch, RejectsALongTraceWithManyHiddenSteps) {
    constexpr std::uint32_t primitive_count = 300;
    Case scene = make_case({format_triangles({1}, opaque), format_box({})});
    std::vector<Box>& boxes = scene.blas[1].geometries[0].boxes;
    boxes = std::vector(primitive_count, boxes[0]);
    std::string events = "intersection 1/0; ";
    for (std::uint32_t index = 1; index < primitive_count; ++index) {
        Triangle triangle = scene.blas[0].geometries[0].triangles[0];
        for (Vec3& vertex : triangle.vertices) vertex.z += static_cast<float>(index);
        scene.blas[0].geometries[0].triangles.push_back(triangle);

        events += "intersection 1/" + std::to_string(index) + "; ";
    }
    EXPECT_EQ(get_verdict(scene, events + "closest_hit 0/0"), "legal");
    EXPECT_EQ(get_verdict(scene, events + "closest_hit 0/5"), "trace.closest");
}

TEST(HistorySearch, NullHitGroupOnABoxMayCommit) {
    const Case scene = make_case({format_box({}, R"("null_hit_group": true)")});
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, ""), "legal");
    EXPECT_EQ(get_verdict(scene, "", dxr_pipeline, "null_group_on_box=nothing"), "end.shader");
    EXPECT_EQ(get_verdict(scene, "miss", dxr_pipeline, "null_group_on_box=opaque_hit"), "trace.closest");
}

TEST(HistorySearch, SecondCommitAfterTheFirstHitMayCount) {
    const Case scene = make_case({format_box({3, 2})}, first_hit);
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=2", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=3", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=3", dxr_query, "second_commit=counts"),
              "trace.first");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=2", dxr_query, "second_commit=ignored"),
              "trace.first");
}

}  // namespace
}  // namespace rayfuzz::test
