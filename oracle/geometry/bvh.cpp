#include "oracle/geometry/bvh.h"

namespace rayfuzz {
namespace {

/// Splits `items` at the median centroid, recursively, and appends up to `parts` ranges to `groups`.
void split_at_median(std::span<Bvh::Item> items, std::size_t parts, std::vector<std::span<Bvh::Item>>& groups) {
    if (parts == 1 || items.size() == 1) {
        groups.push_back(items);
        return;
    }
    Bounds centers;
    for (const Bvh::Item& item : items) centers.add(item.bounds.min + item.bounds.max);
    const DVec3 size = centers.max - centers.min;
    const std::size_t axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const std::size_t half = items.size() / 2;
    std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](const Bvh::Item& item) { return item.bounds.min[axis] + item.bounds.max[axis]; });
    split_at_median(items.first(half), parts / 2, groups);
    split_at_median(items.subspan(half), parts / 2, groups);
}

}  // namespace

Bvh::Bvh(std::span<Item> items) {
    if (!items.empty()) build(items);
}

Bounds Bvh::build(std::span<Item> items) {
    const std::size_t node_index = nodes_.size();
    nodes_.emplace_back();
    std::vector<std::span<Item>> groups;
    groups.reserve(width);
    // A few full children need fewer node tests than eight sparse ones.
    const std::size_t leaves = (items.size() + width - 1) / width;
    split_at_median(items, items.size() <= width ? width : std::min(std::bit_ceil(leaves), width), groups);

    Bounds all;
    for (std::size_t lane = 0; lane < groups.size(); ++lane) {
        const bool leaf = groups[lane].size() == 1;
        const auto child = leaf ? groups[lane][0].index : static_cast<std::uint32_t>(nodes_.size());
        const Bounds bounds = leaf ? groups[lane][0].bounds : build(groups[lane]);
        Node& node = nodes_[node_index];
        node.child[lane] = child;
        node.used |= 1U << lane;
        node.leaves |= unsigned{leaf} << lane;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            node.min[axis][lane] = clamp_to_float(bounds.min[axis]);
            node.max[axis][lane] = clamp_to_float(bounds.max[axis]);
        }
        all.add(bounds.min);
        all.add(bounds.max);
    }
    return all;
}

std::array<RayMask, Bvh::width> Bvh::intersect_lanes(const Node& node, const Rays& rays, RayMask active) {
    std::array<RayMask, width> hits{};
    run_with_simd([&] {
        std::array<RayMask, width> masks{};
        for (RayMask remaining = active; remaining != 0; remaining &= remaining - 1) {
            const Ray ray = rays.load(static_cast<std::size_t>(std::countr_zero(remaining)));
            const RayMask bit = remaining & (~remaining + 1);
            RAYFUZZ_LANE_LOOP
            for (std::size_t lane = 0; lane < width; ++lane) {
                const Vec3 a = multiply_components(
                    Vec3{node.min[0][lane], node.min[1][lane], node.min[2][lane]} - ray.from_min, ray.inverse);
                const Vec3 b = multiply_components(
                    Vec3{node.max[0][lane], node.max[1][lane], node.max[2][lane]} - ray.from_max, ray.inverse);
                const Vec3 low = min(a, b);
                const Vec3 high = max(a, b);
                const float enter = std::max(std::max(ray.begin, low.x), std::max(low.y, low.z));
                const float leave = std::min(std::min(ray.end, high.x), std::min(high.y, high.z));
                masks[lane] |= enter <= leave ? bit : 0;
            }
        }
        hits = masks;
    });
    return hits;
}

}  // namespace rayfuzz
