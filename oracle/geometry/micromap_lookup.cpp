#include "oracle/geometry/micromap_lookup.h"

#include "base/vector.h"
#include "oracle/geometry/simd.h"

namespace rayfuzz {
namespace {

/// Descends the subdivision into each child that overlaps the error region of a hit.
class MicromapSearch {
public:
    MicromapSearch(const Micromap& micromap, BitOrder bit_order)
        : micromap_(micromap),
          index_flip_mask_(bit_order == BitOrder::lowest_first ? 0 : 8 / static_cast<unsigned>(micromap.format) - 1) {}

    OpacityStates find_states(DVec3 weights, double error) {
        visit(0, 0, weights, error);
        if (visit_count_ <= max_visit_count && !states_.empty()) return states_;
        return micromap_.format == MicromapFormat::two_state
                   ? OpacityStates{OpacityState::transparent, OpacityState::opaque}
                   : OpacityStates::all();
    }

private:
    static constexpr int max_visit_count = 512;

    /// `weights` and `error` are relative to the vertices A, B and C of the triangle `index` of `level`.
    void visit(std::uint32_t level, std::uint32_t index, DVec3 weights, double error) {
        for (; level < micromap_.level; ++level) {
            if (++visit_count_ > max_visit_count) return;
            // With AB, BC and CA the midpoints of the edges, the curve visits (A, AB, CA), (CA, BC, AB), (AB, B, BC)
            // and (BC, CA, C).
            const auto [a, b, c] = weights * 2.0;
            const std::array<DVec3, 4> children{{{a - 1, b, c}, {1 - b, 1 - a, 1 - c}, {a, b - 1, c}, {b, a, c - 1}}};
            error *= 2;
            unsigned overlapping = 0;
            for (unsigned child = 0; child < children.size(); ++child)
                overlapping |=
                    unsigned{std::min(children[child].x, std::min(children[child].y, children[child].z)) >= -error}
                    << child;
            if (overlapping == 0) return;
            // The loop continues with the first child, which is usually the only one.
            for_each_bit(overlapping & (overlapping - 1),
                         [&](std::uint32_t child) { visit(level + 1, 4 * index + child, children[child], error); });
            const auto first_child = static_cast<std::uint32_t>(std::countr_zero(overlapping));
            index = 4 * index + first_child;
            weights = children[first_child];
        }
        // The padding bits of a micromap that is smaller than a byte are zero.
        const std::uint32_t element = index ^ index_flip_mask_;
        states_.add(element < micromap_.get_micro_triangle_count() ? micromap_.get_state(element)
                                                                   : OpacityState::transparent);
    }

    const Micromap& micromap_;
    std::uint32_t index_flip_mask_;
    OpacityStates states_;
    int visit_count_ = 0;
};

}  // namespace

OpacityStates find_opacity_states(const MicromapLinkage& linkage, MicromapIndex index,
                                  std::array<float, 2> barycentrics, float error, BitOrder bit_order) {
    if (index.is_special()) return {index.get_special_state()};
    const double u = barycentrics[0];
    const double v = barycentrics[1];
    return MicromapSearch(linkage.get_micromap(index), bit_order).find_states({1 - u - v, u, v}, error);
}

}  // namespace rayfuzz
