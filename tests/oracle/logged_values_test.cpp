// The geometric error bound does not apply between logged values, or between a logged value and the ray extents.
#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

/// Tilts the ray, so that the t of a triangle may be rounded.
Case tilt_ray(Case scene) {
    scene.rays[0].direction = {0.2F, 0.1F, 1};
    return scene;
}

class LoggedValues : public testing::TestWithParam<Recording> {
protected:
    static std::string get_rule(const Case& scene, std::string_view events) {
        return get_verdict(scene, events, GetParam());
    }
};

INSTANTIATE_TEST_SUITE_P(All, LoggedValues, testing::Values(dxr_pipeline, dxr_query, vulkan_pipeline, vulkan_query),
                         format_test_name);

TEST_P(LoggedValues, TriangleObeysTheExtents) {
    const Case near_tmax = tilt_ray(make_case({format_triangles({3}, opaque)}, R"("tmax": 3.0000002)"));
    EXPECT_EQ(get_rule(near_tmax, "closest_hit 0 t=3"), "legal");
    EXPECT_EQ(get_rule(near_tmax, "closest_hit 0 t=3.0000002"), "extent.triangle (precision)");
    EXPECT_EQ(get_rule(near_tmax, "closest_hit 0 t_current=3.0000005"), "extent.triangle (precision)");
    const Case near_tmin = tilt_ray(make_case({format_triangles({3}, ignored)}, R"("tmin": 2.9999998)"));
    EXPECT_EQ(get_rule(near_tmin, "any_hit 0 t=3; miss"), "legal");
    EXPECT_EQ(get_rule(near_tmin, "any_hit 0 t=2.9999995; miss"), "extent.triangle (precision)");
}

TEST_P(LoggedValues, RoundedReportObeysTheExtents) {
    const Case scene = tilt_ray(make_case(
        {R"({"aabbs": [{"min": [-9, -9, 1], "max": [9, 9, 5], "reports": [{"along": 0.5}]}], "flags": "OPAQUE"})"},
        R"("tmax": 3)"));
    EXPECT_EQ(get_rule(scene, "intersection 0; closest_hit 0 t=3"), "legal");
    EXPECT_EQ(get_rule(scene, "intersection 0; closest_hit 0 t=3.0000002"), "extent.procedural (precision)");
}

TEST_P(LoggedValues, HitHasOneDistanceInAllEvents) {
    const Case scene = tilt_ray(make_case({format_triangles({3}), format_box({})}));
    EXPECT_EQ(get_rule(scene, "any_hit 0 t=3.0000002; intersection 1 t_current=3.0000002; closest_hit 0 t=3.0000002"),
              "legal");
    EXPECT_EQ(get_rule(scene, "intersection 1; any_hit 0 t=3; closest_hit 0 t=3.0000002"), "ray.param (precision)");
    EXPECT_EQ(get_rule(scene, "any_hit 0 t=3; intersection 1 t_current=3.0000002; closest_hit 0"),
              "trace.silent (precision)");
    EXPECT_EQ(get_rule(scene, "any_hit 0; intersection 1 t_current=3; closest_hit 0 t=3.0000002"),
              "trace.silent (precision)");
    EXPECT_EQ(
        get_rule(tilt_ray(make_case({format_triangles({3}, ignored)})), "any_hit 0 t=3; any_hit 0 t=3.0000002; miss"),
        "ray.param (precision)");
}

TEST_P(LoggedValues, ReportedDistanceIsReturnedUnchanged) {
    const Case scene = make_case({format_box({3}, opaque)});
    EXPECT_EQ(get_rule(scene, "intersection 0; closest_hit 0 t=3.0000002"), "ray.param (precision)");
    EXPECT_EQ(get_rule(scene, "intersection 0; report 0 report=0 t_current=3.0000002; closest_hit 0"),
              "report.t-current (precision)");
    EXPECT_EQ(get_rule(make_case({}, R"("tmax": 3)"), "miss t_current=3.0000002"), "ray.param (precision)");
}

TEST_P(LoggedValues, FartherHitDoesNotReplaceTheCommittedOne) {
    const Case scene = tilt_ray(make_case({format_triangles({3, 3})}));
    EXPECT_EQ(get_rule(scene, "any_hit 0/0 t=3.0000002; any_hit 0/1 t=3; closest_hit 0/1"), "legal");
    EXPECT_EQ(get_rule(scene, "any_hit 0/0 t=3; any_hit 0/1 t=3.0000002; closest_hit 0/1"),
              GetParam().profile == Profile::dxr ? "trace.bound (precision)" : "trace.closest (precision)");
}

TEST_P(LoggedValues, FinalHitKeepsItsBarycentrics) {
    EXPECT_EQ(get_rule(make_case({format_triangles({3})}),
                       "any_hit 0 attributes=[0.25,0.25]; closest_hit 0 attributes=[0.25,0.25000003]"),
              "tri.barycentrics (precision)");
}

TEST_P(LoggedValues, EdgeOnTriangleHasOneUnculledFace) {
    const std::string edge_on = R"({"triangles": [[[0, -1, 1], [0, 1, 1], [0, 0, 2]]]})";
    EXPECT_EQ(get_rule(make_case({edge_on}), "any_hit 0 hit_kind=255; closest_hit 0 hit_kind=255"), "legal");
    EXPECT_EQ(get_rule(make_case({edge_on}), "any_hit 0 hit_kind=255; closest_hit 0 hit_kind=254"),
              "facing.hitkind (precision)");
    EXPECT_EQ(get_rule(make_case({edge_on}, R"("flags": "CULL_BACK_FACING_TRIANGLES")"),
                       "any_hit 0 hit_kind=255; closest_hit 0"),
              "facing.cull (precision)");
}

// The area of this triangle is not a power of two, so a multiplication by its reciprocal rounds t.
TEST_P(LoggedValues, OmittingARoundedDistanceKeepsTheTraceLegal) {
    const Case scene =
        make_case({R"({"triangles": [[[-1, -1, 2], [-1, 6, 2], [6, -1, 2]]], "flags": "OPAQUE"})"}, R"("tmax": 2)");
    EXPECT_EQ(get_rule(scene, "closest_hit 0 t=1.9999999"), "legal");
    EXPECT_EQ(get_rule(scene, "closest_hit 0"), "legal");
    EXPECT_EQ(get_rule(scene, "closest_hit 0 t=2"), "extent.triangle (precision)");
}

TEST(TCurrent, IsTheCandidateInAnyHitAndTheBoundInAQuery) {
    const Case scene = make_case({format_triangles({3})}, R"("tmax": 9)");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t_current=3; closest_hit 0 t_current=3"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t_current=9; closest_hit 0"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3 t_current=9; closest_hit 0"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 0 t_current=9"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3 t_current=9; closest_hit 0 t_current=3", dxr_query), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t_current=3; closest_hit 0", dxr_query), "trace.silent");
}

TEST(OmittedValues, AnyHitsOfOneBoxNeedNotIdentifyTheirReports) {
    const Case scene = make_case({format_box({3, 2}, no_duplicate)});
    const Recording without_intersection = omit_stages(dxr_pipeline, Stage::intersection);
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0; any_hit 0; closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; any_hit 0; closest_hit 0", without_intersection), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; any_hit 0; any_hit 0; closest_hit 0", without_intersection),
              "trace.duplicate");
}

}  // namespace
}  // namespace rayfuzz::test
