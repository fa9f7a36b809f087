// Merging, baseline states and baseline updates, without running a target.
#include "campaign/baseline_results.h"
#include "campaign/campaign_clock.h"
#include "campaign/merge.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using CampaignRun = rayfuzz::Run;

Finding make_test_finding(Feature feature) {
    const Signature signature{.rule = Rule::trace_closest, .symptom = Symptom::lost_hit, .trigger = {feature}};
    return {.id = signature.get_id("vulkan"),
            .target_description = {"vulkan:driver=new.json"},
            .signature = signature,
            .batch = {{.rays = {{.direction = {0, 0, 1}}}}},
            .minimized = true};
}

CampaignRun make_shard(std::uint32_t number, std::uint64_t seed, std::vector<Finding> findings = {}) {
    return {.seed = seed,
            .shard = {number, 2},
            .complete = true,
            .targets = {{.target_description = {"vulkan:driver=new.json"},
                         .counters = {.scenes = 300, .rays_checked = 1000}}},
            .findings = std::move(findings)};
}

TEST(Merge, AddsTheCountsAndKeepsOneFindingForEachBug) {
    CampaignRun first = make_shard(1, 7, {make_test_finding(Feature::compact)});
    CampaignRun second = make_shard(2, 7, {make_test_finding(Feature::compact), make_test_finding(Feature::clone)});
    first.targets[0].add_held_back({Feature::compact}, 200);
    second.targets[0].add_held_back({Feature::compact}, 50);
    const CampaignRun merged = merge_runs({first, second});
    EXPECT_TRUE(merged.complete);
    EXPECT_EQ(merged.targets.at(0).counters.scenes, 600);
    EXPECT_EQ(merged.targets[0].held_back.at(0).scene_count, 250);
    ASSERT_EQ(merged.findings.size(), 2);
    EXPECT_EQ(merged.findings[0].occurrence_count, 2);
}

TEST(Merge, RefusesShardsOfOneCampaignWithDifferentSeeds) {
    EXPECT_TRUE(contains(get_input_error([] { merge_runs({make_shard(1, 7), make_shard(2, 8)}); }), "has the seed 8"));
    EXPECT_TRUE(merge_runs({make_shard(1, 7), make_shard(2, 7), make_shard(1, 8), make_shard(2, 8)}).complete);
    EXPECT_TRUE(contains(get_input_error([] { merge_runs({make_shard(1, 7), make_shard(1, 7)}); }), "twice"));
    EXPECT_EQ(merge_runs({make_shard(1, 7)}).warnings, std::vector<std::string>{"1 of 2 shards are missing"});
}

TEST(Merge, AShardWithoutAVerdictLeavesTheMergedRunWithoutOne) {
    CampaignRun idle = make_shard(2, 7);
    idle.targets[0].counters = {};
    EXPECT_TRUE(merge_runs({make_shard(1, 7), idle}).targets.at(0).could_not_run());
}

TEST(Merge, AnEntryThatAnyShardReproducedIsNotGone) {
    CampaignRun first = make_shard(1, 7);
    CampaignRun second = make_shard(2, 7);
    first.entry_results = {{.id = "a", .state = EntryState::gone}, {.id = "b", .state = EntryState::not_seen}};
    second.entry_results = {{.id = "a", .state = EntryState::reproduced}, {.id = "b", .state = EntryState::gone}};
    const CampaignRun merged = merge_runs({first, second});
    ASSERT_EQ(merged.entry_results.size(), 2);
    EXPECT_EQ(merged.entry_results[0].state, EntryState::reproduced);
    EXPECT_EQ(merged.entry_results[1].state, EntryState::gone);
}

TEST(ApplyBaseline, GivesEachEntryThatAppliesOneState) {
    Baseline baseline;
    for (const Feature feature : {Feature::compact, Feature::clone, Feature::update, Feature::tmin})
        baseline.push_back(make_baseline_entry(make_test_finding(feature)));
    baseline[3].target = "dxr";
    CampaignRun run = make_shard(1, 7, {make_test_finding(Feature::compact)});
    run.targets[0].passed_entry_ids = {baseline[1].id};
    apply_baseline(run, baseline);
    EXPECT_EQ(run.count_new_findings(), 0);
    ASSERT_EQ(run.entry_results.size(), 3);
    EXPECT_EQ(run.entry_results[0].state, EntryState::reproduced);
    EXPECT_EQ(run.entry_results[1].state, EntryState::gone);
    EXPECT_EQ(run.entry_results[2].state, EntryState::not_seen);
}

TEST(ApplyBaseline, AnEntryWhoseCasePassesMatchesNothing) {
    CampaignRun run = make_shard(1, 7, {make_test_finding(Feature::compact)});
    const Baseline baseline{make_baseline_entry(run.findings[0])};
    run.targets[0].passed_entry_ids = {baseline[0].id};
    apply_baseline(run, baseline);
    EXPECT_EQ(run.count_new_findings(), 1);
    EXPECT_EQ(run.entry_results.at(0).state, EntryState::gone);
}

TEST(ApplyBaseline, AFindingWithASupersetOfAKnownTriggerIsNewAndPossiblyRelated) {
    CampaignRun run = make_shard(1, 7, {make_test_finding(Feature::compact), make_test_finding(Feature::clone)});
    run.findings[1].signature.trigger.add(Feature::compact);
    apply_baseline(run, {make_baseline_entry(run.findings[0])});
    EXPECT_FALSE(run.findings[1].known);
    EXPECT_EQ(run.findings[1].related_ids, std::vector{run.findings[0].id});
}

TEST(UpdateBaseline, KeepsCommentsNotesAndTheDriverKey) {
    const std::string kept =
        R"({"id": "kept", "note": "ticket 12", "target": "vulkan", "kind": "wrong_result", "rule": "trace.closest", "needs": ["compact"]})";
    const std::string text = "// The team's bugs.\n{\"driver\": \"26.2\", \"known\": [\n" + kept + R"(, // Still open.
        {"id": "fixed", "target": "vulkan", "kind": "crash", "rule": "target.crash", "needs": ["library"]}]})";
    CampaignRun run = make_shard(1, 7, {make_test_finding(Feature::compact), make_test_finding(Feature::clone)});
    run.targets[0].passed_entry_ids = {"fixed"};
    const BaselineUpdate update = update_baseline(text, run);
    EXPECT_TRUE(update.text.starts_with("// The team's bugs.\n{\"driver\": \"26.2\", \"known\": [\n" + kept +
                                        ", // Still open."))
        << update.text;
    const Baseline updated = read_baseline(JsonNode(parse_json(update.text)));
    ASSERT_EQ(updated.size(), 2);
    EXPECT_EQ(updated[1].id, run.findings[1].id);
    EXPECT_EQ(updated[1].target, "vulkan");
    EXPECT_EQ(update_baseline(update.text, run).text, update.text);
}

TEST(CampaignClock, AResumedRunGivesReplaysHalfOfTheTimeThatIsLeft) {
    const CampaignClock clock({.time_limit = 8000, .seconds = 7000});
    EXPECT_NEAR(Seconds(clock.get_end() - clock.get_replay_end()).count(), 500, 1);
}

}  // namespace
}  // namespace rayfuzz::test
