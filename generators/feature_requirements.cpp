#include "generators/feature_requirements.h"

#include <fmt/format.h>

#include "base/names.h"
#include "generators/generate.h"

namespace rayfuzz {
namespace {

using enum Feature;
using FeaturePair = std::pair<Feature, Feature>;

/// Returns `get_prerequisites`, and the pairs whose first feature the generator produces only with the second.
const std::vector<FeaturePair>& get_generator_prerequisites() {
    static const auto prerequisites = [] {
        std::vector pairs(get_prerequisites().begin(), get_prerequisites().end());
        const auto add = [&](Feature prerequisite, std::initializer_list<Feature> dependents) {
            for (const Feature feature : dependents) pairs.emplace_back(feature, prerequisite);
        };
        add(triangles, {shared_edges, late_nan, geometry_transform, vertex_format, indices, position_fetch, micromaps});
        add(boxes, {reports_along, several_reports, report_hit_kind, inverted_box});
        add(several_primitives, {shared_edges, dozens_of_primitives, several_geometries, mixed_scales});
        add(several_geometries, {cross_geometry_edges, mixed_format_edges});
        add(several_instances, {dozens_of_instances, null_instance, zero_mask_instance});
        add(several_rays, {identical_rays, nested_trace});
        add(instance_transform, {dozens_of_instances});
        add(micromaps, {force_omm_2_state, instance_force_omm_2_state, instance_disable_omms});
        return pairs;
    }();
    return prerequisites;
}

std::optional<FeaturePair> find_contradiction(Features features) {
    static const std::array<std::pair<Feature, Features>, 3> exclusions = {{
        {pipeline_skip_triangles, {pipeline_skip_procedural, skip_procedural, cull_back, cull_front}},
        {pipeline_skip_procedural, {skip_triangles}},
        {empty_tlas, Features::between(instance_cull_disable, instance_force_non_opaque) |
                         Features{several_instances, instance_transform, record_gap, mixed_scales,
                                  instance_force_omm_2_state, instance_disable_omms}},
    }};
    for (const auto& [feature, others] : exclusions) {
        if (features.has(feature) && !(features & others).empty())
            return FeaturePair(feature, (features & others).values()[0]);
    }
    return std::nullopt;
}

std::size_t count_transformations(Features features) {
    return (features & get_transformation_features()).size();
}

/// Returns why `feature` cannot be generated, or nothing if it can.
std::optional<std::string> find_missing_prerequisite(Feature feature, const FeatureFilter& filter,
                                                     const Capabilities& capabilities) {
    std::vector<Feature> needed_features = (add_prerequisites({feature}) - Features{feature}).values();
    needed_features.insert(needed_features.begin(), feature);
    for (const Feature needed : needed_features) {
        const char* cause = needed == neighbours                                  ? "belongs to a batch, not to a case"
                            : filter.excluded.has(needed)                         ? "is excluded"
                            : capabilities.get_unsupported_features().has(needed) ? "is not supported by the target"
                            : capabilities.ignored_features.has(needed)           ? "is not generated for the target"
                                                                                  : nullptr;
        if (cause == nullptr) continue;
        return needed == feature ? fmt::format("{} {}", get_name(feature), cause)
                                 : fmt::format("{} needs {}, which {}", get_name(feature), get_name(needed), cause);
    }
    return std::nullopt;
}

/// Names the required feature that brings in `feature`, if that is another one.
std::string format_requirement(Feature feature, const FeatureFilter& filter) {
    if (std::ranges::count(filter.required, Features{feature}) > 0) return std::string(get_name(feature));
    for (const Features alternatives : filter.required) {
        if (add_prerequisites(alternatives).has(feature))
            return fmt::format("{} (for {})", get_name(feature), format_alternatives(alternatives));
    }
    return std::string(get_name(feature));
}

void check_compatibility(Features features, const FeatureFilter& filter) {
    if (const std::optional<FeaturePair> pair = find_contradiction(features)) {
        throw InputError(fmt::format("no case has both {} and {}", format_requirement(pair->first, filter),
                                     format_requirement(pair->second, filter)));
    }
    if (count_transformations(features) > max_transformation_count)
        throw InputError(fmt::format("a program has at most {} transformations", max_transformation_count));
}

}  // namespace

Features add_prerequisites(Features features) {
    for (Features previous; previous != features;) {
        previous = features;
        for (const auto& [feature, prerequisite] : get_generator_prerequisites()) {
            if (features.has(feature)) features.add(prerequisite);
        }
    }
    return features;
}

Features remove_unreachable_features(Features features) {
    for (Features previous; previous != features;) {
        previous = features;
        for (const auto& [feature, prerequisite] : get_generator_prerequisites()) {
            if (!features.has(prerequisite)) features.remove(feature);
        }
    }
    return features;
}

std::vector<RayFlag> get_ray_flags(Features features) {
    // These features are in the order of the flags' bits.
    std::vector<RayFlag> flags;
    for (const Feature feature : (features & Features::between(force_opaque, skip_procedural)).values())
        flags.push_back(
            static_cast<RayFlag>(1U << (static_cast<unsigned>(feature) - static_cast<unsigned>(force_opaque))));
    return flags;
}

bool are_compatible(Features features) {
    return !find_contradiction(features) && count_transformations(features) <= max_transformation_count;
}

Features get_mandatory_features(const FeatureFilter& filter, Features available) {
    available = remove_unreachable_features(available);
    Features mandatory;
    for (const Features alternatives : filter.required) {
        if ((alternatives & available).size() == 1) mandatory |= alternatives & available;
    }
    return add_prerequisites(mandatory);
}

Features choose_alternative(Choices& choices, Features alternatives, Features available, Features required,
                            Features present) {
    if (!(alternatives & (required | present)).empty()) return required;
    std::vector<Features> candidates;
    for (const Feature feature : (alternatives & remove_unreachable_features(available)).values()) {
        const Features extended = required | add_prerequisites({feature});
        if (are_compatible(extended | present)) candidates.push_back(extended);
    }
    return candidates.empty() ? required : choices.choose_from(candidates);
}

void check_feature_filter(const FeatureFilter& filter, const Capabilities& capabilities) {
    const Features available = capabilities.get_generated_features() - filter.excluded;
    if (!filter.empty() && (available & Features{triangles, boxes}).empty())
        throw InputError("a case needs triangles or boxes, and both are excluded or not supported by the target");
    for (const Features alternatives : filter.required) {
        const std::vector<Feature> members = alternatives.values();
        const auto find_cause = [&](Feature member) { return find_missing_prerequisite(member, filter, capabilities); };
        if (std::ranges::any_of(members, [&](Feature member) { return !find_cause(member); })) continue;
        throw InputError(fmt::format("cannot require {}: {}{}", format_alternatives(alternatives),
                                     members.size() > 1 ? "no member can be generated; for example, " : "",
                                     members.empty() ? "it is empty" : find_cause(members[0]).value_or("")));
    }
    const Features mandatory = get_mandatory_features(filter, available);
    check_compatibility(mandatory, filter);
    if ((mandatory & Features{triangles, boxes, empty_blas}).size() > 1 &&
        !available.includes({several_instances, several_primitives})) {
        throw InputError(
            "triangles, boxes and empty_blas each need their own BLAS, so two of them need several_instances and "
            "several_primitives");
    }
    Choices choices(0);
    for (const Features alternatives : filter.required) {
        if (!(choose_alternative(choices, alternatives, available, mandatory) & alternatives).empty()) continue;
        const Feature member = (alternatives & remove_unreachable_features(available)).values()[0];
        check_compatibility(mandatory | add_prerequisites({member}), filter);
    }
    // A contradiction that the tables lack, such as two exclusive flags in a single ray, shows when a case is
    // generated.
    if (!filter.empty()) CaseStream(0, capabilities, {}, SceneSize::full, filter).at(0);
}

}  // namespace rayfuzz
