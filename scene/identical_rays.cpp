#include "scene/identical_rays.h"

#include <bit>

#include "base/hash.h"

namespace rayfuzz {
namespace {

using RayBits = std::array<std::uint64_t, 4>;

/// Returns the bits of the floating-point members, for which `==` treats -0 and +0 as equal.
RayBits get_float_bits(const Ray& ray) {
    return std::bit_cast<RayBits>(std::array{ray.origin.x, ray.origin.y, ray.origin.z, ray.direction.x, ray.direction.y,
                                             ray.direction.z, ray.tmin, ray.tmax});
}

std::uint64_t hash_ray(const Ray& ray) {
    const auto [a, b, c, d] = get_float_bits(ray);
    // The terms do not depend on each other, so the processor computes them in parallel.
    return mix_hash(a, b) + mix_hash(c, ~d) +
           mix_hash(std::uint64_t{ray.flags.bits()} << 32 | ray.mask,
                    std::uint64_t{ray.contribution} << 32 | ray.multiplier) +
           mix_hash(ray.miss_index, ray.reads.bits());
}

}  // namespace

// This runs for every checked ray, so it uses open addressing instead of a map that allocates a node for each ray.
std::vector<std::optional<std::uint32_t>> find_identical_rays(std::span<const Ray> rays) {
    std::vector<std::optional<std::uint32_t>> previous(rays.size());
    std::vector<std::optional<std::uint32_t>> slots(std::bit_ceil(4 * rays.size()));
    const std::size_t slot_mask = slots.size() - 1;
    for (std::uint32_t index = 0; index < rays.size(); ++index) {
        const Ray& ray = rays[index];
        std::size_t slot = hash_ray(ray) & slot_mask;
        while (slots[slot] && !(get_float_bits(rays[*slots[slot]]) == get_float_bits(ray) && rays[*slots[slot]] == ray))
            slot = (slot + 1) & slot_mask;
        previous[index] = slots[slot];
        slots[slot] = index;
    }
    return previous;
}

}  // namespace rayfuzz
