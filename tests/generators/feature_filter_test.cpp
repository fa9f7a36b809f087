// --require and --exclude hold for every generated case.
#include "generators/feature_requirements.h"
#include "generators/generate.h"
#include "generators/pipeline_config.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

Capabilities make_full_capabilities(Api api = Api::pipeline) {
    Capabilities capabilities = Capabilities::of({.api = api});
    capabilities.supported = Features::all();
    return capabilities;
}

/// Each case has another configuration. Every second one has a program seed.
testing::AssertionResult generates_accepted_cases(const FeatureFilter& filter, const Capabilities& capabilities,
                                                  std::uint64_t case_count) {
    CaseStream stream(1, capabilities, {}, SceneSize::full, filter);
    for (std::uint64_t i = 0; i < case_count; ++i) {
        const Case scene =
            stream.at(i * 7 * CaseStream::scenes_per_config, i % 2 == 0 ? std::optional(i) : std::nullopt);
        if (const std::optional<ValidationError> error = find_validation_error(scene))
            return testing::AssertionFailure() << error->message();
        const Features features = get_features(scene);
        if (!(features & filter.excluded).empty()) return testing::AssertionFailure() << "an excluded feature";
        for (const Features alternatives : filter.required) {
            if ((features & alternatives).empty())
                return testing::AssertionFailure() << "no " << format_alternatives(alternatives);
        }
    }
    return testing::AssertionSuccess();
}

std::string get_filter_error(const std::vector<std::string>& required, const std::vector<std::string>& excluded,
                             const Capabilities& capabilities = make_full_capabilities()) {
    return get_input_error([&] { check_feature_filter(parse_feature_filter(required, excluded), capabilities); });
}

TEST(FeatureFilter, EachFeatureCanBeRequired) {
    for (const Api api : {Api::pipeline, Api::query}) {
        const Capabilities capabilities = make_full_capabilities(api);
        for (const Feature feature : remove_unreachable_features(capabilities.get_generated_features()).values())
            EXPECT_TRUE(generates_accepted_cases({.required = {{feature}}}, capabilities, 2)) << get_name(feature);
    }
}

TEST(FeatureFilter, EachFeatureCanBeExcluded) {
    for (const Feature feature : Features::all().values())
        EXPECT_TRUE(generates_accepted_cases({.excluded = {feature}}, make_full_capabilities(), 4))
            << get_name(feature);
}

TEST(FeatureFilter, EachGroupCanBeRequiredOrExcluded) {
    for (const auto& [name, members] : get_feature_groups()) {
        EXPECT_TRUE(generates_accepted_cases({.required = {members}}, make_full_capabilities(), 12)) << name;
        EXPECT_TRUE(generates_accepted_cases({.excluded = members}, make_full_capabilities(), 12)) << name;
    }
}

TEST(FeatureFilter, ARandomFilterIsEitherRefusedOrSatisfied) {
    const Capabilities capabilities = make_full_capabilities();
    const std::vector<Feature> features =
        (capabilities.get_generated_features() - get_transformation_features()).values();
    Choices choices(1);
    int satisfied_count = 0;
    for (int attempt = 0; attempt < 150; ++attempt) {
        FeatureFilter filter;
        std::string description = "required:";
        for (std::uint32_t i = 0; i < 2U + attempt % 12; ++i) {
            filter.required.push_back({choices.choose_from(features)});
            description += " " + format_alternatives(filter.required.back());
        }
        for (int i = 0; i < attempt % 4; ++i) filter.excluded.add(choices.choose_from(features));
        const std::string error = get_input_error([&] { check_feature_filter(filter, capabilities); });
        EXPECT_FALSE(contains(error, "attempts")) << description;
        if (!error.empty()) continue;
        ++satisfied_count;
        EXPECT_EQ(get_input_error([&] { EXPECT_TRUE(generates_accepted_cases(filter, capabilities, 1)); }), "")
            << description << "; excluded: " << format_alternatives(filter.excluded);
    }
    EXPECT_GT(satisfied_count, 100);
}

