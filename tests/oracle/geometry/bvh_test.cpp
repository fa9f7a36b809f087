#include "oracle/geometry/bvh.h"

#include <set>

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

TEST(Bvh, VisitsExactlyTheItemsWithinThePaddingAndRange) {
    // Item 20 * y + x is a unit cube at (2x, 2y, 0).
    std::vector<Bvh::Item> items;
    for (std::uint32_t y = 0; y < 20; ++y) {
        for (std::uint32_t x = 0; x < 20; ++x)
            items.push_back({{{2.0 * x, 2.0 * y, 0}, {2.0 * x + 1, 2.0 * y + 1, 1}}, 20 * y + x});
    }
    const Bvh bvh(items);
    Bvh::Rays rays;
    rays.store(0, Bvh::Ray({-0.5, 1.5, 0.5}, {1, 0, 0}, {0, 100}, 0));
    const auto search_row = [&](double y, double padding) {
        std::multiset<std::uint32_t> visited;
        rays.store(63, Bvh::Ray({-0.5, y, 0.5}, {2, 0, 0}, {1, 4}, padding));
        bvh.search(rays, RayMask{1} << 63 | 1, [&](std::uint32_t index, RayMask hits) {
            EXPECT_EQ(hits, RayMask{1} << 63);
            visited.insert(index);
        });
        return visited;
    };
    const std::multiset<std::uint32_t> expected{61, 62, 63};
    EXPECT_EQ(search_row(6.5, 0.01), expected);
    EXPECT_TRUE(search_row(7.1, 0.01).empty());
    EXPECT_EQ(search_row(7.1, 0.2), expected);
}

}  // namespace
}  // namespace rayfuzz::test
