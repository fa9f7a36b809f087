#include "oracle/geometry/intersection.h"

#include <gtest/gtest.h>

#include "oracle/geometry/exact_distances.h"

namespace rayfuzz::test {
namespace {

const Triangle front_facing_triangle{{{{-1, -1, 2}, {-1, 3, 2}, {3, -1, 2}}}};
const Box unit_depth_box{.min = {-1, -1, 2}, .max = {1, 1, 3}};

Case make_single_geometry_case(const Geometry& geometry, const Transform& to_world) {
    return {.blas = {{{geometry}}}, .instances = {{.blas = 0, .transform = to_world}}};
}

TriangleHit intersect_ray(const Ray& ray, const Triangle& triangle, const Transform& to_world = {},
                          double error_scale = 1) {
    const Case source = make_single_geometry_case({.triangles = {triangle}}, to_world);
    const PreparedScene scene(source, error_scale);
    return intersect_triangle(ObjectRay(ray, scene.instance(0)), *scene.find({}));
}

BoxHit intersect_ray(const Ray& ray, const Box& box) {
    const Case source = make_single_geometry_case({.kind = PrimitiveKind::box, .boxes = {box}}, {});
    const PreparedScene scene(source);
    return intersect_box(ObjectRay(ray, scene.instance(0)), *scene.find({}));
}

/// Succeeds if `interval` contains `value` and has a positive width below `max_width`.
testing::AssertionResult encloses(Interval interval, double value, double max_width) {
    if (interval.contains(value) && !interval.is_exact() && interval.hi - interval.lo < max_width)
        return testing::AssertionSuccess();
    return testing::AssertionFailure() << "the interval is [" << interval.lo << ", " << interval.hi << "]";
}

TEST(TriangleIntersection, InteriorHitIsCertainAndTightlyBounded) {
    const TriangleHit hit = intersect_ray({.origin = {1, 0, 0}, .direction = {0, 0, 1}}, front_facing_triangle);
    EXPECT_EQ(hit.intersects, Tristate::yes);
    EXPECT_EQ(hit.clockwise, Tristate::yes);
    EXPECT_TRUE(encloses(hit.t, 2, 1e-4));
    EXPECT_EQ(hit.barycentrics, (std::array{0.25F, 0.5F}));
    EXPECT_LT(hit.barycentric_error, 1e-4);
}

TEST(TriangleIntersection, RayNearAnEdgeIsUncertainOnlyWithinTheErrorBound) {
    const auto intersect_at = [](float x) {
        return intersect_ray({.origin = {x, 0, 0}, .direction = {0, 0, 1}}, front_facing_triangle);
    };
    EXPECT_EQ(intersect_at(-0.999F).intersects, Tristate::yes);
    EXPECT_EQ(intersect_at(-1.001F).intersects, Tristate::no);
    const TriangleHit hit = intersect_at(std::nextafter(-1.0F, -2.0F));
    EXPECT_EQ(hit.intersects, Tristate::maybe);
    EXPECT_EQ(hit.uncertain_edges, 0b100);
}

TEST(TriangleIntersection, CoplanarRayMayHitAtAnyDistance) {
    const TriangleHit hit = intersect_ray({.origin = {-5, 0, 2}, .direction = {1, 0, 0}}, front_facing_triangle);
    EXPECT_EQ(hit.intersects, Tristate::maybe);
    EXPECT_EQ(hit.clockwise, Tristate::maybe);
    EXPECT_EQ(hit.t, Interval::everything());
}

TEST(TriangleIntersection, NothingIsCertainIfAProductCanOverflow) {
    const Triangle triangle{{{{-1e15F, -1e15F, 1e15F}, {-1e15F, 3e15F, 1e15F}, {3e15F, -1e15F, 1e15F}}}};
    EXPECT_EQ(intersect_ray({.direction = {0, 0, 1}}, triangle).intersects, Tristate::maybe);
}

TEST(TriangleIntersection, ErrorBoundGrowsWithTheErrorScaleAndTheTranslation) {
    const auto get_width = [](float offset, double error_scale) {
        const Interval t = intersect_ray({.origin = {0, 0, offset}, .direction = {0, 0, 1}}, front_facing_triangle,
                                         {.translation = {0, 0, offset}}, error_scale)
                               .t;
        return t.hi - t.lo;
    };
    EXPECT_NEAR(get_width(0, 64) / get_width(0, 1), 64, 1);
    EXPECT_GT(get_width(1000, 1), 100 * get_width(0, 1));
}

TEST(BoxIntersection, BoundsTheEntryAndExitDistances) {
    const BoxHit hit = intersect_ray({.origin = {0, 0, 7}, .direction = {0, 0, -2}}, unit_depth_box);
    EXPECT_EQ(hit.intersects, Tristate::yes);
    EXPECT_TRUE(encloses(hit.enter, 2, 1e-4));
    EXPECT_TRUE(encloses(hit.leave, 2.5, 1e-4));
    EXPECT_TRUE(encloses(get_report_t_interval(hit, 0.25), 2.125, 1e-4));
}

TEST(BoxIntersection, RayInThePlaneOfAFaceIsUncertain) {
    const auto intersect_at = [](float x) {
        return intersect_ray({.origin = {x, 0, 0}, .direction = {0, 0, 1}}, unit_depth_box).intersects;
    };
    EXPECT_EQ(intersect_at(0.999F), Tristate::yes);
    EXPECT_EQ(intersect_at(1), Tristate::maybe);
    EXPECT_EQ(intersect_at(1.001F), Tristate::no);
}

TEST(BoxIntersection, FlatBoxIsHitAndInvertedBoxIsNot) {
    const Ray ray{.direction = {0, 0, 1}};
    EXPECT_EQ(intersect_ray(ray, Box{.min = {-1, -1, 2}, .max = {1, 1, 2}}).intersects, Tristate::yes);
    EXPECT_EQ(intersect_ray(ray, Box{.min = {-1, -1, 3}, .max = {1, 1, 2}}).intersects, Tristate::no);
}

TEST(ExactDistances, RequireAnAxisParallelRayAndFewSignificantBits) {
    const Case source = make_single_geometry_case({.triangles = {front_facing_triangle}}, {});
    const PreparedScene scene(source);
    const auto is_exact_for = [&](const Ray& ray) { return is_exact(scene, ray, {}, *scene.find({})); };
    EXPECT_TRUE(is_exact_for({.origin = {0.25F, 0, 0}, .direction = {0, 0, 2}}));
    EXPECT_FALSE(is_exact_for({.origin = {0.1F, 0, 0}, .direction = {0, 0, 2}}));
    EXPECT_FALSE(is_exact_for({.direction = {0, 0, 3}}));
    EXPECT_FALSE(is_exact_for({.direction = {0.25F, 0, 1}}));
}

TEST(Interval, ComparisonsAreUncertainWhereIntervalsOverlap) {
    EXPECT_EQ(less({1, 2}, {3, 4}), Tristate::yes);
    EXPECT_EQ(less({1, 3}, {3, 4}), Tristate::maybe);
    EXPECT_EQ(less({3, 3}, {3, 3}), Tristate::no);
    EXPECT_EQ(less_equal({1, 3}, {3, 4}), Tristate::yes);
    EXPECT_EQ(less_equal({4, 5}, {3, 4}), Tristate::maybe);
    EXPECT_EQ(less_equal({5, 6}, {3, 4}), Tristate::no);
}

}  // namespace
}  // namespace rayfuzz::test
