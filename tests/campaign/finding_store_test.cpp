#include "campaign/finding_store.h"

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

TEST(FindingStore, OnlyAPrecisionBugIsSharedThroughAnotherCaseOfTheReferenceBuild) {
    for (const FailureKind kind : {FailureKind::precision, FailureKind::wrong_result}) {
        const Signature signature{
            .kind = kind, .rule = Rule::trace_complete, .symptom = Symptom::lost_hit, .trigger = {Feature::tmax}};
        rayfuzz::Run run{.targets = {{.target_description = {"vulkan"}}}};
        const Baseline baseline;
        NullRunStorage storage;
        FindingStore store(run, baseline, storage);
        store.add(0, {.id = "a",
                      .target_description = {"vulkan"},
                      .signature = signature,
                      .batch = Batch(1),
                      .minimized = true,
                      .comparison = BuildComparison::regression});
        EXPECT_EQ(run.count_new_findings(), 1);
        store.add_reference_failure(0, signature);
        EXPECT_EQ(run.count_new_findings(), kind == FailureKind::precision ? 0 : 1);
    }
}

TEST(FindingStore, ForgettingAPendingFindingKeepsAMinimizedOneWithItsId) {
    rayfuzz::Run run{.targets = {{.target_description = {"vulkan"}}}};
    const Baseline baseline;
    NullRunStorage storage;
    FindingStore store(run, baseline, storage);
    store.add(0, {.id = "a", .target_description = {"vulkan"}, .batch = Batch(1), .minimized = true});
    store.forget_pending("a");
    EXPECT_EQ(run.count_new_findings(), 1);
}

TEST(FindingStore, AGeneratedProgramGetsOneUnfinishedFinding) {
    rayfuzz::Run run{.targets = {{.target_description = {"vulkan"}}}};
    const Baseline baseline;
    NullRunStorage storage;
    FindingStore store(run, baseline, storage);
    const auto add_failure = [&](Rule rule, std::uint32_t program_seed) {
        store.add_unfinished(
            0, {.id = std::string(get_name(rule)),
                .target_description = {"vulkan"},
                .signature = {.kind = FailureKind::wrong_result, .rule = rule, .symptom = get_symptom(rule)},
                .batch = {{.program = {.transformations = {{.seed = program_seed}}}}}});
    };
    add_failure(Rule::trace_complete, 1);
    add_failure(Rule::end_shader, 1);
    EXPECT_EQ(run.count_new_findings(), 1);
    EXPECT_EQ(run.targets[0].failures_not_triaged, 1);
    add_failure(Rule::end_shader, 2);
    EXPECT_EQ(run.count_new_findings(), 2);
}

}  // namespace
}  // namespace rayfuzz::test