TEST(FeatureFilter, TheMicromapGroupAlwaysGivesAMicromap) {
    CaseStream stream(1, make_full_capabilities(), {}, SceneSize::small, {.required = {get_micromap_features()}});
    for (std::uint64_t index = 0; index < 500; ++index)
        ASSERT_TRUE(get_features(stream.at(index)).has(Feature::micromaps)) << index;
}

TEST(FeatureFilter, ErrorsNameTheCause) {
    EXPECT_EQ(get_filter_error({"update"}, {"builds"}), "cannot require update: update is excluded");
    EXPECT_EQ(get_filter_error({"update_copy"}, {"update"}),
              "cannot require update_copy: update_copy needs update, which is excluded");
    EXPECT_EQ(get_filter_error({"position_fetch"}, {}, Capabilities::of({})),
              "cannot require position_fetch: position_fetch is not supported by the target");
    EXPECT_EQ(get_filter_error({"null_miss"}, {}, make_full_capabilities(Api::query)),
              "cannot require null_miss: null_miss is not generated for the target");
    EXPECT_TRUE(contains(get_filter_error({"programs"}, {}, Capabilities::of({})), "programs: no member"));
    EXPECT_EQ(get_filter_error({"pipeline_skip_triangles", "cull_back"}, {}),
              "no case has both pipeline_skip_triangles and cull_back");
    EXPECT_EQ(get_filter_error({"empty_tlas", "null_instance"}, {}),
              "no case has both empty_tlas and several_instances (for null_instance)");
    EXPECT_TRUE(contains(get_filter_error({}, {"triangles", "boxes"}), "needs triangles or boxes"));
    EXPECT_TRUE(contains(get_filter_error({"triangles", "boxes"}, {"several_instances"}), "their own BLAS"));
    EXPECT_TRUE(contains(get_filter_error({"cull_back", "cull_front"}, {"several_rays"}), "gave no case"));
    EXPECT_TRUE(contains(get_filter_error({"warp_drive"}, {}), "the groups are: ray_flags, "));
    EXPECT_TRUE(contains(get_filter_error({"micromap"}, {}), R"(did you mean "micromaps"?)"));
}

TEST(ProgramSeed, DeterminesTheWholeProgram) {
    const FeatureFilter filter{.required = {{Feature::nested_trace}, parse_feature_group("ray_flags").members}};
    CaseStream stream(1, make_full_capabilities(), {}, SceneSize::small, filter);
    CaseStream other_stream(2, make_full_capabilities(), {}, SceneSize::small, filter);
    for (std::uint64_t program_seed = 0; program_seed < 40; ++program_seed) {
        const Program program = stream.at(0, program_seed).program;
        EXPECT_FALSE(program.transformations.empty());
        EXPECT_EQ(other_stream.at(1000 + 16 * program_seed, program_seed).program, program);
        EXPECT_NE(stream.at(0, program_seed + 1).program, program);
    }
}

TEST(ProgramSeed, WithoutOneACaseHasNoTransformation) {
    CaseStream stream(1, make_full_capabilities(), {}, SceneSize::small);
    for (std::uint64_t index = 0; index < 2000; index += 16)
        EXPECT_TRUE(stream.at(index).program.transformations.empty());
}

TEST(ProgramSeed, AvoidedFeatureSetsAreNeverGenerated) {
    const Feature loop = get_feature(TransformationType::call_in_loop);
    const std::vector<Features> avoided = {{loop, get_feature(TransformationType::live_array)},
                                           {get_feature(TransformationType::live_values), Feature::masks}};
    CaseStream stream(1, make_full_capabilities(), avoided, SceneSize::small);
    Features seen;
    for (std::uint64_t seed = 0; seed < 1000; ++seed) {
        const Features features = get_features(stream.at(16 * seed, seed));
        ASSERT_FALSE(features.includes(avoided[0]) || features.includes(avoided[1])) << seed;
        seen |= features;
    }
    EXPECT_TRUE(seen.includes(avoided[0] | avoided[1]));
}

}  // namespace
}  // namespace rayfuzz::test
