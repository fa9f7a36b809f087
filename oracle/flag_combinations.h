// The set of the combinations of flags and surfaces that rays have exercised.
#pragma once

#include <array>
#include <optional>

#include "oracle/geometry/simd.h"
#include "scene/capabilities.h"

namespace rayfuzz {

enum class Surface : std::uint8_t { front, back, box };

struct FlagCombination {
    RayFlags ray;
    InstanceFlags instance;
    GeometryFlags geometry;
    Surface surface = Surface::front;
    std::optional<OpacityState> state;  ///< The stored state of the micro-triangle, if the triangle has a micromap.
};

/// A bit for each legal FlagCombination. The type is trivially copyable. Merging and iterating skip the unused words,
/// so their time is proportional to the size of the set.
///
/// The combinations of tier 1.1 have the lowest indices. They are ordered like the lists in scene/flags.h, and the
/// surface varies fastest.
class FlagCombinations {
public:
    static constexpr std::size_t ray_flag_count = 140;                           ///< In tier 1.1.
    static constexpr std::size_t count_per_ray_flags = std::size_t{12} * 4 * 3;  ///< In tier 1.1.
    static constexpr std::size_t tier_1_1_count = ray_flag_count * count_per_ray_flags;
    static constexpr std::size_t total_count = std::size_t{280} * 48 * 4 * 11;

    /// Counts the combinations that the generated cases of a target can have.
    static std::size_t count_possible(const Capabilities& capabilities);

    static std::size_t get_index(const FlagCombination& combination);
    /// Returns how much `flags` add to the index of a combination that has no ray flags and no micromap.
    static std::size_t get_ray_offset(RayFlags flags) { return get_index({.ray = flags}); }

    /// Does nothing unless `condition` holds. That is faster than an unpredictable branch around the call.
    void add(std::size_t index, bool condition = true) {
        words_[index / word_bits] |= std::uint64_t{condition} << index % word_bits;
        used_words_[index / word_bits / word_bits] |= std::uint64_t{condition} << index / word_bits % word_bits;
    }
    bool has(std::size_t index) const { return (words_[index / word_bits] >> index % word_bits & 1) != 0; }
    std::size_t count() const;

    /// Calls `visit(index)` for each member, in ascending order.
    void for_each_index(const auto& visit) const {
        for_each_used_word([&](std::size_t word) { for_each_bit_of_word(words_[word], word, visit); });
    }

    FlagCombinations& operator|=(const FlagCombinations& other);

private:
    static constexpr std::size_t word_bits = 64;
    static constexpr std::size_t word_count = total_count / word_bits;
    static_assert(total_count % word_bits == 0);

    static void for_each_bit_of_word(std::uint64_t bits, std::size_t word, const auto& visit) {
        for_each_bit(bits, [&](std::uint32_t bit) { visit(word * word_bits + bit); });
    }
    void for_each_used_word(const auto& visit) const {
        for (std::size_t i = 0; i < used_words_.size(); ++i) for_each_bit_of_word(used_words_[i], i, visit);
    }

    std::array<std::uint64_t, word_count> words_{};
    std::array<std::uint64_t, word_count / word_bits + 1> used_words_{};  ///< A bit for each nonzero word.
};

}  // namespace rayfuzz
