#include "generators/pipeline_config.h"

#include <bit>

#include "generators/feature_requirements.h"
#include "generators/program.h"

namespace rayfuzz {
namespace {

using enum Feature;

// Each of these needs a separately compiled program, so a base program has at most one of them.
constexpr std::array exclusive_program_features{pipeline_skip_triangles, pipeline_skip_procedural, constant_flags,
                                                library, shared_intersection};

/// Sets every member except `constant_flags` and `transformations`.
Program make_program(Features features) {
    Program program{.deep = features.has(deep_program),
                    .library = features.has(library),
                    .shared_intersection = features.has(shared_intersection)};
    program.pipeline_flags.set(PipelineFlag::skip_triangles, features.has(pipeline_skip_triangles));
    program.pipeline_flags.set(PipelineFlag::skip_procedural_primitives, features.has(pipeline_skip_procedural));
    return program;
}

/// Returns flags that are legal beside `pipeline_flags` and beside each ray flag in `required`, if there are any.
RayFlags choose_constant_flags(Choices& choices, const Capabilities& capabilities, PipelineFlags pipeline_flags,
                               Features required) {
    const RayFlags refused = capabilities.get_refused_ray_flags();
    const std::vector<RayFlag> required_flags = get_ray_flags(required);
    const auto is_usable = [&](RayFlags flags) {
        const RayFlags added = flags | as_ray_flags(pipeline_flags);
        return !flags.empty() && !flags.has(refused) && find_flag_conflict(added).empty() &&
               std::ranges::all_of(required_flags,
                                   [&](RayFlag flag) { return find_flag_conflict(added | flag).empty(); });
    };
    std::vector<RayFlags> usable;
    std::ranges::copy_if(
        capabilities.any_constant_flags ? get_legal_ray_flags(RaytracingTier::tier_1_2) : common_constant_flags,
        std::back_inserter(usable), is_usable);
    if (usable.empty()) return {};
    // Most legal combinations cull nearly everything, so the one with fewer flags of two is taken.
    const std::array<RayFlags, 2> pair{choices.choose_from(usable), choices.choose_from(usable)};
    return std::ranges::min(pair, {}, [](RayFlags flags) { return std::popcount(flags.bits()); });
}

TransformationTypes get_transformation_types(Features features) {
    TransformationTypes types;
    for (const Feature feature : features.values()) {
        if (const std::optional<TransformationType> type = get_transformation_type(feature)) types.add(*type);
    }
    return types;
}

}  // namespace

Features get_program_features() {
    Features features = get_transformation_features() | Features{deep_program};
    for (const Feature feature : exclusive_program_features) features.add(feature);
    return features;
}

Features get_program_features(const Program& program) {
    return get_features(Case{.program = program}) & get_program_features();
}

Program choose_base_program(Choices& choices, const Capabilities& capabilities, Features& features) {
    const Feature program_feature = choices.choose_from(exclusive_program_features);
    const bool is_enabled = choices.choose_one_in(2) && !features.has(deep_program) && features.has(program_feature);
    for (const Feature feature : exclusive_program_features) features.remove(feature);
    if (is_enabled) features.add(program_feature);
    Program program = make_program(features);
    if (features.has(constant_flags)) {
        const RayFlags flags = choices.choose_from(common_constant_flags);
        if (!flags.has(capabilities.get_refused_ray_flags())) program.constant_flags = flags;
    }
    return program;
}

Program choose_program(Choices& choices, const Capabilities& capabilities, const FeatureFilter& filter,
                       std::span<const Features> avoided) {
    const Features program_features = get_program_features();
    Features available = capabilities.get_generated_features();
    // The groups of scene features get a member too, so that the program is compatible with at least one.
    Features required = get_mandatory_features(filter, available);
    for (const Features alternatives : filter.required)
        required = choose_alternative(choices, alternatives, available, required);
    for (const Features avoided_features : avoided) {
        const Features candidates = (avoided_features - required) & program_features;
        if (!candidates.empty() &&
            (available & (program_features | required | ordinary_features())).includes(avoided_features))
            available.remove(choices.choose_from(candidates.values()));
    }

    Features features = required;
    if (choices.choose_one_in(3) && available.has(deep_program)) features.add(deep_program);
    for (const Feature feature : exclusive_program_features) {
        if (choices.choose_one_in(8) && available.has(feature) && are_compatible(features | Features{feature}))
            features.add(feature);
    }
    Program program = make_program(features);
    if (features.has(constant_flags))
        program.constant_flags = choose_constant_flags(choices, capabilities, program.pipeline_flags, required);
    program.transformations =
        choose_transformations(choices, get_transformation_types(available), get_transformation_types(required));
    return program;
}

}  // namespace rayfuzz
