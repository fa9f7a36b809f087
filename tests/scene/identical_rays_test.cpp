#include "scene/identical_rays.h"

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

TEST(IdenticalRays, LinkToTheNearestEarlierBitwiseCopy) {
    const Ray ray{.direction = {0, 0, 1}};
    const Ray negative_zero{.direction = {-0.0F, 0, 1}};
    const Ray nested{.direction = {0, 0, 1}, .actions = Action::nested};
    const std::vector<std::optional<std::uint32_t>> expected{std::nullopt, std::nullopt, 0, std::nullopt, 2, 1};
    EXPECT_EQ(find_identical_rays(std::array{ray, negative_zero, ray, nested, ray, negative_zero}), expected);
    EXPECT_TRUE(find_identical_rays({}).empty());
}

}  // namespace
}  // namespace rayfuzz::test
