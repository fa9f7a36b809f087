#include "targets/embree/micromaps.h"

#include <utility>

namespace rayfuzz::embree {
namespace {

/// A micro-triangle, as the number of whole rows between it and the edge opposite each vertex. With n rows, the three
/// add up to n - 1 if it points the same way as the base triangle, and to n - 2 otherwise.
using RowCounts = std::array<std::uint32_t, 3>;

/// Embree's barycentrics can be slightly outside the triangle, so they are clamped.
RowCounts get_row_counts(float u, float v, std::uint32_t row_count) {
    const double scaled_u = std::fmax(u, 0.0) * row_count;
    const double scaled_v = std::fmax(v, 0.0) * row_count;
    const auto row_1 = static_cast<std::uint32_t>(std::min<double>(scaled_u, row_count - 1));
    const auto row_2 = static_cast<std::uint32_t>(std::min<double>(scaled_v, row_count - 1 - row_1));
    const std::uint32_t remainder = row_count - 1 - row_1 - row_2;
    const bool is_inverted = remainder > 0 && scaled_u - row_1 + (scaled_v - row_2) >= 1;
    return {remainder - (is_inverted ? 1 : 0), row_1, row_2};
}

/// Each bit of the row counts selects a corner child, or the middle child if none of the three has it.
std::uint32_t get_curve_index(RowCounts rows, std::uint32_t row_count) {
    std::uint32_t index = 0;
    for (std::uint32_t bit = row_count / 2; bit > 0; bit /= 2) {
        const bool is_middle = ((rows[0] | rows[1] | rows[2]) & bit) == 0;
        const std::uint32_t child = is_middle ? 1 : (rows[0] & bit) != 0 ? 0 : (rows[1] & bit) != 0 ? 2 : 3;
        index += child * bit * bit;
        for (std::uint32_t& row : rows) row = (is_middle ? ~row : row) & (bit - 1);
        if (child % 2 != 0) std::swap(rows[0], rows[1]);
    }
    return index;
}

}  // namespace

OpacityState sample_micromap(const Geometry& geometry, std::uint32_t primitive, float u, float v) {
    const MicromapIndex index = geometry.triangles[primitive].micromap;
    if (index.is_special()) return index.get_special_state();
    const Micromap& micromap = geometry.linkage->get_micromap(index);
    const std::uint32_t row_count = 1U << micromap.level;
    return micromap.get_state(get_curve_index(get_row_counts(u, v, row_count), row_count));
}

}  // namespace rayfuzz::embree
