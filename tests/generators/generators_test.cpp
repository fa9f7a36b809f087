#include "generators/rapidcheck.h"
#include "scene/io/case_io.h"
#include "scene/shader_table.h"
#include "scene/validate.h"
#include "tests/support/helpers.h"
#include "tests/support/property.h"

namespace rayfuzz::test {
namespace {

TEST(Generators, ArbitraryBytesGiveAValidCase) {
    expect_property(2000, [] {
        RC_ASSERT(!find_validation_error(
            generate_case_from_bytes(*rc::gen::arbitrary<std::vector<std::uint8_t>>(), Capabilities::of({}))));
    });
    expect_property(500, [] { RC_ASSERT(!find_validation_error(*arbitrary_case())); });
}

TEST(Generators, SeededCasesAreValidAndCoverEveryFeature) {
    for (const Recording recording : {Recording{}, Recording{.profile = Profile::vulkan, .api = Api::query}}) {
        Capabilities capabilities = Capabilities::of(recording);
        capabilities.supported |= get_extended_input_features(recording.profile);
        CaseStream stream(3, capabilities);
        Features seen;
        for (std::uint64_t index = 0; index < 4000; ++index) {
            const Case scene = stream.at(index);
            ASSERT_FALSE(find_validation_error(scene)) << index;
            ASSERT_FALSE(capabilities.obstacle(scene)) << index;
            seen |= get_features(scene);
        }
        EXPECT_EQ(names_to_json((capabilities.get_generated_features() - seen).values()), Json::array());
    }
}

TEST(Generators, Protocol1TargetNeverGetsALaterFeature) {
    const Capabilities capabilities = Capabilities::of({});
    CaseStream stream(5, capabilities, {}, SceneSize::small);
    for (std::uint64_t index = 0; index < 4000; ++index)
        ASSERT_EQ(capabilities.obstacle(stream.at(index)), std::nullopt) << index;
    // Constant bytes make the generator repeat primitives and rays.
    for (int byte = 0; byte < 256; ++byte) {
        const Case scene = generate_case_from_bytes(std::vector(4096, static_cast<std::uint8_t>(byte)), capabilities);
        ASSERT_FALSE(find_validation_error(scene)) << byte;
        ASSERT_EQ(capabilities.obstacle(scene), std::nullopt) << byte;
    }
}

TEST(Generators, ReachASizeRatioOf2To20AndTheLargestContribution) {
    Capabilities capabilities = Capabilities::of({});
    capabilities.supported |= {Feature::mixed_scales, Feature::large_contribution};
    CaseStream stream(1, capabilities, {}, SceneSize::small);
    float max_size_ratio = 0;
    std::uint32_t max_contribution = 0;
    for (std::uint64_t index = 0; index < 2000; ++index) {
        const Case scene = stream.at(index);
        if (scene.instances.empty()) continue;
        max_contribution = std::max(max_contribution, ShaderTable(scene).get_first_record(scene.instances.size() - 1));
        for (const Geometry& geometry : scene.blas[0].geometries) {
            if (geometry.triangles.size() < 2) continue;
            const auto get_edge_length = [&](std::size_t i) {
                return get_max_norm(geometry.triangles[i].vertices[1] - geometry.triangles[i].vertices[0]);
            };
            if (get_edge_length(1) > 0)
                max_size_ratio = std::max(max_size_ratio, get_edge_length(0) / get_edge_length(1));
        }
    }
    EXPECT_GE(max_size_ratio, 0x1p20F);
    EXPECT_EQ(max_contribution, 0xFFFFFF);
}

// The digest changes whenever the generators do. It must be the same on every machine and compiler.
TEST(Generators, CasesAreDeterministicForASeed) {
    CaseStream stream(1, Capabilities::of({}));
    std::uint64_t digest = 0;
    for (const std::uint64_t index : {40, 0, 17, 999}) {
        for (const char character : format_json_line(case_to_json(stream.at(index))))
            digest = mix_hash(digest, static_cast<unsigned char>(character));
    }
    EXPECT_EQ(digest, 775459644886031442U);
}

TEST(Generators, AvoidedFeatureSetIsNeverGenerated) {
    const Features signature{Feature::null_instance, Feature::compact};
    CaseStream stream(1, Capabilities::of({}), {signature});
    Features seen;
    for (std::uint64_t index = 0; index < 1000; ++index) {
        const Features features = get_features(stream.at(index));
        ASSERT_FALSE(features.includes(signature));
        seen |= features;
    }
    EXPECT_TRUE(seen.includes(signature));
}

}  // namespace
}  // namespace rayfuzz::test
