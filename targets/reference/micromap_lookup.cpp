#include "targets/reference/micromap_lookup.h"

#include <utility>

#include "targets/reference/traverser.h"

namespace rayfuzz::reference {

// At each level, the point's weights are expressed again in the vertices of the child that contains it. The children of
// (A, B, C) are (A, AB, CA), (CA, BC, AB), (AB, B, BC) and (BC, CA, C).
std::uint32_t find_micro_triangle(std::array<float, 2> barycentrics, std::uint32_t level, bool flips_middle_child) {
    DVec3 weights{1.0 - barycentrics[0] - barycentrics[1], barycentrics[0], barycentrics[1]};
    std::uint32_t index = 0;
    for (; level > 0; --level) {
        const auto [a, b, c] = weights * 2.0;
        const std::uint32_t child = a >= 1 ? 0 : b >= 1 ? 2 : c >= 1 ? 3 : 1;
        const std::array<DVec3, 4> children{{{a - 1, b, c}, {1 - b, 1 - a, 1 - c}, {a, b - 1, c}, {b, a, c - 1}}};
        weights = children[child];
        if (child == 1 && !flips_middle_child) std::swap(weights.x, weights.y);
        index = 4 * index + child;
    }
    return index;
}

OpacityState Traverser::read_micromap(const Candidate& candidate) const {
    const std::uint32_t primitive = candidate.id.primitive;
    const bool reads_previous = primitive > 0 && has_fault(Effect::micromap_of_previous_triangle);
    const MicromapIndex index = site_.geometry->triangles[primitive - (reads_previous ? 1 : 0)].micromap;
    if (index.is_special()) return index.get_special_state();

    const Micromap& micromap = site_.geometry->linkage->get_micromap(index);
    std::array<float, 2> barycentrics = candidate.intersection.barycentrics;
    if (has_fault(Effect::micromap_barycentrics_swapped)) std::swap(barycentrics[0], barycentrics[1]);
    std::uint32_t element =
        find_micro_triangle(barycentrics, micromap.level, !has_fault(Effect::middle_child_not_flipped));
    if (has_fault(Effect::micro_triangle_index_truncated)) element &= 0xFFFF;
    if (follows_other(Ambiguity::omm_bit_order) || has_fault(Effect::micromap_bits_reversed))
        element ^= micromap.format == MicromapFormat::two_state ? 7 : 3;
    return element < micromap.get_micro_triangle_count() ? micromap.get_state(element) : OpacityState::transparent;
}

std::optional<OpacityState> Traverser::get_opacity_state(const Candidate& candidate) const {
    const InstanceFlags instance = site_.instance->flags;
    if (!site_.geometry->linkage || has_fault(Effect::micromap_ignored)) return std::nullopt;
    if (instance.has(InstanceFlag::disable_omms) && !has_fault(Effect::disable_omms_ignored)) return std::nullopt;

    OpacityState state = read_micromap(candidate);
    if (has_fault(Effect::opacity_state_inverted)) state = invert_opacity(state);
    if (is_unknown(state) && has_fault(Effect::unknown_states_swapped)) state = invert_opacity(state);
    const bool has_two_states = flags_.has(RayFlag::force_omm_2_state) || instance.has(InstanceFlag::force_omm_2_state);
    if ((has_two_states && !has_fault(Effect::two_state_flag_ignored)) || has_fault(Effect::unknown_bit_lost)) {
        if (state == OpacityState::unknown_transparent) state = OpacityState::transparent;
        if (state == OpacityState::unknown_opaque) state = OpacityState::opaque;
    }
    if (state == OpacityState::transparent && has_fault(Effect::transparent_hit_kept))
        return OpacityState::unknown_transparent;
    return state;
}

}  // namespace rayfuzz::reference
