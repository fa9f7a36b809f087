// Opacity micromaps for generated geometry.
#include "generators/generator_context.h"
#include "scene/limits.h"

namespace rayfuzz {
namespace {

using enum Feature;

/// A micromap of a higher level takes 16 kB to 4 MB, so a BLAS gets at most one.
constexpr std::uint32_t max_common_level = 7;

OpacityState choose_state(GeneratorContext& context, MicromapFormat format) {
    const bool has_unknown_states = format == MicromapFormat::four_state && context.config.has(micromap_unknown_state);
    return static_cast<OpacityState>(context.choose_below(has_unknown_states ? 4 : 2));
}

Micromap generate_micromap(GeneratorContext& context, std::uint32_t level) {
    Micromap micromap{
        .level = context.config.has(micromap_subdivision) ? std::min(level, context.config.max_subdivision_level) : 0};
    if (context.choose_feature(micromap_2_state_format, 3)) micromap.format = MicromapFormat::two_state;
    // The period is a prime, so that a wrong bit of the micro-triangle index selects another element.
    const std::uint32_t state_count = micromap.level <= guaranteed_micromap_level ? micromap.get_micro_triangle_count()
                                                                                  : context.choose_from({61U, 127U});
    // Implementations compress runs of equal states, and may turn a uniform micromap into a special index.
    const std::uint32_t run_length = context.choose_from({1U, 1U, 1U, 1U, 1U, 4U, 16U, state_count});
    for (std::uint32_t i = 0; i < state_count; ++i)
        micromap.states.push_back(i % run_length == 0 ? choose_state(context, micromap.format)
                                                      : micromap.states.back());
    return micromap;
}

std::uint32_t choose_level(GeneratorContext& context, std::size_t triangle_count) {
    if (triangle_count > 32) return 2;
    if (context.choose_feature(micromap_high_level, 8))
        return context.choose_size(guaranteed_micromap_level + 1, max_common_level);
    return context.choose_from({0U, 1U, 1U, 2U, 2U, 3U});
}

MicromapLinkage choose_linkage_options(GeneratorContext& context) {
    MicromapLinkage linkage;
    if (context.choose_feature(micromap_16_bit_indices, 3)) linkage.index_format = MicromapIndexFormat::uint16;
    if (context.choose_feature(micromap_8_bit_indices, 3)) linkage.index_format = MicromapIndexFormat::uint8;
    if (context.choose_feature(micromap_no_indices, 4)) linkage.index_format = MicromapIndexFormat::none;
    if (context.choose_feature(micromap_base, 2)) {
        // The sum of the base and an index may exceed the range of the index format.
        linkage.base =
            context.choose_one_in(200) ? 0x10000 : 1 + context.choose_below(context.choose_one_in(8) ? 300 : 8);
        static_assert(0x10000 <= limits::micromap_base);
    }
    linkage.shared_array = context.choose_feature(micromap_shared_array, 2);
    linkage.updated = context.choose_feature(micromap_linkage_update, 4);
    return linkage;
}

void generate_linkage(GeneratorContext& context, Geometry& geometry, bool may_be_large) {
    MicromapLinkage& linkage = geometry.linkage.emplace(choose_linkage_options(context));
    const bool has_indices = linkage.index_format != MicromapIndexFormat::none;
    const std::size_t max_entry_count = linkage.index_format == MicromapIndexFormat::uint8 ? 250 : 65'000;
    for (Triangle& triangle : geometry.triangles) {
        const auto entry_count = static_cast<std::uint32_t>(linkage.micromaps.size());
        if (has_indices && context.choose_feature(micromap_special_index, 4))
            triangle.micromap = MicromapIndex::make_special(choose_state(context, MicromapFormat::four_state));
        else if (entry_count == max_entry_count || (entry_count > 0 && context.choose_one_in(4)))
            triangle.micromap = {static_cast<std::int32_t>(context.choose_below(entry_count))};
        else
            triangle.micromap =
                linkage.add_micromap(generate_micromap(context, choose_level(context, geometry.size())));
    }
    if (may_be_large && geometry.size() > 0 && context.choose_feature(micromap_high_level, 24)) {
        const std::uint32_t level = max_common_level + 1 + context.choose_below(max_micromap_level - max_common_level);
        geometry.triangles[0].micromap = linkage.add_micromap(generate_micromap(context, level));
    }
}

}  // namespace

void add_micromaps(GeneratorContext& context, Blas& blas) {
    if (!context.config.has(micromaps) || std::ranges::count(blas.build.steps, BuildStep::serialize) > 0) return;
    for (Geometry& geometry : blas.geometries) {
        if (geometry.kind != PrimitiveKind::triangle || context.choose_one_in(3)) continue;
        generate_linkage(context, geometry, &geometry == &blas.geometries.front());
        if (!geometry.linkage->updated || blas.build.has_update()) continue;
        blas.build.steps.push_back(BuildStep::update);
        blas.build.flags |= BuildFlag::allow_update;
    }
}

Build generate_micromap_build(GeneratorContext& context) {
    Build build;
    if (context.choose_case_feature(micromap_build_flags, 2)) {
        build.flags = context.choose_from({BuildFlag::prefer_fast_trace, BuildFlag::prefer_fast_build});
        build.flags.set(BuildFlag::allow_compaction, context.choose_one_in(3));
    }
    for (const auto& [step, feature] : {std::pair{BuildStep::compact, micromap_compact},
                                        {BuildStep::clone, micromap_clone},
                                        {BuildStep::serialize, micromap_serialize}}) {
        if (!context.choose_case_feature(feature, 4)) continue;
        const std::uint32_t index = context.choose_below(static_cast<std::uint32_t>(build.steps.size()) + 1);
        build.steps.insert(build.steps.begin() + index, step);
        if (step == BuildStep::compact) build.flags |= BuildFlag::allow_compaction;
    }
    return build;
}

}  // namespace rayfuzz
