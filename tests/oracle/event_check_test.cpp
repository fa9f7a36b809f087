#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

TEST(EventCheck, ComparesEachValueOfATriangleHit) {
    const Case scene = make_case({format_triangles({1}, opaque)}, R"("builtin": "world_ray_direction")", R"("id": 7)");
    EXPECT_EQ(get_verdict(scene,
                          "closest_hit 0 t=1 hit_kind=254 attributes=[0.25,0.25] record=0 instance_id=7 ray_flags=0 "
                          "payload=0 builtin=[0,0,1]; done payload=1"),
              "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=2"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 hit_kind=255"), "facing.hitkind");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 attributes=[0.25,0.5]"), "tri.barycentrics");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 record=1"), "table.hit");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 instance_id=8"), "value.instance-id");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 ray_flags=1"), "flags.readback");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0; done payload=0"), "value.payload");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[0,1,0]"), "value.builtin");
}

TEST(EventCheck, ComparesEachValueOfAProceduralHit) {
    const Case scene = make_case({format_box({2}, opaque)});
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=2 hit_kind=0 attributes=[1,1]"), "legal");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 t=3"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 hit_kind=1"), "facing.hitkind");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0 attributes=[1,2]"), "report.attributes");
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=0 t=3; closest_hit 0"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "intersection 0; report 0 report=1; closest_hit 0"), "trace.sound");
    EXPECT_EQ(get_verdict(scene, "intersection 0 opaque=false; closest_hit 0", dxr_query), "query.opacity");
}

TEST(EventCheck, ComparesEachValueOfAMiss) {
    const Case scene = make_case({}, R"("tmax": 4, "miss_index": 65539)");
    EXPECT_EQ(get_verdict(scene, "miss t_current=4 record=3"), "legal");
    EXPECT_EQ(get_verdict(scene, "miss t_current=5"), "ray.param");
    EXPECT_EQ(get_verdict(scene, "miss record=65539"), "table.miss");
    EXPECT_EQ(get_verdict(make_case({}, R"("miss_shader": false)"), "miss"), "shader.null");
}

TEST(EventCheck, RejectsShadersThatCannotRunForThePrimitive) {
    const Case scene = make_case({format_triangles({1}, opaque), format_triangles({2}, R"("null_hit_group": true)"),
                                  R"({"triangles": [[[5, 5, 1], [5, 6, 1], [6, 5, 1]]]})",
                                  R"({"triangles": [[[0, 0, 1], [0, 0, 1], [6, 5, 1]]]})",
                                  R"({"triangles": [[["nan", 0, 1], [-1, 3, 1], [3, -1, 1]]]})"});
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 0"), "trace.sound");
    EXPECT_EQ(get_verdict(scene, "intersection 0; closest_hit 0"), "trace.sound");
    EXPECT_EQ(get_verdict(scene, "closest_hit 1"), "shader.null");
    EXPECT_EQ(get_verdict(scene, "any_hit 2; closest_hit 0"), "trace.sound");
    EXPECT_EQ(get_verdict(scene, "any_hit 3; closest_hit 0"), "prim.degenerate");
    EXPECT_EQ(get_verdict(scene, "any_hit 4; closest_hit 0"), "prim.inactive");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0/1"), "value.ids");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0; miss"), "trace.serial");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1}, opaque)}, R"("null_tlas": true)"), "closest_hit 0"),
              "end.shader");
    EXPECT_EQ(get_verdict(make_case({format_triangles({1}, opaque)}, R"("mask": 0)"), "closest_hit 0"), "mask.and");
}

TEST(EventCheck, AnyHitRepeatsOnlyWithoutTheNoDuplicateFlag) {
    EXPECT_EQ(get_verdict(make_case({format_triangles({1}, ignored)}), "any_hit 0; any_hit 0; miss"), "legal");
    EXPECT_EQ(
        get_verdict(make_case({format_triangles({1}, ignored + ", " + no_duplicate)}), "any_hit 0; any_hit 0; miss"),
        "trace.duplicate");
}

TEST(EventCheck, FetchedPositionHasOnlyTheGeometryTransform) {
    const Case scene =
        make_case({format_triangles({1}, opaque + R"(, "transform": [[2, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4]])")},
                  R"("builtin": "triangle_vertex_2")", R"("transform": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]])");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[6.000001,-1,5]"), "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[6,-1.00001,5]"), "value.position (precision)");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[3,-1,1]"), "value.position");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[6,-1,6]"), "value.position");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 builtin=[-2,3,5]"), "value.position");
}

TEST(EventCheck, FailedSelfCheckOutranksOtherViolations) {
    for (const char* events : {"closest_hit 0", "closest_hit 0 t=7"}) {
        std::vector<Event> ray_events = parse_events(events);
        ray_events.push_back(Event::make_self_check({.transformation = 2, .expected = 0xFFFFFFFF, .actual = 3}));
        Trace trace;
        trace.add_ray(ray_events);
        const Violation violation = check(make_case({format_triangles({1}, opaque)}), trace).at(0);
        EXPECT_EQ(violation.rule, Rule::value_program);
        EXPECT_FALSE(violation.is_precision);
        EXPECT_EQ(violation.message,
                  "event 1, the self-check of transformation 2 (not in the program), computes 3, not 4294967295");
    }
}

}  // namespace
}  // namespace rayfuzz::test
