#include "scene/feature_groups.h"

#include <fmt/ranges.h>

#include "base/names.h"

namespace rayfuzz {
namespace {

std::vector<FeatureGroup> make_feature_groups() {
    using enum Feature;
    const Features micromap_copies{micromap_compact, micromap_clone, micromap_serialize};
    std::vector<FeatureGroup> groups = {
        {"ray_flags", Features::between(force_opaque, coherence_hint) | Features{force_omm_2_state}},
        {"instance_flags", Features::between(instance_cull_disable, instance_force_non_opaque) |
                               Features{instance_force_omm_2_state, instance_disable_omms}},
        {"geometry_flags", {opaque_geometry, no_duplicate}},
        {"pipeline_flags", {pipeline_skip_triangles, pipeline_skip_procedural}},
        {"missing_shaders", Features::between(no_any_hit, null_miss)},
        {"degenerate_input",
         Features::between(null_instance, null_tlas) | Features{nan_geometry_transform, singular_geometry_transform}},
        {"meshes", {shared_edges, non_manifold_edges, cross_geometry_edges, mixed_format_edges}},
        {"transforms", Features::between(instance_transform, mirrored_geometry) |
                           Features{nan_geometry_transform, singular_geometry_transform}},
        {"extents", {tmin, tmax}},
        {"tables", Features::between(table_offsets, record_padding) | Features{large_contribution}},
        {"reads", Features::between(reads_ray_flags, reads_matrices) | Features{position_fetch}},
        {"builds", Features::between(build_flags, dirty_memory) | micromap_copies |
                       Features{micromap_linkage_update, micromap_build_flags}},
        {"updates", {update, update_copy, micromap_linkage_update}},
        {"copies", Features{compact, clone, serialize} | micromap_copies},
        {"layouts", Features::between(vertex_format, junk_padding)},
        {"micromaps", get_micromap_features()},
        {"programs", get_transformation_features()},
    };
    for (const auto& [group, name] : get_name_table(TransformationGroup{})) {
        Features& members = groups.emplace_back(FeatureGroup{name}).members;
        for (const TransformationType type : get_all_values<TransformationType>()) {
            if (get_group(type) == group) members.add(get_feature(type));
        }
    }
    return groups;
}

}  // namespace

std::span<const FeatureGroup> get_feature_groups() {
    static const std::vector<FeatureGroup> groups = make_feature_groups();
    return groups;
}

FeatureGroup parse_feature_group(std::string_view name) {
    const std::string lower_case_name = to_lower(name);
    std::vector<std::string_view> names;
    for (const FeatureGroup& group : get_feature_groups()) {
        if (group.name == lower_case_name) return group;
        names.push_back(group.name);
    }
    if (const std::optional<Feature> feature = find_by_name<Feature>(name)) return {get_name(*feature), {*feature}};
    const std::string overview =
        fmt::format("; `rayfuzz rules` lists the features, and the groups are: {}", fmt::join(names, ", "));
    std::ranges::copy(get_all_names<Feature>(), std::back_inserter(names));
    // Without a close name, the suggestion would list all features.
    const std::string suggestion = format_suggestion(name, names);
    throw InputError(
        fmt::format("unknown feature or group \"{}\"{}", name, suggestion.ends_with('?') ? suggestion : overview));
}

bool FeatureFilter::accepts(Features features) const {
    return (features & excluded).empty() &&
           std::ranges::none_of(required, [&](Features alternatives) { return (features & alternatives).empty(); });
}

bool FeatureFilter::requires_transformation() const {
    return std::ranges::any_of(required, [&](Features alternatives) {
        return get_transformation_features().includes(alternatives - excluded);
    });
}

FeatureFilter parse_feature_filter(std::span<const std::string> required, std::span<const std::string> excluded) {
    FeatureFilter filter;
    for (const std::string& name : required) filter.required.push_back(parse_feature_group(name).members);
    for (const std::string& name : excluded) filter.excluded |= parse_feature_group(name).members;
    return filter;
}

std::string format_alternatives(Features features) {
    for (const FeatureGroup& group : get_feature_groups()) {
        if (group.members == features) return std::string(group.name);
    }
    std::string text;
    for (const Feature feature : features.values())
        text += (text.empty() ? "" : " or ") + std::string(get_name(feature));
    return text;
}

}  // namespace rayfuzz
