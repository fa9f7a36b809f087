#include "oracle/geometry/shape.h"

#include <gtest/gtest.h>

#include "oracle/geometry/prepared_scene.h"
#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

constexpr float quiet_nan = std::numeric_limits<float>::quiet_NaN();

Case make_transformed_case(const Transform& transform,
                           const Triangle& triangle = {{{{-1, -1, 1}, {-2, 3, 1}, {3, 0, 1}}}}) {
    return {.blas = {{{{.flags = GeometryFlag::opaque, .transform = transform, .triangles = {triangle}}}}},
            .instances = {{.blas = 0}},
            .rays = {{.direction = {0, 0, 1}}}};
}

Shape get_transformed_shape(const Transform& transform) {
    const Case scene = make_transformed_case(transform);
    return PreparedScene(scene).find({})->shape;
}

TEST(TriangleShape, IsClassifiedAfterTheGeometryTransform) {
    EXPECT_EQ(get_transformed_shape({{{{1, 0, 0}, {0, 1, 0}, {0, 0, 0}}}}), Shape::regular);
    EXPECT_EQ(get_transformed_shape({{{{0, 0, 0.1F}, {0, 0, 0.3F}, {0, 0, 1}}}}), Shape::degenerate);
    EXPECT_EQ(get_transformed_shape({{{{4, 1, 0}, {8, 2, 0}, {0, 0, 1}}}}), Shape::degenerate);
    EXPECT_EQ(get_transformed_shape({{{{1, 0, 0}, {3, 0, 0}, {0, 0, 1}}}}), Shape::collinear);
    EXPECT_EQ(get_transformed_shape({.translation = {quiet_nan, 0, 0}}), Shape::inactive);
    EXPECT_EQ(get_transformed_shape({{{{1, 0, quiet_nan}, {0, 1, 0}, {0, 0, 1}}}}), Shape::inactive);
}

TEST(TriangleShape, IsCollinearOnlyIfRoundingCannotMoveAVertexOffTheLine) {
    EXPECT_EQ(get_transformed_shape({{{{0.1F, 0, 0}, {0.1F, 0, 0}, {0, 0, 1}}}}), Shape::collinear);
    EXPECT_EQ(get_transformed_shape({{{{0.1F, 0, 0}, {0.7F, 0, 0}, {0, 0, 1}}}}), Shape::regular);
}

TEST(TriangleShape, TriangleThatATransformFlattensOrDeactivatesIsNeverHit) {
    const Case flattened = make_transformed_case({{{{1, 0, 0}, {3, 0, 0}, {0, 0, 1}}}});
    EXPECT_EQ(get_verdict(flattened, "miss"), "legal");
    EXPECT_EQ(get_verdict(flattened, "closest_hit 0"), "prim.degenerate (precision)");
    const Case inactive = make_transformed_case({.translation = {quiet_nan, 0, 0}});
    EXPECT_EQ(get_verdict(inactive, "miss"), "legal");
    EXPECT_EQ(get_verdict(inactive, "closest_hit 0"), "prim.inactive");
}

TEST(TriangleShape, VulkanForbidsOnlyAHitOnAnAxisParallelLine) {
    const Case axis_parallel = make_transformed_case({}, {{{{-1, 0, 1}, {1, 0, 1}, {2, 0, 1}}}});
    const Case diagonal = make_transformed_case({}, {{{{-1, -1, 1}, {1, 1, 1}, {2, 2, 1}}}});
    EXPECT_EQ(get_verdict(axis_parallel, "closest_hit 0", vulkan_pipeline), "prim.degenerate (precision)");
    EXPECT_EQ(get_verdict(diagonal, "closest_hit 0", vulkan_pipeline), "legal");
    EXPECT_EQ(get_verdict(diagonal, "closest_hit 0", dxr_pipeline), "prim.degenerate (precision)");
}

}  // namespace
}  // namespace rayfuzz::test
