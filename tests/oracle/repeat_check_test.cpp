#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

Case repeat_ray(Case scene) {
    scene.rays.push_back(scene.rays[0]);
    return scene;
}

TEST(RepeatCheck, IdenticalRaysRepeatTheEventOrderInDxr) {
    Case scene = repeat_ray(make_case({format_triangles({1, 2}, ignored)}));
    const std::string in_order = "any_hit 0/0; any_hit 0/1; miss | ";
    EXPECT_EQ(get_verdict(scene, in_order + "any_hit 0/0; any_hit 0/1; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, in_order + "any_hit 0/0; any_hit 0/1; any_hit 0/1; miss"), "trace.repeat");
    const std::string reordered = in_order + "any_hit 0/1; any_hit 0/0; miss";
    EXPECT_EQ(get_verdict(scene, reordered), "trace.repeat");
    EXPECT_EQ(get_verdict(scene, reordered, dxr_query), "trace.repeat");
    EXPECT_EQ(get_verdict(scene, reordered, vulkan_pipeline), "legal");
    scene.rays[1].tmax = 9;
    EXPECT_EQ(get_verdict(scene, reordered), "legal");
}

TEST(RepeatCheck, IdenticalRaysRepeatTheValuesThatBothLog) {
    const Case scene = repeat_ray(make_case({format_box({1}, ignored), format_triangles({2}, opaque)}));
    const std::string first_ray =
        "intersection 0 t_current=2; any_hit 0; report 0 report=0; closest_hit 1 t=2; done | ";
    EXPECT_EQ(get_verdict(scene, first_ray + "intersection 0; any_hit 0; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(scene, first_ray + "intersection 0 t_current=inf; any_hit 0; closest_hit 1"), "trace.repeat");
    EXPECT_EQ(get_verdict(scene, first_ray + "intersection 0; any_hit 0; closest_hit 1 t=2.0000002"),
              "trace.repeat (precision)");
}

}  // namespace
}  // namespace rayfuzz::test
