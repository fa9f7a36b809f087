// The expected values are derived from the text of the specifications.
#include <fmt/format.h>

#include "oracle/geometry/micromap_lookup.h"
#include "oracle/predict.h"
#include "tests/oracle/notation.h"

namespace rayfuzz::test {
namespace {

/// Returns a linkage whose only micromap is opaque at `opaque_index` and transparent elsewhere.
MicromapLinkage make_one_hot_linkage(std::uint32_t level, std::uint32_t opaque_index) {
    Micromap micromap{.level = level};
    micromap.states.resize(micromap.get_micro_triangle_count(), OpacityState::transparent);
    micromap.states[opaque_index] = OpacityState::opaque;
    return {.micromaps = {micromap}};
}

TEST(MicromapLookup, FollowsTheCurve) {
    const std::vector<std::vector<std::uint32_t>> rows{{0, 1, 2, 7, 8, 9, 10}, {3, 4, 5, 6, 11}, {14, 13, 12}, {15}};
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t i = 0; i < rows[row].size(); ++i) {
            const float offset = i % 2 == 0 ? 1.0F / 3 : 2.0F / 3;
            const std::size_t column = i / 2;
            const std::array center{(static_cast<float>(column) + offset) / 4, (static_cast<float>(row) + offset) / 4};
            EXPECT_EQ(find_opacity_states(make_one_hot_linkage(2, rows[row][i]), {0}, center, 0.01F).values(),
                      std::vector{OpacityState::opaque})
                << rows[row][i];
        }
    }
}

TEST(MicromapLookup, ReturnsEveryStateWithinTheError) {
    const MicromapLinkage linkage = make_one_hot_linkage(1, 2);
    EXPECT_EQ(find_opacity_states(linkage, {0}, {0.49F, 0.25F}, 0.005F).values(),
              std::vector{OpacityState::transparent});
    EXPECT_EQ(find_opacity_states(linkage, {0}, {0.49F, 0.25F}, 0.02F).size(), 2);
    EXPECT_EQ(find_opacity_states(linkage, {0}, {1.001F, -0.001F}, 0.005F).values(), std::vector{OpacityState::opaque});
}

TEST(MicromapLookup, LargeRegionHasEveryStateOfTheFormat) {
    const MicromapLinkage linkage{.micromaps = {{12, MicromapFormat::two_state, {OpacityState::transparent}}}};
    EXPECT_EQ(find_opacity_states(linkage, {0}, {0.25F, 0.25F}, 0.0005F).values(),
              std::vector{OpacityState::transparent});
    EXPECT_EQ(find_opacity_states(linkage, {0}, {0.25F, 0.25F}, infinity).values(),
              std::vector({OpacityState::transparent, OpacityState::opaque}));
}

std::string format_special_triangle(std::string_view state, std::string_view members = R"("flags": "0")") {
    return format_triangles({1}, fmt::format(R"("micromaps": ["fully_{}"], {})", state, members));
}

std::string get_fate(const std::string& geometry, std::string_view ray_flags, std::string_view instance_flags = "0") {
    const PredictedHit hit = predict(make_case({geometry}, fmt::format(R"("flags": "{}")", ray_flags),
                                               fmt::format(R"("flags": "{}")", instance_flags)))[0]
                                 .hits.at(0);
    return fmt::format("{} {}", get_name(hit.disposition), get_description(hit.rule).id);
}

TEST(Micromaps, StateReplacesTheGeometryFlag) {
    EXPECT_EQ(get_fate(format_special_triangle("opaque"), "0"), "accepted omm.state");
    EXPECT_EQ(get_fate(format_special_triangle("unknown_opaque", opaque), "0"), "any_hit omm.state");
    EXPECT_EQ(get_fate(format_special_triangle("transparent", opaque), "FORCE_OPAQUE"), "culled omm.transparent");
    EXPECT_EQ(get_fate(format_special_triangle("opaque"), "0", "FORCE_NON_OPAQUE"), "any_hit opacity.instance");
    EXPECT_EQ(get_fate(format_special_triangle("opaque"), "CULL_OPAQUE"), "culled opacity.cull");
}

TEST(Micromaps, TwoStateModePrecedesTheForceFlags) {
    const std::string triangle = format_special_triangle("unknown_transparent");
    EXPECT_EQ(get_fate(triangle, "FORCE_OPAQUE"), "accepted opacity.ray-overrides-instance");
    EXPECT_EQ(get_fate(triangle, "FORCE_OPAQUE", "FORCE_OMM_2_STATE"), "culled omm.2-state");
    EXPECT_EQ(get_fate(triangle, "FORCE_OMM_2_STATE", "DISABLE_OMMS"), "any_hit omm.disable");
    EXPECT_EQ(get_fate(format_special_triangle("unknown_opaque"), "FORCE_OMM_2_STATE"), "accepted omm.2-state");
}

