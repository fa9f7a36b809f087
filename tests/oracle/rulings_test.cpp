// What a specification settles is enforced by default, and a pin still selects the other interpretation.
#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

TEST(Rulings, EightAmbiguitiesAreOpenAndTwoPartly) {
    using enum Ambiguity;
    const auto select = [](AmbiguityStatus status) {
        std::vector<Ambiguity> ambiguities = Ambiguities::all().values();
        std::erase_if(ambiguities, [&](Ambiguity ambiguity) { return get_description(ambiguity).status != status; });
        return ambiguities;
    };
    EXPECT_EQ(select(AmbiguityStatus::open),
              std::vector({null_group_on_box, second_commit, shader_after_end, late_distance_test, silhouette,
                           omm_face_cull, omm_opacity_cull, omm_bit_order}));
    EXPECT_EQ(select(AmbiguityStatus::partly_settled), std::vector({culled_box_shader, accepted_repeat}));
    EXPECT_EQ(select(AmbiguityStatus::settled).size(), 8);
}

TEST(Rulings, MissingAnyHitDoesNotAffectOpacityCulls) {
    const std::string triangle = format_triangles({2}, R"("any_hit": "none")");
    const Case culls_opaque = make_case({triangle}, R"("flags": "CULL_OPAQUE")");
    EXPECT_EQ(get_verdict(culls_opaque, "closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(culls_opaque, "miss"), "trace.closest");
    EXPECT_EQ(get_verdict(culls_opaque, "miss", dxr_pipeline, "missing_any_hit=counts_as_opaque"), "legal");
    EXPECT_EQ(get_verdict(make_case({triangle}, R"("flags": "CULL_NON_OPAQUE")"), "closest_hit 0"), "opacity.cull");
}

TEST(Rulings, OnlyAnOpacityCulledBoxOfADxrPipelineMayRunItsShader) {
    const char* const events = "intersection 0; miss";
    const Case masked = make_case({format_box({2})}, R"("mask": 0)");
    EXPECT_EQ(get_verdict(masked, events), "mask.and");
    EXPECT_EQ(get_verdict(masked, events, dxr_pipeline, "culled_box_shader=runs"), "legal");
    EXPECT_EQ(get_verdict(make_case({format_box({2})}, R"("flags": "SKIP_PROCEDURAL_PRIMITIVES")"), events),
              "flags.ray");
    const Case culled = make_case({format_box({2})}, R"("flags": "CULL_NON_OPAQUE")");
    EXPECT_EQ(get_verdict(culled, events), "legal");
    EXPECT_EQ(get_verdict(culled, "intersection 0; report 0 report=0 accepted=true; miss"), "report.result");
    EXPECT_EQ(get_verdict(culled, events, dxr_query), "opacity.cull");
    EXPECT_EQ(get_verdict(culled, events, vulkan_pipeline), "opacity.cull");
}

TEST(Rulings, ReportWinsATieInDxr) {
    const Case scene = make_case({format_box({3, 3}, opaque)});
    for (const Recording& recording : {dxr_pipeline, dxr_query}) {
        EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=3 hit_kind=1", recording), "legal");
        EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=3 hit_kind=0", recording), "trace.tie");
        EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 hit_kind=0", recording, "procedural_tie=rejected"),
                  "legal");
    }
    const Case with_triangle = make_case({format_box({3}, opaque), format_triangles({3}, opaque)});
    EXPECT_EQ(get_verdict(with_triangle, "closest_hit 1", omit_stages(dxr_pipeline, Stage::intersection)),
              "trace.tie (precision)");
}

TEST(Rulings, UnloggedReportWinsATieUnlessItCanComeFirst) {
    const Case scene = make_case({format_box({3, 2}), format_box({2}, opaque)});
    const Recording recording = omit_stages(dxr_pipeline, Stage::intersection);
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=2; closest_hit 0", recording), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3; any_hit 0 t=2; closest_hit 1", recording), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0 t=3; any_hit 0 t=2; closest_hit 0", recording), "trace.tie");
}

