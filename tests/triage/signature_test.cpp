#include "triage/signature.h"

#include "tests/support/helpers.h"
#include "triage/baseline.h"

namespace rayfuzz::test {
namespace {

Signature make_test_signature(Rule rule, Features trigger, FailureKind kind = FailureKind::wrong_result) {
    return {.kind = rule == Rule::target_crash ? FailureKind::crash : kind,
            .rule = rule,
            .symptom = get_symptom(rule),
            .trigger = trigger};
}

Finding make_minimized_finding(const Signature& signature, const std::string& target = "vulkan") {
    return {.id = signature.get_id(target),
            .target_description = {target},
            .signature = signature,
            .batch = {{.instances = {{}}, .rays = {{.reads = {}}}}},
            .minimized = true,
            .rules = {signature.rule}};
}

BaselineEntry parse_entry(std::string_view keys) {
    return read_baseline(JsonNode(parse_json(R"({"known": [{)" + std::string(keys) + "}]}")))[0];
}

const Signature lost_hit = make_test_signature(Rule::trace_closest, {Feature::null_instance});

TEST(Signature, MatchesOnlyTheSameSymptomAndTrigger) {
    using enum Feature;
    EXPECT_TRUE(matches_signature(lost_hit, make_test_signature(Rule::trace_complete, {null_instance})));
    EXPECT_FALSE(matches_signature(lost_hit, make_test_signature(Rule::trace_closest, {null_instance, compact})));
    EXPECT_TRUE(may_minimize_to(make_test_signature(Rule::trace_closest, {null_instance, compact}), lost_hit));
    EXPECT_FALSE(matches_signature(lost_hit, make_test_signature(Rule::trace_sound, {null_instance})));
    EXPECT_FALSE(matches_signature(lost_hit, make_test_signature(Rule::target_crash, {null_instance})));
}

TEST(Signature, APrecisionFailureDoesNotMatchAWrongResult) {
    const Signature imprecise =
        make_test_signature(Rule::trace_closest, {Feature::null_instance}, FailureKind::precision);
    EXPECT_FALSE(matches_signature(imprecise, lost_hit));
    EXPECT_TRUE(matches_signature(lost_hit, imprecise));
}

TEST(Signature, AnInexactTransformMatchesOnlyPrecisionFailuresThatNeedIt) {
    const auto make_precision = [](Rule rule, Features trigger) {
        return make_test_signature(rule, trigger, FailureKind::precision);
    };
    const Signature known = make_precision(Rule::trace_complete, {Feature::instance_transform});
    EXPECT_TRUE(
        matches_signature(known, make_precision(Rule::extent_triangle, {Feature::instance_transform, Feature::tmin})));
    EXPECT_FALSE(matches_signature(known, make_precision(Rule::extent_triangle, {Feature::tmin})));
    EXPECT_FALSE(matches_signature(known, make_test_signature(Rule::trace_complete, {Feature::instance_transform})));
}

TEST(Signature, ACrashMatchesOnlyItsOwnCallAndFrames) {
    Signature known = make_test_signature(Rule::target_crash, {Feature::library});
    known.api_call = "vkCreateRayTracingPipelinesKHR";
    known.top_frames = {"link_libraries"};
    Signature other = known;
    EXPECT_TRUE(matches_signature(known, other));
    other.top_frames = {"lower_reports"};
    EXPECT_FALSE(matches_signature(known, other));
    EXPECT_NE(known.get_id("vulkan"), other.get_id("vulkan"));
    EXPECT_FALSE(matches_signature(known, make_test_signature(Rule::trace_closest, {Feature::library})));
}

TEST(Signature, ACrashWithSymbolsMatchesItsAssertionInAnyCall) {
    Signature known = make_test_signature(Rule::target_crash, {Feature::library});
    known.api_call = "vkCreateComputePipelines";
    known.top_frames = {"validate", "optimize", "compile"};
    known.assertion = "validation failed after fold";
    Signature other = known;
    other.api_call = "vkCreateGraphicsPipelines";
    EXPECT_TRUE(matches_signature(known, other));
    known.top_frames = other.top_frames = {"libdriver.so"};
    EXPECT_FALSE(matches_signature(known, other));
    other = known;
    other.assertion = "validation failed after unroll";
    EXPECT_FALSE(matches_signature(known, other));
    EXPECT_NE(known.get_id("vulkan"), other.get_id("vulkan"));
}

TEST(Signature, AFlakyBugMatchesAnySymptomOfItsOwnTriggerOnly) {
    Signature flaky = lost_hit;
    flaky.reproducibility = Reproducibility::sometimes;
    EXPECT_TRUE(matches_signature(flaky, make_test_signature(Rule::target_crash, {Feature::null_instance})));
    EXPECT_FALSE(
        matches_signature(flaky, make_test_signature(Rule::target_crash, {Feature::null_instance, Feature::compact})));

    Signature unrepeatable = make_test_signature(Rule::target_crash, {});
    unrepeatable.reproducibility = Reproducibility::never;
    Finding finding = make_minimized_finding(unrepeatable);
    EXPECT_TRUE(explains_unrepeatable(flaky, finding));
    finding.batch[0].instances.clear();
    EXPECT_FALSE(explains_unrepeatable(flaky, finding));
}

TEST(Signature, AKnownStageOrPrimitiveTypeDoesNotMatchAnother) {
    Signature known = make_test_signature(Rule::value_instance_id, {Feature::reads_instance_id});
    Signature other = known;
    other.stage = Stage::any_hit;
    EXPECT_TRUE(matches_signature(known, other));
    known.stage = Stage::closest_hit;
    EXPECT_FALSE(matches_signature(known, other));
    other = known;
    known.primitive_type = PrimitiveKind::triangle;
    EXPECT_FALSE(matches_signature(known, other));
}

TEST(Signature, TheIdIgnoresTheOptionsOfTheTarget) {
    EXPECT_EQ(lost_hit.get_id("vulkan:driver=/new/icd.json"), lost_hit.get_id("vulkan"));
    EXPECT_TRUE(lost_hit.get_id("vulkan").starts_with("vulkan-lost-hit-null-instance-"));
}

TEST(Signature, TheTitleSaysEachThingOnce) {
    EXPECT_EQ(
        make_test_signature(Rule::prim_degenerate, {Feature::degenerate_primitive}, FailureKind::precision).get_title(),
        "Precision: A degenerate triangle is hit");
}

TEST(AddFinding, MergesTheStagesOfOneBugButNotAKnownAndANewOne) {
    Signature signature = make_test_signature(Rule::value_instance_id, {Feature::reads_instance_id});
    signature.stage = Stage::any_hit;
    std::vector<Finding> findings;
    EXPECT_FALSE(add_finding(findings, make_minimized_finding(signature)).is_duplicate);
    signature.stage = Stage::closest_hit;
    EXPECT_TRUE(add_finding(findings, make_minimized_finding(signature)).is_duplicate);
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].signature.stage, std::nullopt);
    EXPECT_EQ(findings[0].occurrence_count, 2);