/// The ray is at (u, v) = (1/4, 1/4), on the edge between micro-triangles 0 and 1.
Case make_inner_edge_case(std::string_view states, std::string_view any_hit) {
    return make_case(
        {format_triangles(
             {1}, fmt::format(R"("micromaps": [{{"level": 1, "format": 4, "states": [{}, 0, 0]}}], "any_hit": "{}")",
                              states, any_hit)),
         format_triangles({2}, opaque)});
}

TEST(Micromaps, InnerEdgeTakesTheStateOfEitherSide) {
    const Case both_opaque = make_inner_edge_case("1, 1", "ignore");
    EXPECT_EQ(get_verdict(both_opaque, "closest_hit 1"), "trace.closest");
    EXPECT_TRUE(predict(both_opaque)[0].is_decided);

    const Case opaque_or_unknown = make_inner_edge_case("1, 2", "ignore");
    EXPECT_EQ(get_verdict(opaque_or_unknown, "closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(opaque_or_unknown, "any_hit 0; closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(opaque_or_unknown, "closest_hit 1"), "trace.complete");
    EXPECT_EQ(get_verdict(opaque_or_unknown, "any_hit 0; closest_hit 0"), "trace.closest");
    EXPECT_FALSE(predict(opaque_or_unknown)[0].is_decided);

    const Case transparent_or_unknown = make_inner_edge_case("0, 3", "accept");
    EXPECT_EQ(get_verdict(transparent_or_unknown, "closest_hit 1"), "legal");
    EXPECT_EQ(get_verdict(transparent_or_unknown, "any_hit 0; closest_hit 0"), "legal");
    EXPECT_EQ(get_verdict(transparent_or_unknown, "closest_hit 0"), "trace.closest");
}

TEST(Micromaps, SharedEdgeMayBeMissedIfOneSideIsTransparent) {
    const auto make_edge_case = [](std::string_view state) {
        return make_case({fmt::format(
            R"({{"triangles": [[[0, -1, 1], [0, 1, 1], [2, 0, 1]], [[0, 1, 1], [0, -1, 1], [-2, 0, 1]]], "micromaps": ["fully_opaque", "fully_{}"]}})",
            state)});
    };
    EXPECT_EQ(get_verdict(make_edge_case("transparent"), "miss"), "legal");
    EXPECT_EQ(get_verdict(make_edge_case("transparent"), "closest_hit 0/1"), "omm.transparent");
    EXPECT_EQ(get_verdict(make_edge_case("opaque"), "miss"), "tri.watertight (precision)");
}

TEST(Micromaps, CullsAreOpenOnlyInDxr) {
    for (const auto& [flag, pin, rule] :
         {std::tuple("CULL_FRONT_FACING_TRIANGLES", "omm_face_cull=exempt", "facing.cull"),
          std::tuple("CULL_OPAQUE", "omm_opacity_cull=geometry_flag", "opacity.cull")}) {
        const Case scene = make_case({format_special_triangle("opaque")}, fmt::format(R"("flags": "{}")", flag));
        EXPECT_EQ(get_verdict(scene, "miss"), "legal");
        EXPECT_EQ(get_verdict(scene, "closest_hit 0"), "legal");
        EXPECT_EQ(get_verdict(scene, "closest_hit 0", vulkan_pipeline), rule);
        EXPECT_EQ(get_verdict(scene, "miss", dxr_pipeline, pin), "trace.closest");
    }
}

TEST(Micromaps, ForceFlagsChangeUnknownHitsOfAQuery) {
    const Case scene = make_case({format_special_triangle("unknown_opaque")}, R"("flags": "FORCE_OPAQUE")");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 0", dxr_query), "trace.sound");
    EXPECT_EQ(get_verdict(scene, "any_hit 0; closest_hit 0", dxr_query, "omm_query_force=candidate"), "legal");
}

TEST(Micromaps, PinReversesTheBitOrder) {
    const Case scene = make_inner_edge_case("1, 1", "accept");
    EXPECT_EQ(get_verdict(scene, "closest_hit 1", dxr_pipeline, "omm_bit_order=highest_first"), "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0", dxr_pipeline, "omm_bit_order=highest_first"), "omm.transparent");
}

}  // namespace
}  // namespace rayfuzz::test