TEST(Rulings, VulkanDropsATieOnlyAfterAnyHit) {
    const Case scene = make_case({format_box({3})}, R"("tmax": 3)");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0; closest_hit 0", vulkan_pipeline), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0; report 0 report=0 accepted=true; miss", vulkan_pipeline),
              "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0; report 0 report=0 accepted=false; miss", vulkan_pipeline),
              "report.result");
    EXPECT_EQ(get_verdict(scene, "intersection 0; miss", vulkan_pipeline), "trace.report");
    EXPECT_EQ(get_verdict(scene, "miss", omit_stages(vulkan_pipeline, Stage::intersection)), "trace.complete");
    EXPECT_EQ(get_verdict(scene, "intersection 0; any_hit 0; miss"), "end.shader");
}

TEST(Rulings, BoxAtTheBoundIsEnumerated) {
    for (const Recording& recording : {dxr_pipeline, dxr_query, vulkan_pipeline, vulkan_query}) {
        EXPECT_EQ(get_verdict(make_case({format_box({}, "", 3)}, R"("tmax": 3)"), "miss", recording),
                  "trace.complete (precision)");
        EXPECT_EQ(
            get_verdict(make_case({format_box({}, "", 3), format_triangles({3}, opaque)}), "closest_hit 1", recording),
            "trace.complete (precision)");
    }
}

TEST(Rulings, NoDuplicateFlagCountsIntersections) {
    const Case scene = make_case({format_box({3, 2}, no_duplicate)});
    const char* const one_any_hit = "intersection 0; any_hit 0 t=3; closest_hit 0 t=2";
    EXPECT_EQ(get_verdict(scene, one_any_hit), "trace.report");
    EXPECT_EQ(get_verdict(scene, one_any_hit, dxr_pipeline, "no_duplicate_unit=primitives"), "legal");
    EXPECT_EQ(get_verdict(scene, one_any_hit, vulkan_pipeline), "legal");
}

TEST(Rulings, RerunRepeatsNoAnyHit) {
    const Case scene = make_case({format_box({3, 2}, no_duplicate), format_triangles({2.5})});
    const std::string first_run = "any_hit 1; intersection 0; any_hit 0 t=2; intersection 0; ";
    EXPECT_EQ(get_verdict(scene, first_run + "report 0 report=1 accepted=false; closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(scene, first_run + "report 0 report=1 accepted=true; closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(scene, first_run + "any_hit 0; closest_hit 0"), "trace.duplicate");
    EXPECT_EQ(get_verdict(scene, first_run + "closest_hit 0", dxr_pipeline, "no_duplicate_rerun=never"),
              "trace.duplicate");
}

TEST(Rulings, NoDuplicateFlagCoversQueries) {
    const Case scene = make_case({format_triangles({2}, ignored + ", " + no_duplicate)});
    EXPECT_EQ(get_verdict(scene, "any_hit 0; any_hit 0; miss", dxr_query), "trace.duplicate");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; any_hit 0; miss", dxr_query, "no_duplicate_query=any_hit_only"), "legal");
}

TEST(Rulings, DxrQueryDoesNotRepeatTheCommittedTriangle) {
    const Case scene = make_case({format_triangles({2})});
    const char* const events = "any_hit 0; any_hit 0; closest_hit 0";
    EXPECT_EQ(get_verdict(scene, events, dxr_query), "trace.bound");
    EXPECT_EQ(get_verdict(scene, events, dxr_query, "accepted_repeat=repeats"), "legal");
    EXPECT_EQ(get_verdict(scene, events, dxr_pipeline), "legal");
    EXPECT_EQ(get_verdict(scene, events, vulkan_query), "legal");
}

TEST(Rulings, NanInAnyVertexDeactivatesTheTriangle) {
    const Case scene = make_case({R"({"triangles": [[[-1, -1, 1], [-1, 3, 1], ["nan", -1, 1]]], "flags": "OPAQUE"})"});
    EXPECT_EQ(get_verdict(scene, "closest_hit 0"), "prim.inactive");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0", dxr_pipeline, "nan_position=undefined"), "legal");
}

}  // namespace
}  // namespace rayfuzz::test
