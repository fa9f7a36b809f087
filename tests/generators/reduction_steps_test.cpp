#include "generators/reduction_steps.h"

#include "generators/canonicalize.h"
#include "generators/primitive_conversion.h"
#include "generators/rapidcheck.h"
#include "generators/rewrites.h"
#include "generators/substitutions.h"
#include "tests/support/helpers.h"
#include "tests/support/property.h"

namespace rayfuzz::test {
namespace {

Triangle make_triangle_at(float z) {
    return {{{{-1, -1, z}, {-1, 3, z}, {3, -1, z}}}};
}

/// One instance, one triangle and two rays. With two rays canonicalization does not apply, so it cannot produce the
/// result that a test expects from another step.
Case make_base_case() {
    return {.blas = {{{{.triangles = {make_triangle_at(1)}}}}},
            .instances = {{.blas = 0}},
            .rays = {{.direction = {0, 0, 1}, .reads = {}}, {.direction = {0, 0, 2}, .reads = {}}}};
}

Geometry& get_first_geometry(Case& scene) {
    return scene.blas[0].geometries[0];
}

/// Succeeds if a single reduction step turns `scene` into `expected`.
testing::AssertionResult reduces_to(const Case& scene, const Case& expected) {
    for (const ReductionStep& step : get_reduction_steps(scene)) {
        const std::optional<Case> result = apply_reduction_step(step, scene);
        if (result && case_to_json(*result) == case_to_json(expected)) return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "no step gives " << format_json(case_to_json(expected));
}

TEST(ReductionSteps, KeepACaseValidAndSerializable) {
    expect_property(40, [] {
        const Case scene = *arbitrary_case();
        int applied_count = 0;
        for (const ReductionStep& step : get_reduction_steps(scene)) {
            const std::optional<Case> result = apply_reduction_step(step, scene);
            if (!result) continue;
            ++applied_count;
            RC_ASSERT(result->rays.size() <= scene.rays.size());
            RC_ASSERT(get_features(parse_case(format_json_line(case_to_json(*result)))) == get_features(*result));
        }
        RC_ASSERT(applied_count > 0);
    });
}

TEST(ReductionSteps, RemoveARangeOfEachList) {
    const std::vector<ReductionStep> additions = {
        [](Case& scene) { scene.rays.resize(4, {.direction = {1, 0, 0}}); },
        [](Case& scene) { scene.instances.push_back({.blas = 0, .id = 5}); },
        [](Case& scene) { scene.tlas_build.steps = {BuildStep::clone, BuildStep::serialize}; },
        [](Case& scene) { scene.blas[0].geometries.push_back({.triangles = {make_triangle_at(2)}}); },
        [](Case& scene) { get_first_geometry(scene).triangles.push_back(make_triangle_at(2)); },
    };
    for (std::size_t i = 0; i < additions.size(); ++i) {
        Case scene = make_base_case();
        additions[i](scene);
        Case expected = make_base_case();
        expected.tlas_build.steps.resize(scene.tlas_build.steps.size() / 2, BuildStep::clone);
        EXPECT_TRUE(reduces_to(scene, expected)) << i;
    }
}

TEST(ReductionSteps, RemoveOneBoxOrOneReport) {
    Case scene = make_base_case();
    const Box box{.min = {-1, -1, 1}, .max = {1, 1, 2}, .reports = {{.value = 1}, {.value = 2}}};
    get_first_geometry(scene) = {.kind = PrimitiveKind::box, .boxes = {box, box}};
    Case expected = scene;
    get_first_geometry(expected).boxes.pop_back();
    EXPECT_TRUE(reduces_to(scene, expected));
    expected = scene;
    get_first_geometry(expected).boxes[1].reports = {{.value = 2}};
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, RemoveAFeatureFromAllPartsOrFromOne) {
    Case scene = make_base_case();
    scene.rays[0].tmax = scene.rays[1].tmax = 5;
    EXPECT_TRUE(reduces_to(scene, make_base_case()));
    Case expected = make_base_case();
    expected.rays[1].tmax = 5;
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, MoveConstantAndPipelineFlagsIntoRays) {
    Case scene = make_base_case();
    scene.program = {.pipeline_flags = PipelineFlag::skip_procedural_primitives,
                     .constant_flags = RayFlag::cull_opaque};
    Case expected = make_base_case();
    for (Ray& ray : expected.rays) ray.flags = RayFlag::skip_procedural_primitives | RayFlag::cull_opaque;
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, MoveForcedOpacityIntoTheGeometry) {
    Case scene = make_base_case();
    scene.instances[0].flags = InstanceFlag::force_non_opaque;
    for (Ray& ray : scene.rays) ray.flags = RayFlag::force_opaque;
    Case expected = make_base_case();
    get_first_geometry(expected).flags = GeometryFlag::opaque;
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, ReplaceAMissingAnyHitShaderWithTheOpaqueFlag) {
    Case scene = make_base_case();
    get_first_geometry(scene).triangles[0].any_hit = AnyHit::none;
    Case expected = make_base_case();
    get_first_geometry(expected).flags = GeometryFlag::opaque;
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, ReplaceTheWindingFlagWithSwappedVertices) {
    Case scene = make_base_case();
    scene.instances[0].flags = InstanceFlag::triangle_front_counterclockwise;
    Case expected = make_base_case();
    get_first_geometry(expected).triangles = {{{{{-1, -1, 1}, {3, -1, 1}, {-1, 3, 1}}}}};
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, BakeTheGeometryTransformIntoTheVertices) {
    Case scene = make_base_case();
    get_first_geometry(scene).transform = Transform{.translation = {0, 0, 4}};
    Case expected = make_base_case();
    get_first_geometry(expected).triangles = {make_triangle_at(5)};
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, TransformRaysIntoObjectSpace) {
    Case scene = make_base_case();
    scene.instances[0].transform.translation = {0, 0, 4};
    Case expected = make_base_case();
    for (Ray& ray : expected.rays) ray.origin = {0, 0, -4};
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, RoundRayCoordinates) {
    Case scene = make_base_case();
    scene.rays[0].origin = {0.3F, 0, 0};
    EXPECT_TRUE(reduces_to(scene, make_base_case()));
    Case expected = make_base_case();
    expected.rays[0].origin = {0.25F, 0, 0};
    EXPECT_TRUE(reduces_to(scene, expected));
}

TEST(ReductionSteps, ReplaceASceneWithoutPrimitivesWithOneTriangle) {
    EXPECT_TRUE(reduces_to({.instances = {{}}, .rays = make_base_case().rays}, make_base_case()));
}

TEST(ReductionSteps, ApplyingAStepRemovesUnusedBlasesAndRejectsAnInvalidResult) {
    Case scene = make_base_case();
    scene.blas.insert(scene.blas.begin(), Blas{});
    scene.instances[0].blas = 1;
    EXPECT_EQ(case_to_json(apply_reduction_step([](Case&) {}, scene).value()), case_to_json(make_base_case()));
    EXPECT_FALSE(apply_reduction_step([](Case& edited) { edited.rays[0].tmin = -1; }, scene));
}

TEST(ReductionSteps, SingleRayStepKeepsBothRaysOfANestedTrace) {
    Case scene = make_base_case();
    scene.program.deep = true;
    scene.rays.push_back({.direction = {0, 0, 3}, .actions = Action::nested});
    const auto get_remaining_directions = [&](std::size_t index) {
        std::vector<float> directions;
        const Case result = apply_reduction_step(make_single_ray_step(index), scene).value();
        std::ranges::transform(result.rays, std::back_inserter(directions),
                               [](const Ray& ray) { return ray.direction.z; });
        return directions;
    };
    EXPECT_EQ(get_remaining_directions(0), std::vector<float>({1}));
    EXPECT_EQ(get_remaining_directions(1), std::vector<float>({2, 3}));
    EXPECT_EQ(get_remaining_directions(2), std::vector<float>({2, 3}));
}

TEST(Substitutions, ReplaceAZeroMaskInstanceWithANullInstance) {
    Case scene = make_base_case();
    scene.instances[0].mask = 0;
    const std::vector<ReductionStep> substitutions = get_substitutions();
    Case expected{.instances = {{}}, .rays = scene.rays};
    EXPECT_EQ(case_to_json(apply_reduction_step(substitutions.at(0), scene).value()), case_to_json(expected));
    expected.tlas_build.dirty_memory = true;
    EXPECT_EQ(case_to_json(apply_reduction_step(substitutions.at(1), scene).value()), case_to_json(expected));
}

TEST(Canonicalize, MapsDistancesToTheirRanksAlongTheZAxis) {
    Case scene = make_base_case();
    get_first_geometry(scene).triangles = {make_triangle_at(7.5F), make_triangle_at(2.25F)};
    scene.rays = {{.origin = {0.1F, 0.2F, -3}, .direction = {0.01F, 0.02F, 1.5F}, .tmax = 5}};
    ASSERT_TRUE(can_canonicalize(scene));
    canonicalize_case(scene, PreservedTransforms::nothing);

    // The distances were 7, 3.5 and TMax = 5.
    Case expected = make_base_case();
    get_first_geometry(expected).triangles = {make_triangle_at(3), make_triangle_at(1)};
    expected.rays = {{.direction = {0, 0, 1}, .tmax = 2}};
    EXPECT_EQ(case_to_json(scene), case_to_json(expected));
}

}  // namespace
}  // namespace rayfuzz::test
