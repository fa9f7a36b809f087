// The expected values are derived from the text of the specification.
#include "oracle/rules/classify.h"

#include <fmt/format.h>

#include "tests/oracle/notation.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

/// Classifies the first primitive of `scene`. A triangle is taken to be clockwise.
Classification classify_first(const Case& scene, Api api = Api::pipeline, std::string_view pin = "") {
    const PreparedScene prepared(scene);
    Pins pins;
    if (!pin.empty()) pins.add(pin);
    InterpretationTracker interpretations(AllowedInterpretations({.api = api}, pins));
    const bool is_box = scene.blas[0].geometries[0].kind == PrimitiveKind::box;
    return Classifier(prepared, scene.rays[0], api, interpretations)
        .classify({}, is_box ? std::nullopt : std::optional(Tristate::yes));
}

std::string format_classification(const Classification& classification) {
    return fmt::format("{} {}", get_name(classification.disposition), get_description(classification.rule).id);
}

/// `ray_flags` and `instance_flags` are flag names, or "0" for none.
Case make_flagged_case(const std::string& geometry, std::string_view ray_flags, std::string_view instance_flags) {
    return make_case({geometry}, fmt::format(R"("flags": "{}")", ray_flags),
                     fmt::format(R"("flags": "{}")", instance_flags));
}

struct ClassificationRow {
    std::string geometry;
    std::string_view ray_flags, instance_flags, expected;
    std::string_view pin = "";
};

void expect_classifications(const std::vector<ClassificationRow>& rows) {
    for (const ClassificationRow& row : rows) {
        const Case scene = make_flagged_case(row.geometry, row.ray_flags, row.instance_flags);
        EXPECT_EQ(format_classification(classify_first(scene, Api::pipeline, row.pin)), row.expected)
            << row.geometry << ", ray " << row.ray_flags << ", instance " << row.instance_flags << ", " << row.pin;
    }
}

const std::string no_any_hit = R"("any_hit": "none")";

TEST(Classify, RayOverridesInstanceOverridesGeometryOpacity) {
    expect_classifications({
        {format_triangles({1}), "0", "0", "any_hit opacity.geometry"},
        {format_triangles({1}, opaque), "0", "0", "accepted opacity.geometry"},
        {format_triangles({1}, opaque), "0", "FORCE_NON_OPAQUE", "any_hit opacity.instance"},
        {format_box({1}), "0", "FORCE_OPAQUE", "accepted opacity.instance"},
        {format_triangles({1}), "FORCE_OPAQUE", "FORCE_NON_OPAQUE", "accepted opacity.ray-overrides-instance"},
        {format_box({1}, opaque), "FORCE_NON_OPAQUE", "FORCE_OPAQUE", "any_hit opacity.ray-overrides-instance"},
        {format_triangles({1}, no_any_hit), "0", "0", "accepted opacity.commit"},
        {format_triangles({1}, R"("null_hit_group": true)"), "0", "0", "accepted shader.null"},
    });
}

TEST(Classify, CullFlagsApplyToTheirPrimitiveKinds) {
    expect_classifications({
        {format_triangles({1}), "CULL_OPAQUE", "FORCE_OPAQUE", "culled opacity.cull"},
        {format_box({1}), "CULL_NON_OPAQUE", "TRIANGLE_CULL_DISABLE", "culled opacity.cull"},
        {format_triangles({1}), "CULL_FRONT_FACING_TRIANGLES", "0", "culled facing.cull"},
        {format_triangles({1}), "CULL_BACK_FACING_TRIANGLES", "0", "any_hit opacity.geometry"},
        {format_triangles({1}), "CULL_BACK_FACING_TRIANGLES", "TRIANGLE_FRONT_COUNTERCLOCKWISE", "culled facing.cull"},
        {format_triangles({1}), "CULL_FRONT_FACING_TRIANGLES", "TRIANGLE_CULL_DISABLE", "any_hit opacity.geometry"},
        {format_box({1}), "CULL_FRONT_FACING_TRIANGLES", "0", "any_hit opacity.geometry"},
        {format_triangles({1}), "SKIP_TRIANGLES", "TRIANGLE_CULL_DISABLE", "culled flags.ray"},
        {format_triangles({1}), "SKIP_PROCEDURAL_PRIMITIVES", "0", "any_hit opacity.geometry"},
        {format_box({1}), "SKIP_PROCEDURAL_PRIMITIVES", "0", "culled flags.ray"},
    });
}

