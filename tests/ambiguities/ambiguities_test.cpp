#include "ambiguities/separation.h"
#include "scene/io/case_io.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

TEST(SeparatingCases, EachSeparatesItsInterpretations) {
    for (const Ambiguity ambiguity : Ambiguities::all().values()) {
        const std::optional<Case> scene = get_shipped_separating_case(ambiguity);
        ASSERT_TRUE(scene) << get_name(ambiguity);
        const ObservedInterpretation usual = observe_interpretation(
            ambiguity, *scene, trace_with_interpretation(ambiguity, InterpretationKind::usual, *scene));
        const ObservedInterpretation other = observe_interpretation(
            ambiguity, *scene, trace_with_interpretation(ambiguity, InterpretationKind::other, *scene));
        EXPECT_TRUE(usual == ObservedInterpretation::usual || other == ObservedInterpretation::other)
            << get_name(ambiguity);
        EXPECT_TRUE(usual != ObservedInterpretation::neither && other != ObservedInterpretation::neither)
            << get_name(ambiguity);
    }
}

TEST(SeparatingCases, MatchTheDerivedOnes) {
    EXPECT_EQ(case_to_json(derive_separating_case(Ambiguity::missing_any_hit).value()),
              case_to_json(get_shipped_separating_case(Ambiguity::missing_any_hit).value()));
}

class Ambiguities : public CommandTest {
protected:
    bool has_discovery(const std::string& arguments, std::string_view type) const {
        expect(0, "rayfuzz ambiguities --seed 1 --time 3 --hide missing_any_hit --out out " + arguments);
        const Json found = read_output_json("out/ambiguities.json")["discoveries"];
        return std::ranges::any_of(found, [&](const Json& discovery) {
            const Case scene = parse_case(format_json_line(discovery["scene"]));
            return discovery["type"] == type &&
                   observe_interpretation(
                       Ambiguity::missing_any_hit, scene,
                       trace_with_interpretation(Ambiguity::missing_any_hit, InterpretationKind::other, scene)) ==
                       ObservedInterpretation::other;
        });
    }
};

TEST_F(Ambiguities, HiddenAmbiguityIsRediscovered) {
    EXPECT_TRUE(
        has_discovery("--target reference:other=missing_any_hit,seed=1 --target reference:other=missing_any_hit,seed=2",
                      "shared_violation"));
}

TEST_F(Ambiguities, TargetsOfOneImplementationGiveNoDiscovery) {
    EXPECT_FALSE(
        has_discovery("--target reference:other=missing_any_hit,seed=1 --target reference:seed=1,other=missing_any_hit",
                      "shared_violation"));
}

TEST_F(Ambiguities, ListedAmbiguityIsNotADiscovery) {
    expect(0,
           "rayfuzz ambiguities --seed 1 --time 4 --out out --target reference:seed=1 "
           "--target reference:other=null_group_on_box,seed=2");
    const Json matrix = read_output_json("out/ambiguities.json");
    for (const Json& discovery : matrix["discoveries"]) EXPECT_NE(discovery["type"], "divergence") << discovery["id"];
    EXPECT_TRUE(contains(format_json_line(matrix["explained"]), "traversal_order"));
}

TEST_F(Ambiguities, ProbesOfSeparateRunsMergeIntoADraft) {
    if (!can_run("embree")) GTEST_SKIP() << "built without Embree";
    expect(0,
           "rayfuzz ambiguities --time 0 --out a --target reference && rayfuzz ambiguities --time 0 --out b --target "
           "embree && rayfuzz merge a b --out both");
    EXPECT_TRUE(read_output_json("b/ambiguities.json")["discoveries"].empty());
    const std::string draft = read_output_text("both/drafts/silence-coordinate_range.md");
    for (const char* part : {"[Watertightness](", "v1.44", "| embree (Embree 4", "## Proposed wording", "\"rays\""})
        EXPECT_TRUE(contains(draft, part));
}

TEST_F(Ambiguities, OpenAmbiguityIsAcceptedUnlessPinned) {
    const std::string run =
        "rayfuzz fuzz --seed 1 --scenes 200 --jobs 1 --no-corpus --out out --target reference:other=accepted_repeat";
    expect(0, run);
    EXPECT_TRUE(contains(format_json_line(read_output_json("out/summary.json")["targets"][0]["readings"]), "repeats"));
    expect(1, run + " --pin accepted_repeat=excluded");
}

TEST_F(Ambiguities, SettledAmbiguityIsEnforcedUnlessPinned) {
    const std::string replay =
        R"(rayfuzz replay "$SOURCE/corpus/ambiguities/missing_any_hit.json" --target reference:other=missing_any_hit)";
    expect(1, replay);
    expect(0, replay + " --pin missing_any_hit=counts_as_opaque");
}

TEST_F(Ambiguities, SettledAmbiguitiesAreShownSeparatelyWithTheRuling) {
    const CommandResult result =
        expect(0, "rayfuzz ambiguities --time 0 --out out --target reference:other=missing_any_hit+accepted_repeat");
    EXPECT_TRUE(contains(result.out, "counts_as_opaque!"));
    EXPECT_FALSE(contains(result.out, "repeats!"));
    for (const std::string& text : {result.out, read_output_text("out/matrix.md"), read_output_text("out/index.html"),
                                    expect(0, "rayfuzz rules").out}) {
        const std::size_t settled_start = text.find("ettled question");
        ASSERT_NE(settled_start, std::string::npos) << text;
        EXPECT_LT(text.find(get_description(Ambiguity::silhouette).ruling), settled_start) << text;
        EXPECT_TRUE(contains(text.substr(settled_start), "Ray flags defines both culls"));
    }
    const Json question = read_output_json("out/ambiguities.json")["questions"][0];
    EXPECT_EQ(question["status"], "settled");
    EXPECT_EQ(question["answers"][0]["violates_ruling"], true);
}

TEST_F(Ambiguities, MachinesMergeIntoOneMatrix) {
    expect(0,
           "rayfuzz ambiguities --time 0 --target reference --out a && rayfuzz ambiguities --time 0 --target "
           "reference:other=page_winding --out b && rayfuzz merge a b --out both");
    EXPECT_TRUE(contains(read_output_text("both/matrix.md"), "| page_winding | back | front |"));
    EXPECT_TRUE(contains(read_output_text("both/drafts/page_winding.md"), "d3d12umddi.h"));
}

}  // namespace
}  // namespace rayfuzz::test
