#include "generators/micromap_steps.h"

#include <bit>

#include "base/names.h"

namespace rayfuzz {
namespace {

using GeometryEdit = std::function<void(Geometry&)>;

/// Gives each micro-triangle of the next lower level the state of its child at `child_index`. For one of the four
/// values, the state that a ray hits is unchanged.
void lower_level(Micromap& micromap, std::uint32_t child_index) {
    const Micromap original = micromap;
    --micromap.level;
    micromap.states.resize(std::min<std::size_t>(micromap.states.size(), micromap.get_micro_triangle_count()));
    for (std::uint32_t i = 0; i < micromap.states.size(); ++i)
        micromap.states[i] = original.get_state(4 * i + child_index);
}

void add_micromap_edits(std::vector<GeometryEdit>& edits, const Micromap& micromap, std::size_t index) {
    const auto add_edit = [&](auto edit) {
        edits.emplace_back([=](Geometry& geometry) { edit(geometry.linkage->micromaps[index]); });
    };
    if (micromap.level == 0) return;
    for (const OpacityState state : get_all_values<OpacityState>()) {
        if (std::ranges::count(micromap.states, state) > 0)
            add_edit([=](Micromap& edited) { edited = {.format = edited.format, .states = {state}}; });
    }
    for (std::uint32_t child_index = 0; child_index < 4; ++child_index)
        add_edit([=](Micromap& edited) { lower_level(edited, child_index); });
    // A lookup of the wrong micro-triangle often shows at level 1 too, with states that no lower_level gives.
    for (std::size_t transparent_index = 0; transparent_index < 4 && micromap.level > 1; ++transparent_index) {
        add_edit([=](Micromap& edited) {
            edited = {.level = 1, .format = edited.format, .states = std::vector(4, OpacityState::opaque)};
            edited.states[transparent_index] = OpacityState::transparent;
        });
    }

    constexpr std::ptrdiff_t max_chunk_count = 16;
    const std::ptrdiff_t size = std::ssize(micromap.states);
    for (std::ptrdiff_t length = size / 2; length > 0 && size / length <= max_chunk_count; length /= 2) {
        for (std::ptrdiff_t first = 0; first < size; first += length) {
            add_edit([=](Micromap& edited) {
                std::fill_n(edited.states.begin() + first, std::min(length, size - first), OpacityState::opaque);
            });
        }
    }
}

std::vector<GeometryEdit> get_linkage_edits(const Geometry& geometry) {
    constexpr std::size_t max_micromap_count = 8;
    std::vector<GeometryEdit> edits;
    for (const bool is_opaque : {false, true}) {
        edits.emplace_back([=](Geometry& edited) {
            edited.linkage.reset();
            edited.flags.set(GeometryFlag::opaque, is_opaque);
        });
    }
    if (geometry.linkage->base > 1) {
        edits.emplace_back([](Geometry& edited) { edited.linkage->base = 1; });
        edits.emplace_back([](Geometry& edited) { edited.linkage->base = std::bit_floor(edited.linkage->base - 1); });
    }
    const std::vector<Micromap>& micromaps = geometry.linkage->micromaps;
    for (std::size_t i = 0; i < micromaps.size() && micromaps.size() <= max_micromap_count; ++i)
        add_micromap_edits(edits, micromaps[i], i);
    return edits;
}

}  // namespace

std::vector<ReductionStep> get_micromap_steps(const Case& scene) {
    constexpr std::size_t max_linkage_count = 8;
    std::vector<ReductionStep> steps;
    std::size_t linkage_count = 0;
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        for (std::size_t g = 0; g < scene.blas[b].geometries.size(); ++g) {
            const Geometry& geometry = scene.blas[b].geometries[g];
            if (!geometry.linkage) continue;
            if (++linkage_count > max_linkage_count) return steps;
            for (const GeometryEdit& edit : get_linkage_edits(geometry))
                steps.emplace_back([=](Case& edited) { edit(edited.blas[b].geometries[g]); });
        }
    }
    return steps;
}

}  // namespace rayfuzz