TEST(Classify, PinSelectsTheOtherInterpretation) {
    const std::string triangle = format_triangles({1});
    expect_classifications({
        {format_triangles({1}, no_any_hit), "CULL_OPAQUE", "0", "culled opacity.cull",
         "missing_any_hit=counts_as_opaque"},
        {triangle, "0", "FORCE_OPAQUE", "any_hit opacity.instance", "page_enum_values=force_non_opaque"},
        {triangle, "CULL_NON_OPAQUE", "TRIANGLE_CULL_DISABLE", "any_hit opacity.geometry",
         "page_cull_disable=all_culls"},
        {triangle, "FORCE_NON_OPAQUE", "FORCE_OPAQUE", "accepted opacity.instance",
         "page_force_override=instance_wins"},
        {triangle, "CULL_FRONT_FACING_TRIANGLES", "0", "any_hit opacity.geometry", "page_cull_front=unusable"},
        {triangle, "SKIP_TRIANGLES", "0", "any_hit opacity.geometry", "page_missing_skips=dropped"},
    });
}

TEST(Classify, MaskUsesTheLowEightBits) {
    const std::string triangle = format_triangles({1});
    EXPECT_EQ(format_classification(classify_first(make_case({triangle}, R"("mask": "0x1FE")", R"("mask": 1)"))),
              "culled mask.and");
    EXPECT_EQ(format_classification(classify_first(make_case({triangle}, R"("mask": 3)", R"("mask": 6)"))),
              "any_hit opacity.geometry");
}

TEST(Classify, PipelineFlagsAndHitGroupsDoNotApplyToQueries) {
    Case scene = make_case({format_triangles({1}, no_any_hit)});
    scene.program.pipeline_flags = PipelineFlag::skip_triangles;
    EXPECT_EQ(format_classification(classify_first(scene)), "culled flags.pipeline");
    EXPECT_EQ(format_classification(classify_first(scene, Api::query)), "any_hit opacity.geometry");
}

TEST(Classify, RecordUsesFourBitsOfTheRayContribution) {
    const Case scene = make_case({format_triangles({1})}, R"("contribution": 19)", R"("record_gap": 100)");
    EXPECT_EQ(classify_first(scene).record, 103);
    EXPECT_EQ(classify_first(scene, Api::query).record, 100);
}

TEST(Classify, CounterclockwiseFlagFlipsTheHitKind) {
    const Case scene = make_flagged_case(format_triangles({1}), "0", "TRIANGLE_FRONT_COUNTERCLOCKWISE");
    EXPECT_EQ(classify_first(scene).hit_kind, hit_kind_back_face);
    EXPECT_EQ(classify_first(scene, Api::pipeline, "winding_hit_kind=culling_only").hit_kind, hit_kind_front_face);
}

TEST(Classify, ClosestHitRunsUnlessSkippedOrAbsent) {
    EXPECT_TRUE(classify_first(make_case({format_triangles({1})})).closest_hit);
    EXPECT_FALSE(classify_first(make_case({format_triangles({1}, R"("closest_hit": false)")})).closest_hit);
    EXPECT_FALSE(classify_first(make_flagged_case(format_triangles({1}), "SKIP_CLOSEST_HIT_SHADER", "0")).closest_hit);
}

}  // namespace
}  // namespace rayfuzz::test
