#include <set>

#include "generators/canonicalize.h"
#include "generators/generate.h"
#include "generators/reduction_steps.h"
#include "generators/sweep.h"
#include "scene/micromap_arrays.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

Capabilities make_tier_1_2_capabilities(Api api = Api::pipeline) {
    Capabilities capabilities = Capabilities::of({.api = api});
    capabilities.supported |= get_micromap_features() | Features{Feature::position_fetch};
    return capabilities;
}

std::set<std::uint32_t> collect_levels(const Capabilities& capabilities) {
    CaseStream stream(1, capabilities, {}, SceneSize::small, {.required = {{Feature::micromap_subdivision}}});
    std::set<std::uint32_t> levels;
    for (std::uint64_t index = 0; index < 3000; ++index) {
        for (const Blas& blas : stream.at(index).blas) {
            for (const Geometry& geometry : blas.geometries) {
                if (!geometry.linkage) continue;
                for (const Micromap& micromap : geometry.linkage->micromaps) levels.insert(micromap.level);
            }
        }
    }
    return levels;
}

/// Applies every reduction step to `scene`, and returns the valid results.
std::vector<Case> get_reductions(const Case& scene) {
    std::vector<Case> reductions;
    for (const ReductionStep& step : get_reduction_steps(scene)) {
        if (std::optional<Case> result = apply_reduction_step(step, scene)) reductions.push_back(std::move(*result));
    }
    return reductions;
}

Case make_subdivided_case() {
    return parse_case(R"({"blas": [{"geometries": [{"triangles": [[[0, 0, 3], [8, 0, 3], [0, 8, 3]]],
        "micromaps": [{"level": 2, "format": 4, "states": [0, 1, 2, 3, 1, 1, 0, 0, 2, 3, 3, 3, 0, 0, 0, 1]}]}]}],
        "instances": [{"blas": 0}], "rays": [{"origin": [4.5, 0.75, 0], "direction": [0, 0, 1]}]})");
}

TEST(MicromapGenerator, CoversEveryFeatureWithValidCasesThatSurviveSaving) {
    const Capabilities capabilities = make_tier_1_2_capabilities();
    CaseStream stream(2, capabilities, {}, SceneSize::small);
    Features seen;
    for (std::uint64_t index = 0; index < 8000; index += 8) {
        const Case scene = stream.at(index);
        ASSERT_FALSE(find_validation_error(scene)) << index;
        seen |= get_features(scene);
        if (index % 64 != 0) continue;
        const MicromapArrays original = pack_micromap_arrays(scene);
        const MicromapArrays loaded = pack_micromap_arrays(parse_case(format_json_line(case_to_json(scene))));
        ASSERT_TRUE(std::ranges::equal(original.arrays, loaded.arrays, {}, &MicromapArray::data, &MicromapArray::data));
    }
    EXPECT_TRUE(seen.includes(get_micromap_features() | Features{Feature::position_fetch}));
}

TEST(MicromapGenerator, ReachesEveryLevelUpToTheLimitOfTheTarget) {
    Capabilities capabilities = make_tier_1_2_capabilities();
    EXPECT_EQ(collect_levels(capabilities).size(), 13);
    capabilities.max_subdivision_level = 4;
    EXPECT_EQ(collect_levels(capabilities), (std::set<std::uint32_t>{0, 1, 2, 3, 4}));
}

TEST(MicromapSweep, HasEveryInstanceFlagCombinationWithEveryRayFlagCombination) {
    for (const auto& [api, ray_flag_count] : {std::pair{Api::pipeline, 280U}, {Api::query, 140U}}) {
        const Capabilities capabilities = make_tier_1_2_capabilities(api);
        std::set<unsigned> instance_flags;
        for (std::size_t index = 0; index < get_sweep_size(); ++index) {
            const Case scene = generate_sweep_case(index, capabilities);
            const bool has_plain_section = scene.instances.size() == 4;
            EXPECT_EQ(scene.rays.size(),
                      ray_flag_count * 4 * 11 + (has_plain_section ? ray_flag_count / 2 * 4 * 3 : 0));
            instance_flags.insert(scene.instances[0].flags.bits());
            if (index % 37 == 0) ASSERT_FALSE(find_validation_error(scene) || capabilities.obstacle(scene)) << index;
        }
        EXPECT_EQ(instance_flags.size(), 48);
    }
}

TEST(MicromapSteps, LowerTheLevelByEachChildIndex) {
    std::set<std::vector<OpacityState>> level_1_states;
    for (const Case& reduced : get_reductions(make_subdivided_case())) {
        if (reduced.blas.empty() || !reduced.blas[0].geometries[0].linkage) continue;
        for (const Micromap& micromap : reduced.blas[0].geometries[0].linkage->micromaps) {
            if (micromap.level == 1) level_1_states.insert(micromap.states);
        }
    }
    using enum OpacityState;
    EXPECT_EQ(level_1_states,
              (std::set<std::vector<OpacityState>>{{transparent, opaque, unknown_transparent, transparent},
                                                   {opaque, opaque, unknown_opaque, transparent},
                                                   {unknown_transparent, transparent, unknown_opaque, transparent},
                                                   {unknown_opaque, transparent, unknown_opaque, opaque},
                                                   // These do not depend on the states of the case.
                                                   {transparent, opaque, opaque, opaque},
                                                   {opaque, transparent, opaque, opaque},
                                                   {opaque, opaque, transparent, opaque},
                                                   {opaque, opaque, opaque, transparent}}));
}

TEST(MicromapSteps, CanonicalizationKeepsTheBarycentrics) {
    Case scene = make_subdivided_case();
    canonicalize_case(scene, PreservedTransforms::nothing);
    const auto [v0, v1, v2] = scene.blas[0].geometries[0].triangles[0].vertices;
    EXPECT_EQ(v0 + (v1 - v0) * (4.5F / 8) + (v2 - v0) * (0.75F / 8), (Vec3{0, 0, 1}));
}

TEST(ProgramSteps, RemoveEachTransformationAndSimplifyItsParameters) {
    Case scene = make_subdivided_case();
    const Transformation first{.type = TransformationType::live_values, .size = 4};
    const Transformation second{.type = TransformationType::live_values, .seed = 9};
    scene.program.transformations = {first, second};
    const std::vector<Case> reductions = get_reductions(scene);
    for (const std::vector<Transformation>& expected :
         {std::vector<Transformation>{}, {first}, {second}, {{.type = first.type, .size = 2}, second}}) {
        EXPECT_TRUE(
            std::ranges::any_of(reductions, [&](const Case& c) { return c.program.transformations == expected; }));
    }
}

}  // namespace
}  // namespace rayfuzz::test
