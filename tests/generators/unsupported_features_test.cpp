// A target that lacks a feature gets cases that are generated without it.
#include <gtest/gtest.h>

#include "base/names.h"
#include "generators/generate.h"
#include "generators/sweep.h"
#include "scene/validate.h"

namespace rayfuzz::test {
namespace {

Capabilities make_capabilities_without(Features refused) {
    Capabilities capabilities = Capabilities::of({});
    capabilities.supported = Features::all();
    capabilities.refused = refused;
    return capabilities;
}

/// Generates 200 cases, each with another configuration, and returns the percentage that the target cannot run.
int get_skipped_percentage(const Capabilities& capabilities, SceneSize size) {
    constexpr int case_count = 200;
    CaseStream stream(1, capabilities, {}, size);
    int skipped_count = 0;
    for (std::uint64_t i = 0; i < case_count; ++i) {
        const Case scene = stream.at(i * CaseStream::scenes_per_config);
        EXPECT_FALSE(find_validation_error(scene));
        if (capabilities.obstacle(scene)) ++skipped_count;
    }
    return 100 * skipped_count / case_count;
}

/// Without a program seed, no case has a transformation.
Features get_scene_features() {
    return Features::all() - get_transformation_features();
}

constexpr int max_skipped_percentage = 3;

TEST(UnsupportedFeatures, FewCasesAreSkippedWithoutAnyOneFeature) {
    for (const Feature feature : get_scene_features().values()) {
        EXPECT_LE(get_skipped_percentage(make_capabilities_without({feature}), SceneSize::full), max_skipped_percentage)
            << get_name(feature);
    }
}

TEST(UnsupportedFeatures, FewCasesAreSkippedWithAPrimitiveKindAndAnyOneFeature) {
    for (const Feature kind : {Feature::triangles, Feature::boxes}) {
        for (const Feature feature : get_scene_features().values()) {
            const Capabilities capabilities = make_capabilities_without(Features::all() - Features{kind, feature});
            EXPECT_LE(get_skipped_percentage(capabilities, SceneSize::small), max_skipped_percentage)
                << get_name(kind) << ", " << get_name(feature);
        }
    }
}

TEST(UnsupportedFeatures, FewCasesAreSkippedWithoutARandomHalfOfTheFeatures) {
    Choices choices(1);
    for (int attempt = 0; attempt < 50; ++attempt) {
        Features refused;
        for (const Feature feature : Features::all().values()) {
            if (choices.choose_one_in(2)) refused.add(feature);
        }
        refused.remove(attempt % 2 == 0 ? Feature::triangles : Feature::boxes);
        EXPECT_LE(get_skipped_percentage(make_capabilities_without(refused), SceneSize::small), max_skipped_percentage)
            << "attempt " << attempt;
    }
}

TEST(UnsupportedFeatures, TheSweepOmitsAnUnsupportedPrimitiveKind) {
    const Capabilities capabilities = make_capabilities_without({Feature::boxes, Feature::no_duplicate});
    for (std::size_t index = 0; index < get_sweep_size(); ++index)
        ASSERT_EQ(capabilities.obstacle(generate_sweep_case(index, capabilities)), std::nullopt);
}

TEST(UnsupportedFeatures, AvoidingBothPrimitiveKindsKeepsOne) {
    CaseStream stream(1, make_capabilities_without({}), {{Feature::boxes}, {Feature::triangles}}, SceneSize::small);
    Features generated;
    for (std::uint64_t i = 0; i < 500; ++i) generated |= get_features(stream.at(i));
    EXPECT_FALSE(generated.has(Feature::boxes));
    EXPECT_TRUE(generated.has(Feature::triangles));
}

}  // namespace
}  // namespace rayfuzz::test
