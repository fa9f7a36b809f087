#include <gtest/gtest.h>

#include "oracle/coverage_counters.h"

namespace rayfuzz::test {
namespace {

FlagCombinations make_all_combinations(RaytracingTier tier) {
    FlagCombinations combinations;
    const auto add_surfaces = [&](FlagCombination combination) {
        for (const Surface surface : {Surface::front, Surface::back, Surface::box}) {
            combination.surface = surface;
            combination.state.reset();
            combinations.add(FlagCombinations::get_index(combination));
            if (tier == RaytracingTier::tier_1_1 || surface == Surface::box) continue;
            for (unsigned state = 0; state < 4; ++state) {
                combination.state = static_cast<OpacityState>(state);
                combinations.add(FlagCombinations::get_index(combination));
            }
        }
    };
    for (const RayFlags ray : get_legal_ray_flags(tier)) {
        for (const InstanceFlags instance : get_legal_instance_flags(tier)) {
            for (const GeometryFlags geometry : get_legal_geometry_flags()) add_surfaces({ray, instance, geometry});
        }
    }
    return combinations;
}

TEST(FlagCombinations, EachHasItsOwnIndex) {
    FlagCombinations combinations = make_all_combinations(RaytracingTier::tier_1_1);
    std::size_t next_index = 0;
    combinations.for_each_index([&](std::size_t index) { next_index += index == next_index ? 1 : 0; });
    EXPECT_EQ(next_index, 20'160);
    EXPECT_EQ(combinations.count(), 20'160);
    combinations |= make_all_combinations(RaytracingTier::tier_1_2);
    EXPECT_EQ(combinations.count(), 591'360);
}

TEST(FlagCombinations, PossibleCountDependsOnMicromapsAndApi) {
    for (const auto& [api, divisor] : {std::pair(Api::pipeline, 1), std::pair(Api::query, 2)}) {
        Capabilities capabilities = Capabilities::of({.api = api});
        EXPECT_EQ(FlagCombinations::count_possible(capabilities), 20'160 / divisor);
        EXPECT_FALSE(get_applicable_rules(capabilities).has(Rule::omm_state));
        capabilities.supported |= get_micromap_features();
        EXPECT_EQ(FlagCombinations::count_possible(capabilities), 591'360 / divisor);
        EXPECT_TRUE(get_applicable_rules(capabilities).has(Rule::omm_state));
    }
}

TEST(CoverageCounters, CountRaysByFeature) {
    CoverageCounters counters;
    counters.add_features({Feature::triangles, Feature::update}, 5);
    counters += CoverageCounters(counters);
    counters.add_features({Feature::triangles}, 1);
    EXPECT_EQ(counters.rays_by_feature[static_cast<std::size_t>(Feature::triangles)], 11);
    EXPECT_EQ(counters.rays_by_feature[static_cast<std::size_t>(Feature::update)], 10);
    EXPECT_EQ(counters.features, (Features{Feature::triangles, Feature::update}));
}

}  // namespace
}  // namespace rayfuzz::test
