#include "generators/program.h"

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

using enum TransformationType;

TEST(ChooseTransformations, HasEveryRequiredTypeAndOnlyEnabledOnes) {
    const TransformationTypes enabled = {live_values, dead_call, query_array}, required = {payload_fields, dead_call};
    TransformationTypes seen;
    for (std::uint64_t seed = 0; seed < 200; ++seed) {
        Choices choices(seed);
        TransformationTypes types;
        for (const Transformation& transformation : choose_transformations(choices, enabled, required)) {
            types.add(transformation.type);
            EXPECT_LE(transformation.size, max_transformation_size);
        }
        EXPECT_TRUE(types.includes(required)) << seed;
        seen |= types;
    }
    EXPECT_EQ(seen, enabled | required);
}

TEST(ChooseTransformations, IsEmptyWithoutTypes) {
    Choices choices(1);
    EXPECT_TRUE(choose_transformations(choices, {}).empty());
}

TEST(GetSimplerPrograms, ReachTheSmallestListWithAProperty) {
    std::vector<Transformation> program = {{dead_call, ShaderStage::miss, 3, 4, 5},
                                           {live_array, ShaderStage::any_hit, 9, 15, 77},
                                           {live_values},
                                           {query_array, std::nullopt, 1, 1, 1}};
    const auto accept_if_failing = [&](const std::vector<Transformation>& candidate) {
        const bool fails = std::ranges::any_of(candidate, [](const Transformation& transformation) {
            return transformation.type == live_array && transformation.size >= 6 && transformation.site == 9;
        });
        if (fails) program = candidate;
        return fails;
    };
    while (std::ranges::any_of(get_simpler_programs(program), accept_if_failing)) {
    }
    EXPECT_EQ(program, std::vector<Transformation>({{.type = live_array, .site = 9, .size = 6}}));
}

}  // namespace
}  // namespace rayfuzz::test
