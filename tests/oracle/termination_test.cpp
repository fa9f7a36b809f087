// Nothing is enumerated or committed after the search has ended.
#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

TEST(Termination, OpaqueHitCannotCommitAfterAbort) {
    const Case scene = make_case({format_triangles({3}, ends_search), format_triangles({1}, opaque)});
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 0", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 1", dxr_query), "query.control");
    // Vulkan may yield the candidate after the opaque hit has committed, unless the bound shows that it has not.
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 1", vulkan_query), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t_current=inf; closest_hit 1", vulkan_query), "query.control");
}

TEST(Termination, DroppedHitStillEndsTheSearchInVulkan) {
    const Case scene = make_case({format_triangles({2, 1}), format_triangles({3}, ends_search)});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 1; closest_hit 0/0", vulkan_pipeline), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 1; any_hit 0/1; closest_hit 0/1", vulkan_pipeline),
              "trace.stop");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0/0", omit_stages(vulkan_pipeline, Stage::any_hit)), "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0/0", omit_stages(dxr_pipeline, Stage::any_hit)), "trace.closest");
}

TEST(Termination, ResumedIntersectionShaderCommitsNothing) {
    const Case scene = make_case({format_box({3, 2}, opaque)}, first_hit);
    const std::string first_report = "intersection 0; report 0 report=0 accepted=true; ";
    EXPECT_EQ(get_verdict(scene, first_report + "closest_hit 0 t=3"), "trace.stop");
    EXPECT_EQ(get_verdict(scene, first_report + "report 0 report=1 accepted=false t_current=3; closest_hit 0 t=3",
                          vulkan_pipeline),
              "legal");
    EXPECT_EQ(get_verdict(scene, first_report + "report 0 report=1 accepted=true; closest_hit 0 t=3", vulkan_pipeline),
              "report.result");
    EXPECT_EQ(get_verdict(scene, first_report + "closest_hit 0 t=2", vulkan_pipeline), "trace.first");
}

TEST(Termination, QueryStopsAtItsStepLimit) {
    const Case scene =
        make_case({format_triangles({1, 2}, ignored), format_triangles({3}, opaque)}, R"("query_steps": 1)");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; closest_hit 1", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0 t_current=inf; closest_hit 1", dxr_query), "trace.closest");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; miss", dxr_query), "query.control");
}

}  // namespace
}  // namespace rayfuzz::test
