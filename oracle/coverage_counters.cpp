#include "oracle/coverage_counters.h"

namespace rayfuzz {

void CoverageCounters::add_features(Features scene_features, std::uint64_t ray_count) {
    features |= scene_features;
    for (const Feature feature : scene_features.values())
        rays_by_feature[static_cast<std::size_t>(feature)] += ray_count;
}

CoverageCounters& CoverageCounters::operator+=(const CoverageCounters& other) {
    scenes += other.scenes;
    rays_checked += other.rays_checked;
    rays_undecided += other.rays_undecided;
    rays_partly_decided += other.rays_partly_decided;
    rays_with_several_candidates += other.rays_with_several_candidates;
    combinations |= other.combinations;
    rules |= other.rules;
    features |= other.features;
    for (std::size_t i = 0; i < feature_count; ++i) rays_by_feature[i] += other.rays_by_feature[i];
    for (std::size_t q = 0; q < ambiguity_count; ++q) {
        for (std::size_t kind = 0; kind < 2; ++kind) interpretations[q][kind] += other.interpretations[q][kind];
    }
    return *this;
}

Rules get_applicable_rules(const Capabilities& capabilities) {
    using enum Rule;
    const Features features = capabilities.get_generated_features();
    Rules excluded = capabilities.recording.api == Api::pipeline
                         ? Rules{query_opacity, query_commit, query_control}
                         : Rules{flags_pipeline,    opacity_commit, shader_null,  table_miss, value_payload,
                                 report_attributes, report_result,  trace_report, trace_stop};
    if (capabilities.recording.profile != Profile::dxr) excluded.add(trace_repeat);
    if (!features.has(Feature::micromaps)) excluded |= Rules::between(omm_state, omm_disable);
    if (!features.has(Feature::position_fetch)) excluded.add(value_position);
    if ((features & get_transformation_features()).empty()) excluded.add(value_program);
    return get_checked_rules() - excluded;
}

}  // namespace rayfuzz
