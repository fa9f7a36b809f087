#include "oracle/predict.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/oracle/notation.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

/// Returns the t of each legal final hit, and "miss" if a miss is legal.
std::string format_outcomes(const Case& scene, const Recording& recording = {}) {
    const RayPrediction prediction = predict(scene, recording)[0];
    std::vector<std::string> outcomes;
    outcomes.reserve(prediction.outcomes.size());
    for (const Outcome& outcome : prediction.outcomes)
        outcomes.push_back(outcome.hit ? fmt::format("{}", outcome.hit->t) : "miss");
    return fmt::format("{}", fmt::join(outcomes, " "));
}

TEST(Predict, DeterminesFacingInObjectSpace) {
    const std::string mirror = R"("transform": [[-1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0]])";
    EXPECT_EQ(predict(make_case({format_triangles({1})}, "", mirror))[0].hits.at(0).hit_kind, hit_kind_front_face);
    EXPECT_EQ(predict(make_case({format_triangles({1}, mirror)}))[0].hits.at(0).hit_kind, hit_kind_back_face);
}

TEST(Predict, ExtentsAreOpenForTrianglesAndClosedForReports) {
    for (const char* extent : {R"("tmin": 2)", R"("tmax": 2)"}) {
        const Case triangle = make_case({format_triangles({2})}, extent);
        EXPECT_EQ(format_outcomes(triangle), "miss") << extent;
        EXPECT_EQ(predict(triangle)[0].hits.at(0).rule, Rule::extent_triangle) << extent;
        EXPECT_EQ(format_outcomes(make_case({format_box({2})}, extent)), "2") << extent;
    }
}

TEST(Predict, ListsCulledHitsWithTheirRule) {
    const RayPrediction prediction = predict(make_case({format_triangles({1})}, "", R"("mask": 0)"))[0];
    EXPECT_TRUE(prediction.is_decided);
    EXPECT_EQ(prediction.hits.at(0).disposition, Disposition::culled);
    EXPECT_EQ(prediction.hits.at(0).rule, Rule::mask_and);
}

TEST(Predict, AnyAcceptedHitMayEndTheSearch) {
    EXPECT_EQ(format_outcomes(make_case({format_triangles({1, 2})})), "1");
    EXPECT_EQ(format_outcomes(make_case({format_triangles({1, 2})}, first_hit)), "1 2");
    EXPECT_EQ(format_outcomes(make_case({format_triangles({1}), format_box({2}, ends_search)})), "1 2");
    EXPECT_EQ(format_outcomes(make_case({format_triangles({1, 2}, ignored)}, first_hit)), "miss");
}

TEST(Predict, ReportOfAMissedBoxIsOptional) {
    const Case scene = make_case({R"({"aabbs": [{"min": [5, 5, 1], "max": [6, 6, 3], "reports": [{"t": 2}]}]})"});
    EXPECT_EQ(format_outcomes(scene), "2 miss");
    EXPECT_TRUE(predict(scene)[0].hits.at(0).is_optional);
}

TEST(Predict, UncertainHitBehindTheResultLeavesTheRayDecided) {
    const std::string edge = R"({"triangles": [[[0, -1, 2], [0, 3, 2], [3, -1, 2]]]})";
    EXPECT_TRUE(predict(make_case({edge, format_triangles({1}, opaque)}))[0].is_decided);
    EXPECT_FALSE(predict(make_case({edge, format_triangles({3}, opaque)}))[0].is_decided);
}

TEST(Predict, RayOnAnUnsharedEdgeIsUndecided) {
    EXPECT_FALSE(predict(make_case({R"({"triangles": [[[0, -1, 1], [0, 3, 1], [3, -1, 1]]]})"}))[0].is_decided);
}

}  // namespace
}  // namespace rayfuzz::test
