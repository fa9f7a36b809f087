#include "oracle/flag_combinations.h"

namespace rayfuzz {

std::size_t FlagCombinations::count_possible(const Capabilities& capabilities) {
    const bool has_micromaps = capabilities.get_generated_features().has(Feature::micromaps);
    const std::span<const RayFlags> ray_flags =
        get_legal_ray_flags(has_micromaps ? RaytracingTier::tier_1_2 : RaytracingTier::tier_1_1);
    const RayFlags refused_flags = capabilities.get_refused_ray_flags();
    const auto usable_count =
        std::ranges::count_if(ray_flags, [&](RayFlags flags) { return !flags.has(refused_flags); });
    return static_cast<std::size_t>(usable_count) * ((has_micromaps ? total_count : tier_1_1_count) / ray_flags.size());
}

// There is one block for each of the eight combinations of the micromap flags. A block has the combinations of
// tier 1.1, followed by those of triangles with a micromap.
std::size_t FlagCombinations::get_index(const FlagCombination& combination) {
    constexpr auto ray_flag_limit = static_cast<unsigned>(RayFlag::force_omm_2_state);
    constexpr auto instance_flag_limit = static_cast<unsigned>(InstanceFlag::force_omm_2_state);
    static const auto ray_ranks = [] {
        std::array<std::uint8_t, ray_flag_limit> ranks{};
        for (std::uint8_t next = 0; const RayFlags flags : get_legal_ray_flags()) ranks[flags.bits()] = next++;
        return ranks;
    }();
    const std::size_t ray = combination.ray.bits();
    const std::size_t instance = combination.instance.bits();
    const std::size_t block = instance / instance_flag_limit * 2 + ray / ray_flag_limit % 2;
    // The illegal instance flags are the four highest values, so a legal value equals its rank.
    const std::size_t flags = (std::size_t{ray_ranks[ray % ray_flag_limit]} * 12 + instance % instance_flag_limit) * 4 +
                              combination.geometry.bits();
    const auto surface = static_cast<std::size_t>(combination.surface);
    return block * (total_count / 8) + (combination.state ? tier_1_1_count + (flags * 2 + surface) * 4 +
                                                                static_cast<std::size_t>(*combination.state)
                                                          : flags * 3 + surface);
}

std::size_t FlagCombinations::count() const {
    std::size_t member_count = 0;
    for_each_used_word(
        [&](std::size_t word) { member_count += static_cast<std::size_t>(std::popcount(words_[word])); });
    return member_count;
}

FlagCombinations& FlagCombinations::operator|=(const FlagCombinations& other) {
    other.for_each_used_word([&](std::size_t word) { words_[word] |= other.words_[word]; });
    for (std::size_t i = 0; i < used_words_.size(); ++i) used_words_[i] |= other.used_words_[i];
    return *this;
}

}  // namespace rayfuzz
