// Checks the error bounds against two standard intersection methods that are evaluated in single precision.
#include <gtest/gtest.h>

#include "generators/choices.h"
#include "oracle/geometry/intersection.h"
#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

struct FloatHit {
    float t, u, v;
};

using Vertices = std::array<Vec3, 3>;

std::optional<FloatHit> intersect_moeller_trumbore(Vec3 origin, Vec3 direction, const Vertices& vertices) {
    const Vec3 ab = vertices[1] - vertices[0];
    const Vec3 ac = vertices[2] - vertices[0];
    const Vec3 p = cross(direction, ac);
    const Vec3 q = cross(origin - vertices[0], ab);
    const float reciprocal = 1 / dot(ab, p);
    const FloatHit hit{dot(ac, q) * reciprocal, dot(origin - vertices[0], p) * reciprocal,
                       dot(direction, q) * reciprocal};
    return hit.u >= 0 && hit.v >= 0 && hit.u + hit.v <= 1 ? std::optional(hit) : std::nullopt;
}

/// The method of Woop, Benthin and Wald, with its double-precision fallback for an edge function that rounds to zero.
std::optional<FloatHit> intersect_watertight(Vec3 origin, Vec3 direction, const Vertices& vertices) {
    std::size_t z = 0;
    while (std::abs(direction[z]) != get_max_norm(direction)) ++z;
    const std::size_t x = (z + 1) % 3;
    const std::size_t y = (z + 2) % 3;
    Vertices sheared;
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec3 p = vertices[i] - origin;
        sheared[i] = {p[x] - direction[x] / direction[z] * p[z], p[y] - direction[y] / direction[z] * p[z],
                      p[z] / direction[z]};
    }
    Vec3 weights;
    for (std::size_t i = 0; i < 3; ++i) {
        const Vec3 a = sheared[(i + 1) % 3];
        const Vec3 b = sheared[(i + 2) % 3];
        weights[i] = cross(a, b).z != 0 ? cross(a, b).z : static_cast<float>(cross(a.as<double>(), b.as<double>()).z);
    }
    weights = weights * (1 / (weights.x + weights.y + weights.z));
    if (!(weights.x >= 0 && weights.y >= 0 && weights.z >= 0)) return std::nullopt;
    return FloatHit{dot(weights, {sheared[0].z, sheared[1].z, sheared[2].z}), weights.y, weights.z};
}

float choose_signed_fraction(Choices& choices) {
    return static_cast<float>(choices.choose_between(-(1 << 23), 1 << 23)) * 0x1p-23F;
}

Vec3 choose_vector(Choices& choices, Vec3 scales) {
    return multiply_components(
        scales, {choose_signed_fraction(choices), choose_signed_fraction(choices), choose_signed_fraction(choices)});
}

Vec3 choose_axis_scales(Choices& choices) {
    Vec3 scales{1, 1, 1};
    for (std::size_t axis = 0; axis < 3; ++axis)
        scales[axis] = std::ldexp(1.0F, choices.choose_one_in(2) ? 0 : choices.choose_between(0, 20));
    return scales;
}

TEST(ErrorBounds, ContainTheResultsOfSinglePrecisionMethodsAtMixedScales) {
    Choices choices(1);
    constexpr int case_count = 20'000;
    int certain_count = 0;
    for (int index = 0; index < case_count; ++index) {
        const Vec3 scales = choose_axis_scales(choices);
        const Vertices vertices{choose_vector(choices, scales), choose_vector(choices, scales),
                                choose_vector(choices, scales)};
        Transform to_world;
        if (choices.choose_one_in(2)) {
            for (Vec3& row : to_world.rows) row = row + choose_vector(choices, {0.25F, 0.25F, 0.25F});
            to_world.translation = choose_vector(choices, {4, 4, 4});
        }
        // A quarter of the rays are aimed at an edge.
        const float u = std::abs(choose_signed_fraction(choices)) / 2;
        const float v = choices.choose_one_in(4) ? 0 : std::abs(choose_signed_fraction(choices)) / 2;
        const Vec3 target =
            to_world.point(vertices[0] + (vertices[1] - vertices[0]) * u + (vertices[2] - vertices[0]) * v);
        const Vec3 direction = choose_vector(choices, choose_axis_scales(choices));
        const Ray ray{.origin = target - direction * 3, .direction = direction};

        const Case source{.blas = {{{{.triangles = {{vertices}}}}}}, .instances = {{.blas = 0, .transform = to_world}}};
        const PreparedScene scene(source);
        const TriangleHit bounds = intersect_triangle(ObjectRay(ray, scene.instance(0)), *scene.find({}));
        certain_count += bounds.intersects == Tristate::yes ? 1 : 0;
        const Transform to_object = to_world.inverse();
        for (const auto intersect : {intersect_moeller_trumbore, intersect_watertight}) {
            const std::optional<FloatHit> hit =
                intersect(to_object.point(ray.origin), to_object.direction(ray.direction), vertices);
            ASSERT_NE(bounds.intersects, hit ? Tristate::no : Tristate::yes) << index;
            if (!hit) continue;
            ASSERT_TRUE(bounds.t.contains(hit->t)) << index;
            ASSERT_LE(std::abs(hit->u - bounds.barycentrics[0]), bounds.barycentric_error) << index;
            ASSERT_LE(std::abs(hit->v - bounds.barycentrics[1]), bounds.barycentric_error) << index;
        }
    }
    EXPECT_GT(certain_count, case_count / 2);
}

