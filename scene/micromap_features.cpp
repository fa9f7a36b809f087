// The detection and removal of the features of a micromap linkage, which scene/traits.h declares.
#include "scene/micromap_arrays.h"
#include "scene/traits.h"

namespace rayfuzz::traits {
namespace {

OpacityState remove_unknown_bit(OpacityState state) {
    return static_cast<OpacityState>(static_cast<unsigned>(state) & 1);
}

void limit_level(MicromapLinkage& linkage, std::uint32_t max_level) {
    for (Micromap& micromap : linkage.micromaps) {
        micromap.level = std::min(micromap.level, max_level);
        micromap.states.resize(std::min<std::size_t>(micromap.states.size(), micromap.get_micro_triangle_count()));
    }
}

void replace_special_indices(Geometry& geometry) {
    std::array<std::optional<MicromapIndex>, 4> replacements;
    for (Triangle& triangle : geometry.triangles) {
        if (!triangle.micromap.is_special()) continue;
        const OpacityState state = triangle.micromap.get_special_state();
        std::optional<MicromapIndex>& replacement = replacements[static_cast<std::size_t>(state)];
        if (!replacement) replacement = geometry.linkage->add_micromap({.states = {state}});
        triangle.micromap = *replacement;
    }
}

void replace_unknown_states(Geometry& geometry) {
    for (Micromap& micromap : geometry.linkage->micromaps)
        std::ranges::transform(micromap.states, micromap.states.begin(), remove_unknown_bit);
    for (Triangle& triangle : geometry.triangles) {
        if (triangle.micromap.is_special())
            triangle.micromap = MicromapIndex::make_special(remove_unknown_bit(triangle.micromap.get_special_state()));
    }
}

}  // namespace

Features get_linkage_features(const Geometry& geometry) {
    using enum Feature;
    const MicromapLinkage& linkage = *geometry.linkage;
    Features features{micromaps};
    const auto add_if = [&](Feature feature, bool present) {
        if (present) features.add(feature);
    };
    for (const Triangle& triangle : geometry.triangles) {
        if (!triangle.micromap.is_special()) continue;
        features.add(micromap_special_index);
        add_if(micromap_unknown_state, is_unknown(triangle.micromap.get_special_state()));
    }
    for (const MicromapIndex index : get_used_micromaps(geometry)) {
        const Micromap& micromap = linkage.get_micromap(index);
        add_if(micromap_unknown_state, std::ranges::any_of(micromap.states, is_unknown));
        add_if(micromap_2_state_format, micromap.format == MicromapFormat::two_state);
        add_if(micromap_subdivision, micromap.level > 0);
        add_if(micromap_high_level, micromap.level > guaranteed_micromap_level);
    }
    add_if(micromap_no_indices, linkage.index_format == MicromapIndexFormat::none);
    add_if(micromap_8_bit_indices, linkage.index_format == MicromapIndexFormat::uint8);
    add_if(micromap_16_bit_indices, linkage.index_format == MicromapIndexFormat::uint16);
    add_if(micromap_base, linkage.base > 0);
    add_if(micromap_shared_array, linkage.shared_array);
    add_if(micromap_linkage_update, linkage.updated);
    return features;
}

void remove_linkage_feature(Geometry& geometry, Feature feature) {
    using enum Feature;
    if (!geometry.linkage) return;
    MicromapLinkage& linkage = *geometry.linkage;
    switch (feature) {
        case micromaps: geometry.linkage.reset(); break;
        case micromap_special_index: replace_special_indices(geometry); break;
        case micromap_unknown_state: replace_unknown_states(geometry); break;
        case micromap_2_state_format:
            for (Micromap& micromap : linkage.micromaps) micromap.format = MicromapFormat::four_state;
            break;
        case micromap_subdivision: limit_level(linkage, 0); break;
        case micromap_high_level: limit_level(linkage, guaranteed_micromap_level); break;
        case micromap_no_indices:
        case micromap_8_bit_indices:
        case micromap_16_bit_indices: linkage.index_format = MicromapIndexFormat::uint32; break;
        case micromap_base: linkage.base = 0; break;
        case micromap_shared_array: linkage.shared_array = false; break;
        case micromap_linkage_update: linkage.updated = false; break;
        default: break;
    }
}

}  // namespace rayfuzz::traits
