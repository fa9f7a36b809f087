// Opacity micromaps as a case stores them. The mapping from barycentrics to a micro-triangle is not here, because the
// oracle and each CPU target implement it independently.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "base/name_table.h"

namespace rayfuzz {

/// The values are those of both APIs.
enum class OpacityState : std::uint8_t { transparent, opaque, unknown_transparent, unknown_opaque };
NameTable<OpacityState> get_name_table(OpacityState);

constexpr bool is_unknown(OpacityState state) {
    return state >= OpacityState::unknown_transparent;
}

/// Exchanges transparent and opaque, for both the known and the unknown states.
constexpr OpacityState invert_opacity(OpacityState state) {
    return static_cast<OpacityState>(static_cast<unsigned>(state) ^ 1);
}

/// The values are those of both APIs, and equal the number of bits per micro-triangle.
enum class MicromapFormat : std::uint8_t { two_state = 1, four_state = 2 };

inline constexpr std::uint32_t max_micromap_level = 12;
/// The highest subdivision level that every Vulkan device with micromaps supports.
inline constexpr std::uint32_t guaranteed_micromap_level = 3;

struct Micromap {
    std::uint32_t level = 0;
    MicromapFormat format = MicromapFormat::four_state;
    /// In curve order. A list with fewer than 4^`level` elements repeats, so that a high level takes little memory.
    std::vector<OpacityState> states;

    std::uint32_t get_micro_triangle_count() const { return 1U << 2 * level; }
    OpacityState get_state(std::uint32_t micro_triangle) const { return states[micro_triangle % states.size()]; }
    /// Returns the size in bytes of the encoded states.
    std::uint32_t get_data_size() const { return (get_micro_triangle_count() * static_cast<unsigned>(format) + 7) / 8; }

    friend auto operator<=>(const Micromap&, const Micromap&) = default;
};

/// Selects the opacity of one triangle: an element of `MicromapLinkage::micromaps`, or a special index.
struct MicromapIndex {
    std::int32_t value = -2;  ///< The special indices are -1 to -4, as in both APIs. The default is fully opaque.

    static constexpr MicromapIndex make_special(OpacityState state) { return {-1 - static_cast<std::int32_t>(state)}; }
    constexpr bool is_special() const { return value < 0; }
    constexpr OpacityState get_special_state() const { return static_cast<OpacityState>(-1 - value); }

    friend bool operator==(MicromapIndex, MicromapIndex) = default;
};

/// The values are the sizes in bytes. With `none`, triangle i uses array entry i, and no special index is possible.
enum class MicromapIndexFormat : std::uint8_t { none = 0, uint8 = 1, uint16 = 2, uint32 = 4 };
NameTable<MicromapIndexFormat> get_name_table(MicromapIndexFormat);

/// The micromaps of one geometry, and how they are passed to the API. scene/micromap_arrays.h lays out the buffers.
struct MicromapLinkage {
    std::vector<Micromap> micromaps;  ///< An element that no triangle selects has no effect, and is not saved.
    MicromapIndexFormat index_format = MicromapIndexFormat::uint32;
    std::uint32_t base = 0;     ///< The number of unused array entries before the entries of this geometry.
    bool shared_array = false;  ///< All such geometries of a case, in any BLAS, link to one array.
    bool updated = false;       ///< Until the last update of the BLAS, the geometry links to the inverted states.

    /// `index` must not be special.
    const Micromap& get_micromap(MicromapIndex index) const { return micromaps[static_cast<std::size_t>(index.value)]; }

    MicromapIndex add_micromap(Micromap micromap) {
        micromaps.push_back(std::move(micromap));
        return {static_cast<std::int32_t>(micromaps.size() - 1)};
    }
};

}  // namespace rayfuzz
