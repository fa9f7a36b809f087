// Each case has enough candidates that a quadratic search would exceed its work limit or the timeout of the test.
#include "oracle/geometry/candidate_collector.h"
#include "oracle/predict.h"
#include "tests/oracle/notation.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

/// Returns `instance_count` coincident instances of `primitive_count` copies of the only primitive of `geometry`.
Case make_coincident_case(const std::string& geometry, std::uint32_t instance_count, std::uint32_t primitive_count) {
    Case scene = make_case({geometry});
    Geometry& copies = scene.blas[0].geometries[0];
    if (copies.kind == PrimitiveKind::box)
        copies.boxes.resize(primitive_count, Box(copies.boxes[0]));
    else
        copies.triangles.resize(primitive_count, Triangle(copies.triangles[0]));
    scene.instances.resize(instance_count, Instance(scene.instances[0]));
    return scene;
}

TEST(LargeInputs, EveryCoincidentHitIsAnOutcome) {
    for (const std::string& geometry : {format_triangles({1}, opaque), format_triangles({1}, ends_search),
                                        format_box({1}), format_box({1}, ends_search)}) {
        for (const Recording& recording : {dxr_pipeline, vulkan_query}) {
            const RayPrediction prediction = predict(make_coincident_case(geometry, 100, 200), recording)[0];
            EXPECT_EQ(prediction.outcomes.size(), 20'000) << geometry;
            EXPECT_TRUE(prediction.is_decided) << geometry;
        }
    }
}

TEST(LargeInputs, TiedReportsAreDecidedWhereverTheFinalHitIs) {
    const Case scene = make_coincident_case(format_box({1}, opaque), 100, 200);
    const auto count_violations = [&](const Recording& recording, PrimitiveId final_hit) {
        Trace trace{.recording = recording};
        for (std::uint32_t i = 0; i < 20'000; ++i)
            trace.events.push_back({.stage = Stage::intersection, .id = {i / 200, 0, i % 200}});
        trace.events.push_back({.stage = Stage::closest_hit, .id = final_hit});
        trace.end_ray();
        CoverageCounters counters;
        const std::size_t violation_count = Checker().check(scene, trace, counters).size();
        EXPECT_EQ(counters.rays_undecided, 0);
        return violation_count;
    };
    EXPECT_EQ(count_violations(dxr_pipeline, {99, 0, 199}), 0);
    EXPECT_EQ(count_violations(dxr_pipeline, {50, 0, 0}), 1);
    EXPECT_EQ(count_violations(vulkan_pipeline, {0, 0, 0}), 0);
}

TEST(LargeInputs, SharedEdgesAreCheckedInEachInstance) {
    Case scene = make_case(
        {R"({"triangles": [[[0, -1, 1], [0, 1, 1], [2, 0, 1]], [[0, 1, 1], [0, -1, 1], [-2, 0, 1]]], "flags": "OPAQUE"})"});
    scene.instances.resize(5000, Instance(scene.instances[0]));
    EXPECT_EQ(get_verdict(scene, "closest_hit 4999/1"), "legal");
    EXPECT_EQ(get_verdict(scene, "miss"), "tri.watertight (precision)");
}

TEST(LargeInputs, SearchPastTheWorkLimitIsUndecided) {
    // Each end-search AABB can follow each triangle, and the distances differ, so no two states are equivalent.
    Case scene = make_case({format_triangles({2}, opaque), format_box({7, 6}, ends_search)});
    scene.blas[1].geometries[0].boxes.resize(3000, Box(scene.blas[1].geometries[0].boxes[0]));
    for (scene.instances.reserve(3001); scene.instances.size() < 3001;)
        scene.instances.push_back(
            {.blas = 0, .transform = {.translation = {0, 0, static_cast<float>(scene.instances.size()) / 1024}}});
    const RayPrediction prediction = predict(scene)[0];
    EXPECT_FALSE(prediction.is_decided);
    EXPECT_EQ(prediction.outcomes.size(), 9000);
}

TEST(LargeInputs, OnlyTheCandidatesOfARayAreLimited) {
    // The ray is within the bounds of every triangle, and hits none.
    Case scene = make_coincident_case(R"({"triangles": [[[-1, 2, 1], [2, 2, 1], [2, -1, 1]]]})", 10'000, 10'000);
    EXPECT_TRUE(
        contains(get_input_error([&] { predict(scene); }), "rays[0]: the ray has more than 4000000 candidates"));
    for (std::size_t i = 1; i < scene.instances.size(); ++i)
        scene.instances[i].transform.translation.x = 4.0F * static_cast<float>(i);
    EXPECT_FALSE(predict(scene)[0].outcomes.at(0).hit);
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
}

}  // namespace
}  // namespace rayfuzz::test
