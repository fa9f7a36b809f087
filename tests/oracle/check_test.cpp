#include "oracle/check.h"

#include "tests/oracle/notation.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

TEST(Check, SharedEdgeIsHitExactlyOnce) {
    const Case scene = make_case(
        {R"({"triangles": [[[0, -1, 1], [0, 1, 1], [2, 0, 1]], [[0, 1, 1], [0, -1, 1], [-2, 0, 1]]], "any_hit": "ignore"})"});
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/1; miss"), "legal");
    EXPECT_EQ(get_verdict(scene, "miss"), "tri.watertight (precision)");
    EXPECT_EQ(get_verdict(scene, "any_hit 0/0; any_hit 0/1; miss"), "tri.watertight (precision)");
    EXPECT_EQ(get_verdict(scene, "miss", {.watertight = false}), "legal");
}

TEST(Check, EdgeOnTriangleMayCommitAtAnyDistance) {
    const Case scene =
        make_case({R"({"triangles": [[[0, -1, 1], [0, 1, 1], [0, 0, 2]]], "flags": "OPAQUE", "closest_hit": false})"},
                  R"("tmin": 3)");
    EXPECT_EQ(get_verdict(scene, "miss"), "legal");
    EXPECT_EQ(get_verdict(scene, ""), "legal");
}

TEST(Check, SmallErrorIsAPrecisionFinding) {
    const Case scene = make_case({format_triangles({1}, opaque)});
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=1.0000001"), "legal");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=1.0001"), "ray.param (precision)");
    EXPECT_EQ(get_verdict(scene, "closest_hit 0 t=1.1"), "ray.param");
}

TEST(Check, RejectsATraceOfAnotherCase) {
    const Case scene = make_case({}, R"("flags": "SKIP_CLOSEST_HIT_SHADER")");
    EXPECT_TRUE(contains(get_input_error([&] { check(scene, Trace{}); }), "the trace has 0 and the case has 1"));
    EXPECT_TRUE(contains(get_input_error([&] { get_verdict(scene, "miss", dxr_query); }), "[flags.query]"));
}

TEST(Check, CountsCoverage) {
    Trace trace;
    trace.add_ray(parse_events("any_hit 0/0; closest_hit 0/0"));
    CoverageCounters counters;
    EXPECT_TRUE(Checker().check(make_case({format_triangles({1, 2})}), trace, counters).empty());
    counters += CoverageCounters(counters);
    EXPECT_EQ(counters.rays_checked, 2);
    EXPECT_EQ(counters.rays_with_several_candidates, 2);
    EXPECT_EQ(counters.rays_undecided, 0);
    EXPECT_EQ(counters.combinations.count(), 1);
    EXPECT_TRUE(counters.rules.has(Rule::trace_bound));
    EXPECT_FALSE(counters.rules.has(Rule::trace_report));
}

TEST(Rules, IdsAreUniqueAndCaseInsensitive) {
    for (const Rule rule : Rules::all().values()) EXPECT_EQ(find_rule_by_id(get_description(rule).id), rule);
    EXPECT_EQ(find_rule_by_id("TRACE.TIE"), Rule::trace_tie);
    EXPECT_EQ(find_rule_by_id("trace"), std::nullopt);
    EXPECT_TRUE(get_spec_link("Ray extents").ends_with("Raytracing.html#ray-extents"));
    EXPECT_TRUE(get_checked_rules().has(Rule::mask_and));
    EXPECT_FALSE(get_checked_rules().has(Rule::target_crash));
}

TEST(Pins, ErrorListsTheValidNames) {
    EXPECT_TRUE(contains(get_input_error([] { Pins().add("silhouete=exactly_once"); }), "silhouette"));
    EXPECT_TRUE(contains(get_input_error([] { Pins().add("silhouette"); }), "silhouette=zero_or_two"));
}

}  // namespace
}  // namespace rayfuzz::test