    findings[0].known = true;
    add_finding(findings, make_minimized_finding(signature));
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[1].id, findings[0].id + "-2");
}

TEST(AddFinding, AVariantConnectsTwoFindings) {
    Signature zero_mask = make_test_signature(Rule::trace_closest, {Feature::zero_mask_instance});
    std::vector<Finding> findings;
    add_finding(findings, make_minimized_finding(zero_mask));
    add_finding(findings, make_minimized_finding(lost_hit));
    ASSERT_EQ(findings.size(), 2);
    zero_mask.add_variant({Feature::null_instance});
    add_finding(findings, make_minimized_finding(zero_mask));
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].occurrence_count, 3);
}

TEST(BaselineEntry, ReadsBackAsWrittenAndFollowsItsTargetToAnyPath) {
    const Finding finding = make_minimized_finding(lost_hit, "vulkan:driver=/old/icd.json");
    BaselineEntry written = make_baseline_entry(finding);
    written.batch.clear();
    const BaselineEntry entry = read_baseline(JsonNode(Json{{"known", {baseline_entry_to_json(written)}}}))[0];
    EXPECT_EQ(entry.target, "vulkan");
    EXPECT_TRUE(entry.matches(make_minimized_finding(lost_hit, "vulkan:driver=/new/icd.json")));
    EXPECT_FALSE(entry.matches(make_minimized_finding(lost_hit, "vulkan-query")));
}

TEST(BaselineEntry, OneWithoutASymptomMatchesByItsTriggerAndKind) {
    using enum Feature;
    const BaselineEntry entry =
        parse_entry(R"("target": "vulkan:driver=/old/icd.json", "kind": "wrong_result", "rule": "trace.closest",
        "needs": ["null_instance"], "variants": [["empty_blas"]])");
    const auto matches = [&](Rule rule, Features trigger) {
        return entry.matches(make_minimized_finding(make_test_signature(rule, trigger)));
    };
    EXPECT_TRUE(matches(Rule::value_ids, {null_instance}));
    EXPECT_TRUE(matches(Rule::target_crash, {empty_blas}));
    EXPECT_FALSE(matches(Rule::trace_closest, {null_instance, compact}));
}

TEST(BaselineEntry, OneWithoutASymptomOrTriggerMatchesByItsRule) {
    const BaselineEntry entry =
        parse_entry(R"("target": "vulkan", "kind": "wrong_result", "rule": "trace.closest", "needs": [])");
    EXPECT_TRUE(entry.matches(make_minimized_finding(make_test_signature(Rule::trace_closest, {}))));
    EXPECT_FALSE(entry.matches(make_minimized_finding(make_test_signature(Rule::trace_bound, {}))));
}

TEST(BaselineEntry, AnUnknownStageOrRuleIsNamed) {
    EXPECT_TRUE(contains(
        get_input_error([] { parse_entry(R"("target": "x", "kind": "crash", "rule": "no.rule", "needs": [])"); }),
        "no.rule"));
    EXPECT_TRUE(contains(
        get_input_error([] {
            parse_entry(R"("target": "x", "kind": "crash", "rule": "target.crash", "needs": [], "stage": "vertex")");
        }),
        "unknown stage \"vertex\""));
}

}  // namespace
}  // namespace rayfuzz::test
