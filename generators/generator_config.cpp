#include "generators/generator_config.h"

#include "generators/feature_requirements.h"
#include "generators/pipeline_config.h"

namespace rayfuzz {
namespace {

using enum Feature;

// The generator produces the first feature of each pair only together with the second, an ordinary feature.
constexpr auto ordinary_prerequisites = std::to_array<std::pair<Feature, Feature>>({
    {shared_edges, triangles},
    {shared_edges, several_primitives},
    {dozens_of_primitives, several_primitives},
    {cross_geometry_edges, several_geometries},
    {mixed_format_edges, several_geometries},
    {dozens_of_instances, several_instances},
    {null_instance, several_instances},
    {zero_mask_instance, several_instances},
});

Features get_dxr_1_2_features() {
    return get_micromap_features() | Features{position_fetch};
}

/// Removes one feature of `avoided_features` from `features` if all of them are enabled. An ordinary feature is removed
/// only if `avoided_features` has no other, and never the last primitive kind or a member of `fixed`.
void avoid_feature_set(Choices& choices, Features avoided_features, Features fixed, Features& features) {
    const Features specific_features = avoided_features - ordinary_features();
    Features candidates = (specific_features.empty() ? avoided_features : specific_features) - fixed;
    if (!features.includes(avoided_features)) return;
    if (!features.includes({triangles, boxes})) candidates = candidates - Features{triangles, boxes};
    if (!candidates.empty()) features.remove(choices.choose_from(candidates.values()));
}

Features choose_features(Choices& choices, Features generated_features) {
    // A sparse configuration isolates a feature; a dense one combines the features that a complex bug needs.
    const std::uint32_t density_in_eighths = choices.choose_from({2U, 4U, 4U, 6U});
    const auto choose_presence = [&] { return choices.choose_below(8) >= 8 - density_in_eighths; };
    Features features = ordinary_features();
    for (const Feature feature : Features::between(triangles, mixed_scales).values()) {
        if (choose_presence()) features.add(feature);
    }
    // The later features have common prerequisites, which would be in almost every configuration if they were added
    // too.
    const Features enabling_features = features & generated_features & get_protocol_1_features();
    for (const auto& [feature, prerequisite] : get_prerequisites()) {
        if (enabling_features.has(feature) && prerequisite != deep_program) features.add(prerequisite);
    }
    // No choice is made for a DXR 1.2 feature that the target lacks, so that its cases do not depend on those features.
    for (const Feature feature : (get_dxr_1_2_features() & generated_features).values()) {
        const bool is_basic = feature == micromap_subdivision || feature == micromap_unknown_state;
        if (choose_presence() || (is_basic && choices.choose_one_in(2))) features.add(feature);
    }
    return features & generated_features;
}

}  // namespace

GeneratorConfig choose_generator_config(Choices& choices, const Capabilities& capabilities, SceneSize size,
                                        const ConfigConstraints& constraints) {
    GeneratorConfig config{
        .features = choose_features(choices, capabilities.get_generated_features()) | constraints.required,
        .required = constraints.required,
        .vertex_formats = capabilities.vertex_formats.values(),
        .max_subdivision_level = capabilities.max_subdivision_level,
        .size = size};
    Features fixed = constraints.required;
    if (constraints.program) {
        config.features = (config.features - get_program_features()) | get_program_features(*constraints.program);
        fixed |= get_program_features();
    }
    for (const Features& avoided : constraints.avoided) avoid_feature_set(choices, avoided, fixed, config.features);
    for (const auto& [feature, prerequisite] : ordinary_prerequisites) {
        if (!config.has(prerequisite)) config.features.remove(feature);
    }
    for (const auto& [feature, prerequisite] : get_prerequisites()) {
        if (!config.has(prerequisite)) config.features.remove(feature);
    }
    config.features = config.features - (get_dxr_1_2_features() - remove_unreachable_features(config.features));
    // Only 32-bit vertices can be scaled.
    if (config.required.has(extreme_scale))
        std::erase_if(config.vertex_formats,
                      [](VertexFormat format) { return get_vertex_encoding(format).bits != 32; });

    config.program =
        constraints.program ? *constraints.program : choose_base_program(choices, capabilities, config.features);
    if (config.has(dispatch_grid)) config.dispatch.dimensions = 2 + choices.choose_below(2);
    if (config.has(record_padding)) config.dispatch.record_padding = 1 + choices.choose_below(3);
    config.dispatch.indirect = config.has(indirect_dispatch);
    return config;
}

}  // namespace rayfuzz
