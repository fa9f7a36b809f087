// The oracle's broad phase: a single-precision BVH that selects the primitives for the exact intersection test.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vector.h"
#include "oracle/geometry/interval.h"
#include "oracle/geometry/simd.h"

namespace rayfuzz {

struct Bounds {
    DVec3 min{Interval::unbounded, Interval::unbounded, Interval::unbounded};
    DVec3 max = DVec3{} - min;

    bool empty() const { return min.x > max.x; }
    void add(DVec3 point) {
        min = rayfuzz::min(min, point);
        max = rayfuzz::max(max, point);
    }
};

class Bvh {
public:
    struct Item {
        Bounds bounds;
        std::uint32_t index;
    };

    /// Padding the items and the ray by this fraction of their coordinates covers the rounding of the BVH test.
    static constexpr double relative_padding = 0x1p-16;

    /// The part of a ray with t in `range`, enlarged by `padding`. It is parameterized by distance instead of t, so
    /// that the length of `direction` cannot cause an overflow.
    struct Ray {
        RAYFUZZ_INLINE Ray(DVec3 origin, DVec3 direction, Interval range, double padding) {
            const double length = get_max_norm(direction);
            const auto invert = [&](double step) { return clamp_to_float(length / step, 1e30); };
            from_min = {clamp_to_float(origin.x + padding), clamp_to_float(origin.y + padding),
                        clamp_to_float(origin.z + padding)};
            from_max = {clamp_to_float(origin.x - padding), clamp_to_float(origin.y - padding),
                        clamp_to_float(origin.z - padding)};
            inverse = {invert(direction.x), invert(direction.y), invert(direction.z)};
            begin = static_cast<float>(range.lo * length - padding);
            end = static_cast<float>(range.hi * length + padding);
        }

        Vec3 from_min, from_max, inverse;
        float begin, end;
    };
    using Rays = PacketArray<Ray, float>;

    Bvh() = default;
    explicit Bvh(std::span<Item> items);

    /// Calls `visit(index, hits)` for each item that any of the `active` elements of `rays` intersects. `hits` has a
    /// bit for each ray that does.
    template <class Visit>
    void search(const Rays& rays, RayMask active, const Visit& visit) const {
        if (!nodes_.empty()) search(nodes_[0], rays, active, visit);
    }

private:
    static constexpr std::size_t width = 8;
    using Lanes = std::array<float, width>;

    struct Node {
        std::array<Lanes, 3> min{}, max{};
        std::array<std::uint32_t, width> child{};
        unsigned used = 0, leaves = 0;  ///< Bit masks, with one bit for each lane.
    };

    static float clamp_to_float(double value, double limit = std::numeric_limits<float>::max()) {
        return static_cast<float>(std::min(std::max(value, -limit), limit));
    }

    /// Returns for each lane of `node` those of the `active` rays that intersect it.
    static std::array<RayMask, width> intersect_lanes(const Node& node, const Rays& rays, RayMask active);

    template <class Visit>
    void search(const Node& node, const Rays& rays, RayMask active, const Visit& visit) const {
        const std::array<RayMask, width> hits = intersect_lanes(node, rays, active);
        unsigned hit_lanes = 0;
        for (std::size_t lane = 0; lane < width; ++lane) hit_lanes |= unsigned{hits[lane] != 0} << lane;
        for_each_bit(hit_lanes & node.used, [&](std::uint32_t lane) {
            if ((node.leaves >> lane & 1) != 0)
                visit(node.child[lane], hits[lane]);
            else
                search(nodes_[node.child[lane]], rays, hits[lane], visit);
        });
    }

    Bounds build(std::span<Item> items);

    std::vector<Node> nodes_;
};

}  // namespace rayfuzz
