// Validation, detection and removal of the input features that were added after runner protocol 1.
#include "scene/capabilities.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

constexpr float quiet_nan = std::numeric_limits<float>::quiet_NaN();

Triangle make_triangle_with_apex(Vec3 apex) {
    return {{{{0, -1, 1}, {0, 1, 1}, apex}}};
}

Case make_one_triangle_case() {
    return {.blas = {{{{.triangles = {make_triangle_with_apex({1, 0, 1})}}}}},
            .instances = {{.blas = 0}},
            .rays = {{.direction = {0, 0, 1}}}};
}

/// Returns a case whose only feature after protocol 1 is `feature`.
Case make_case_with_feature(Feature feature) {
    Case scene = make_one_triangle_case();
    std::vector<Geometry>& geometries = scene.blas[0].geometries;
    const Triangle neighbor = make_triangle_with_apex({-1, 0, 1});
    switch (feature) {
        case Feature::nan_geometry_transform:
            geometries[0].transform = Transform{.translation = {quiet_nan, 0, 0}};
            break;
        case Feature::singular_geometry_transform:
            geometries[0].transform = Transform{{{{0.1F, 0.7F, 0.3F}, {0.1F, 0.7F, 0.3F}, {0.9F, 0.2F, 0.6F}}}};
            break;
        case Feature::large_contribution: scene.instances[0].record_gap = 0xFFFFFF; break;
        case Feature::non_manifold_edges:
            geometries[0].triangles.insert(geometries[0].triangles.end(),
                                           {neighbor, make_triangle_with_apex({1, 0, 2})});
            break;
        case Feature::cross_geometry_edges: geometries.push_back({.triangles = {neighbor}}); break;
        case Feature::mixed_format_edges:
            geometries.push_back({.triangles = {neighbor}, .layout = {VertexFormat::r16g16b16a16_float}});
            break;
        case Feature::identical_rays: scene.rays.push_back(scene.rays[0]); break;
        case Feature::mixed_scales:
            geometries[0].triangles.push_back({{{{0, 0, 2}, {4096, 0, 2}, {0, 4096, 2}}}});
            break;
        default: ADD_FAILURE() << "no case has " << get_name(feature);
    }
    return scene;
}

TEST(ExtendedInput, EachFeatureIsValidDetectedAndRemovable) {
    for (const Feature feature : get_extended_input_features(Profile::dxr).values()) {
        SCOPED_TRACE(get_name(feature));
        Case scene = parse_case(format_json(case_to_json(make_case_with_feature(feature))));
        EXPECT_EQ(get_features(scene) - get_protocol_1_features(), Features{feature});
        remove_feature(scene, feature);
        EXPECT_FALSE(find_validation_error(scene));
        EXPECT_TRUE((get_features(scene) - get_protocol_1_features()).empty());
        EXPECT_EQ(scene.blas[0].geometries[0].triangles[0].vertices[2], (Vec3{1, 0, 1}));
    }
}

TEST(ExtendedInput, IsSentOnlyToATargetThatListsIt) {
    for (const Feature feature : get_extended_input_features(Profile::dxr).values()) {
        Capabilities capabilities = Capabilities::of({});
        EXPECT_TRUE(contains(capabilities.obstacle(make_case_with_feature(feature)).value_or(""), get_name(feature)));
        capabilities.supported.add(feature);
        EXPECT_EQ(capabilities.obstacle(make_case_with_feature(feature)), std::nullopt);
    }
}

TEST(ExtendedInput, VulkanReceivesOnlyInvertibleTransforms) {
    Capabilities capabilities = Capabilities::of({.profile = Profile::vulkan});
    capabilities.supported |= get_extended_input_features(Profile::vulkan);
    EXPECT_TRUE(capabilities.obstacle(make_case_with_feature(Feature::singular_geometry_transform)));
    EXPECT_TRUE(capabilities.obstacle(make_case_with_feature(Feature::nan_geometry_transform)));
    Case scene = make_one_triangle_case();
    scene.instances.emplace_back().transform.rows[1] = {};
    EXPECT_EQ(capabilities.obstacle(scene), "Vulkan forbids a singular transform");
}

TEST(ExtendedInput, NanTransformMustMakeTheFirstCoordinateNan) {
    Case scene = make_one_triangle_case();
    scene.blas[0].geometries[0].transform = Transform{.translation = {0, quiet_nan, 0}};
    EXPECT_EQ(find_validation_error(scene).value().rule, "prim.inactive");
}

TEST(ExtendedInput, ContributionOfEveryInstanceMustFit24Bits) {
    Case scene = make_case_with_feature(Feature::large_contribution);
    scene.instances.push_back({.blas = 0});
    EXPECT_EQ(find_validation_error(scene).value().message(),
              "instances[1]: its contribution would be 16777216, which exceeds 24 bits [table.hit]");
}

TEST(ExtendedInput, RemovingMixedScalesErasesAnEnlargedInstance) {
    Case scene = make_one_triangle_case();
    scene.instances.push_back({.blas = 0, .transform = {{{{0x1p20F, 0, 0}, {0, 0x1p20F, 0}, {0, 0, 1}}}}});
    ASSERT_TRUE(get_features(scene).has(Feature::mixed_scales));
    remove_feature(scene, Feature::mixed_scales);
    EXPECT_EQ(case_to_json(scene), case_to_json(make_one_triangle_case()));
}

}  // namespace
}  // namespace rayfuzz::test
