#include "scene/flags.h"

#include <array>
#include <bit>
#include <vector>

namespace rayfuzz {
namespace {

template <Flag Enum>
FlagSet<Enum> find_first_conflict(FlagSet<Enum> flags, std::initializer_list<FlagSet<Enum>> exclusive_sets) {
    for (const FlagSet<Enum> exclusive : exclusive_sets) {
        const FlagSet<Enum> chosen = flags & exclusive;
        if (!chosen.empty() && !std::has_single_bit(chosen.bits())) return chosen;
    }
    return {};
}

GeometryFlags find_flag_conflict(GeometryFlags /*all combine*/) {
    return {};
}

template <Flag Enum>
std::vector<FlagSet<Enum>> list_legal_combinations(Enum highest) {
    std::vector<FlagSet<Enum>> legal;
    for (unsigned bits = 0; bits < 2 * static_cast<unsigned>(highest); ++bits) {
        const auto flags = FlagSet<Enum>::from_bits(bits);
        if (find_flag_conflict(flags).empty()) legal.push_back(flags);
    }
    return legal;
}

}  // namespace

RayFlags find_flag_conflict(RayFlags flags) {
    using enum RayFlag;
    return find_first_conflict(flags, {force_opaque | force_non_opaque | cull_opaque | cull_non_opaque,
                                       cull_back_facing_triangles | cull_front_facing_triangles | skip_triangles,
                                       skip_triangles | skip_procedural_primitives});
}

InstanceFlags find_flag_conflict(InstanceFlags flags) {
    return find_first_conflict(flags, {InstanceFlag::force_opaque | InstanceFlag::force_non_opaque});
}

std::span<const RayFlags> get_legal_ray_flags(RaytracingTier tier) {
    static const std::array legal = {list_legal_combinations(RayFlag::skip_procedural_primitives),
                                     list_legal_combinations(RayFlag::force_omm_2_state)};
    return legal[static_cast<std::size_t>(tier)];
}

std::span<const InstanceFlags> get_legal_instance_flags(RaytracingTier tier) {
    static const std::array legal = {list_legal_combinations(InstanceFlag::force_non_opaque),
                                     list_legal_combinations(InstanceFlag::disable_omms)};
    return legal[static_cast<std::size_t>(tier)];
}

std::span<const GeometryFlags> get_legal_geometry_flags() {
    static const auto legal = list_legal_combinations(GeometryFlag::no_duplicate_anyhit_invocation);
    return legal;
}

}  // namespace rayfuzz