Case make_triangle_case(const Vertices& vertices, Vec3 origin, Vec3 direction, const Transform& to_world = {}) {
    return {.blas = {{{{.flags = GeometryFlag::opaque, .triangles = {{vertices}}}}}},
            .instances = {{.blas = 0, .transform = to_world}},
            .rays = {{.origin = origin, .direction = direction}}};
}

TEST(ErrorBounds, DecideTheDistanceOfAVeryWideFlatTriangle) {
    constexpr float width = 1e8F;
    const Vertices wide{{{-width, -width, 464}, {-width, 3 * width, 464}, {3 * width, -width, 464}}};
    const Vertices narrow{{{-1, -1, 464}, {-1, 3, 464}, {3, -1, 464}}};
    const Transform widening{{{{width, 0, 0}, {0, width, 0}, {0, 0, 1}}}};
    Case with_geometry_transform = make_triangle_case(narrow, {}, {0, 0, 1});
    with_geometry_transform.blas[0].geometries[0].transform = widening;
    for (const Case& scene :
         {make_triangle_case(wide, {}, {0, 0, 1}), make_triangle_case(wide, {5e7F, 1e7F, 0}, {0.5F, -0.3F, 1}),
          make_triangle_case(narrow, {}, {0.25F, 0, 1}, widening), with_geometry_transform}) {
        EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=464"), "legal");
        EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=465"), "ray.param");
        EXPECT_EQ(get_verdict(scene, "miss"), "trace.closest");
    }
}

TEST(ErrorBounds, BoundEachFaceOfAVeryLongBoxSeparately) {
    const Case source{
        .blas = {{{{.kind = PrimitiveKind::box, .boxes = {{.min = {-1e8F, -1e8F, 464}, .max = {1e8F, 1e8F, 1e8F}}}}}}},
        .instances = {{.blas = 0}}};
    const PreparedScene scene(source);
    const BoxHit hit = intersect_box(ObjectRay({.direction = {0.5F, 0, 1}}, scene.instance(0)), *scene.find({}));
    EXPECT_EQ(hit.intersects, Tristate::yes);
    EXPECT_NEAR(hit.enter.lo, 464, 0.01);
    EXPECT_NEAR(hit.enter.hi, 464, 0.01);
}

TEST(ErrorBounds, UncertainTriangleMayCommitAfterAHitInsideItsInterval) {
    // The wide triangle is at t = 1, but its interval also contains the t = 2 of the small one.
    const std::string wide = R"({"flags": "OPAQUE", "closest_hit": false,
        "triangles": [[[-1e6, -1e6, -999999], [-1e6, 3e6, -999999], [3e6, -1e6, 3000001]]]})";
    const std::string small = format_triangles({2}, opaque + R"(, "closest_hit": false)");
    const std::string box = format_box({});
    for (const Case& scene : {make_case({box, wide, small}), make_case({box, small, wide})})
        EXPECT_EQ(get_verdict(scene, "intersection 0 t_current=2; intersection 0 t_current=1"), "legal");
}

TEST(CoplanarRay, MayHitATriangleOutsideItsBoundsWhetherOrNotTheHitIsLogged) {
    const Vertices vertices{{{0, 0, 5}, {4, 0, 5}, {0, 4, 5}}};
    Case scene = make_triangle_case(vertices, {-10, 100, 5}, {1, 0, 0});
    // More instances than the oracle searches without a top-level BVH.
    scene.instances.resize(10, {.blas = 0, .transform = {.translation = {0, 0, 50}}});
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=2"), "legal");
    scene.blas[0].geometries[0].closest_hit = false;
    EXPECT_EQ(get_verdict(scene, ""), "legal");
    scene.rays[0].origin.z = 5.5F;
    EXPECT_EQ(get_verdict(scene, ""), "end.shader");
}

}  // namespace
}  // namespace rayfuzz::test
