#include <gtest/gtest.h>

#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

const std::string watertightness_violation = "tri.watertight (precision)";

/// Returns a triangle on the edge from (0, -1, 1) to (0, 1, 1), which the ray hits. Any-hit ignores it. Triangles whose
/// `apex` is on opposite sides have consistent winding.
Triangle make_edge_triangle(Vec3 apex) {
    const float y = apex.x < 0 ? -1 : 1;
    return {{{{0, y, 1}, {0, -y, 1}, apex}}, AnyHit::ignore};
}

Case make_mesh_case(std::vector<Geometry> geometries) {
    return {.blas = {{std::move(geometries)}}, .instances = {{.blas = 0}}, .rays = {{.direction = {0, 0, 1}}}};
}

/// Returns a fan of `count` quadrants around (0, 0, 1).
Case make_fan_case(std::size_t count) {
    constexpr std::array<Vec3, 4> rim{{{1, 0, 1}, {0, 1, 1}, {-1, 0, 1}, {0, -1, 1}}};
    Geometry geometry;
    for (std::size_t i = 0; i < count; ++i)
        geometry.triangles.push_back({{{{0, 0, 1}, rim[i], rim[(i + 1) % 4]}}, AnyHit::ignore});
    return make_mesh_case({geometry});
}

std::string get_vulkan_verdict(const Case& scene, std::string_view events) {
    return get_verdict(scene, events, vulkan_pipeline, "shared_edge=exactly_once");
}

const Triangle left_triangle = make_edge_triangle({-1, 0, 1});
const Triangle right_triangle = make_edge_triangle({1, 0, 1});

TEST(SharedEdges, NonManifoldEdgeHitsAllTrianglesOnOneSide) {
    const Case scene = make_mesh_case({{.triangles = {left_triangle, right_triangle, make_edge_triangle({2, 0, 3})}}});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/2; any_hit 0/1; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; miss"), watertightness_violation);
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/2; miss"), watertightness_violation);
    EXPECT_EQ(get_vulkan_verdict(scene, "miss"), "legal");
}

TEST(SharedEdges, NonManifoldEdgeWithAnEmptySideHitsAllTrianglesOrNone) {
    const Case scene =
        make_mesh_case({{.triangles = {right_triangle, make_edge_triangle({1, 0, 2}), make_edge_triangle({1, 0, 3})}}});
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; any_hit 0/2; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss"), watertightness_violation);
}

TEST(SharedEdges, SilhouetteFollowsThePinnedInterpretation) {
    const Case scene = make_mesh_case({{.triangles = {right_triangle, make_edge_triangle({1, 0, 2})}}});
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "miss", {}, "silhouette=exactly_once"), watertightness_violation);
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss", {}, "silhouette=zero_or_two"), watertightness_violation);

    Case near_miss = scene;
    near_miss.rays[0].origin.x = -1e-7F;
    EXPECT_EQ(get_verdict(near_miss, "miss", {}, "silhouette=exactly_once"), "legal");
}

TEST(SharedEdges, SpanGeometriesAndFormatsButNotTransformsOrInstances) {
    Case scene = make_mesh_case({{.triangles = {left_triangle}}, {.triangles = {right_triangle}}});
    Geometry& second = scene.blas[0].geometries[1];
    for (const VertexFormat format :
         {VertexFormat::r32g32b32_float, VertexFormat::r16g16b16a16_float, VertexFormat::r16g16b16a16_snorm}) {
        second.layout.vertex_format = format;
        EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
        EXPECT_EQ(get_vulkan_verdict(scene, "miss"), watertightness_violation);
    }
    second.transform = Transform{};
    EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
    second.transform->rows[0].x = 2;
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");

    scene.blas = {{{{.triangles = {left_triangle}}}}, {{{.triangles = {right_triangle}}}}};
    scene.instances.push_back({.blas = 1});
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
}

TEST(SharedEdges, VertexThatDecodingMayRoundIsSharedOnlyWithinOneEncoding) {
    Case scene = make_mesh_case({{.triangles = {left_triangle}}, {.triangles = {right_triangle}}});
    for (Geometry& geometry : scene.blas[0].geometries) {
        geometry.layout.vertex_format = VertexFormat::r8g8b8a8_snorm;
        for (Vec3& vertex : geometry.triangles[0].vertices)
            vertex = quantize(VertexFormat::r8g8b8a8_snorm, vertex * 0.5F);
    }
    EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
    scene.blas[0].geometries[0].layout = {};
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
}

TEST(SharedEdges, VulkanRequiresConsistentWinding) {
    Case scene = make_mesh_case({{.triangles = {left_triangle, right_triangle}}});
    auto& vertices = scene.blas[0].geometries[0].triangles[1].vertices;
    std::swap(vertices[0], vertices[1]);
    EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
    EXPECT_EQ(get_vulkan_verdict(scene, "miss"), "legal");
}

TEST(SharedEdges, VertexOfAClosedFanIsHitExactlyOnce) {
    const Case scene = make_fan_case(4);
    EXPECT_EQ(get_verdict(scene, "any_hit 0/3; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/2; miss"), watertightness_violation);
    EXPECT_EQ(get_verdict(scene, "miss"), watertightness_violation);
    EXPECT_EQ(get_vulkan_verdict(scene, "miss"), watertightness_violation);
}

TEST(SharedEdges, VertexOfAnOpenFanIsHitAtMostOnceInDxr) {
    const Case scene = make_fan_case(3);
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; miss"), watertightness_violation);
    EXPECT_EQ(get_vulkan_verdict(scene, "any_hit 0/0; any_hit 0/1; miss"), "legal");
}

TEST(SharedEdges, VertexOfTwoSeparateSurfacesHitsOneTriangleOfEach) {
    Case scene = make_fan_case(4);
    std::vector<Triangle>& triangles = scene.blas[0].geometries[0].triangles;
    for (std::size_t i = 0; i < 4; ++i) {
        Triangle triangle = triangles[i];
        triangle.vertices[1].z = triangle.vertices[2].z = 2;
        triangles.push_back(triangle);
    }
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; any_hit 0/6; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; miss"), watertightness_violation);
}

}  // namespace
}  // namespace rayfuzz::test
