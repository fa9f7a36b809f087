#include "generators/scene_variation.h"

#include "generators/generate.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

CaseStream make_variation_stream(std::uint64_t seed) {
    Capabilities capabilities = Capabilities::of({});
    capabilities.supported |= get_extended_input_features(Profile::dxr) | get_micromap_features();
    return {seed, capabilities, {}, SceneSize::small};
}

TEST(SceneVariation, IsValidAndKeepsTheGeometry) {
    CaseStream originals = make_variation_stream(1);
    CaseStream variations = make_variation_stream(2);
    Features varied;
    for (std::uint64_t i = 0; i < 300; ++i) {
        const Case original = originals.at(16 * i);
        const Case generated = variations.at(16 * i);
        const Case scene = vary_scene(original, generated, Choices(i));
        const std::optional<ValidationError> error = find_validation_error(scene);
        ASSERT_FALSE(error) << i << ": " << error->message();
        const Features features = get_features(scene);
        EXPECT_EQ(features & get_geometry_features(), get_features(original) & get_geometry_features()) << i;
        const Features coincidental{Feature::identical_rays, Feature::several_rays, Feature::micromap_linkage_update};
        EXPECT_EQ((features - get_geometry_features() - get_features(generated) - coincidental).values(),
                  std::vector<Feature>{})
            << i;
        varied |= features;
    }
    using enum Feature;
    EXPECT_TRUE(varied.includes({cull_back, instance_force_opaque, no_duplicate, ignore_hit, update, compact, indices,
                                 masks, tmin, tmax, negative_zero, nested_trace, table_offsets, record_gap}));
}

TEST(SceneVariation, DependsOnlyOnItsArguments) {
    const Case original = load_batch(get_source_path("examples/case.json")).back();
    const Case generated = make_variation_stream(1).at(0);
    const Json first = case_to_json(vary_scene(original, generated, Choices(7)));
    EXPECT_EQ(case_to_json(vary_scene(original, generated, Choices(7))), first);
    EXPECT_NE(case_to_json(vary_scene(original, generated, Choices(8))), first);
}

TEST(SceneVariation, GivesALargeSceneMoreRaysAndSmallerBatches) {
    Case original{.blas = {{.geometries = {{.triangles = {{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}}}}}}},
                  .instances = {{.blas = 0}}};
    EXPECT_EQ(get_variation_batch_size(original, 32), 32U);
    original.blas[0].geometries[0].triangles.resize(39'999);
    EXPECT_EQ(get_variation_batch_size(original, 32), 2U);
    const Case generated{.blas = {{.geometries = {{.layout = {.index_format = IndexFormat::uint16}}}}},
                         .rays = {2, {.direction = {0, 0, 1}}}};
    const Case scene = vary_scene(original, generated, Choices(0));
    EXPECT_EQ(scene.rays.size(), 10'000U);
    EXPECT_EQ(scene.blas[0].geometries[0].layout.index_format, IndexFormat::uint32);
}

}  // namespace
}  // namespace rayfuzz::test
