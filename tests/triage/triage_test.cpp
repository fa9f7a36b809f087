#include "triage/triage.h"

#include "generators/generate.h"
#include "platform/temporary_directory.h"
#include "tests/support/helpers.h"
#include "tests/triage/in_process_executor.h"
#include "triage/finding_io.h"
#include "triage/regression.h"

namespace rayfuzz::test {
namespace {

using CaseFilter = std::function<bool(const Case&)>;

/// Returns the first failure in the cases of `seed` that `filter` accepts.
Finding find_failure(
    Executor& executor, std::uint64_t seed = 1, const CaseFilter& filter = [](const Case&) { return true; }) {
    CaseStream stream(seed, executor.get_info().capabilities, {}, SceneSize::small);
    for (std::uint64_t index = 0; index < 100'000; ++index) {
        const Batch batch{stream.at(index)};
        if (!filter(batch[0])) continue;
        const ExecutionResult result = executor.run_cases(batch);
        if (!result.get_failures().empty())
            return make_finding(executor, batch, result.get_failures()[0], Source::generated);
    }
    throw std::runtime_error("no case fails on " + executor.get_spec());
}

Finding triage_first_failure(Executor& executor, std::uint64_t seed = 1, const TriageOptions& options = {}) {
    return triage_finding(executor, find_failure(executor, seed), options).finding;
}

auto crash_on(Feature feature, const Failure& crash) {
    return [=](std::span<const Case> cases) {
        return get_features(cases).has(feature) ? std::optional(crash) : std::nullopt;
    };
}

TEST(Triage, MinimizesAFailureToItsTrigger) {
    InProcessExecutor executor("fault=index_offset_ignored");
    const Finding finding = triage_first_failure(executor);
    EXPECT_TRUE(finding.minimized);
    EXPECT_EQ(finding.signature.trigger, Features({Feature::indices, Feature::buffer_padding}));
    EXPECT_EQ(finding.signature.symptom, Symptom::lost_hit);
    EXPECT_EQ(finding.signature.primitive_type, PrimitiveKind::triangle);
    EXPECT_EQ(finding.get_scene().get_primitive_count(), 1);
    EXPECT_EQ(finding.rate.failed, 3);
}

TEST(Triage, GivesEverySeedTheSameSignature) {
    for (const char* fault :
         {"fault=geometry_index_zero", "fault=mirrored_instance_flips_facing", "fault=update_copy_drops_opacity"}) {
        InProcessExecutor executor(fault);
        const Finding first = triage_first_failure(executor);
        for (std::uint64_t seed = 2; seed <= 4; ++seed)
            EXPECT_EQ(triage_first_failure(executor, seed).id, first.id) << fault << " " << seed;
    }
}

TEST(Triage, NamesTheWrongValueAndItsStage) {
    InProcessExecutor wrong_index("fault=geometry_index_zero");
    EXPECT_EQ(triage_first_failure(wrong_index).signature.get_title(),
              "GeometryIndex() is wrong in the any hit shader");
    InProcessExecutor wrong_builtin("fault=object_ray_wrong_in_closest_hit");
    EXPECT_EQ(triage_first_failure(wrong_builtin).signature.stage, Stage::closest_hit);
}

TEST(Triage, TestsBothTypesOfPrimitive) {
    const auto get_type = [](std::string_view faults) {
        InProcessExecutor executor(faults);
        return triage_first_failure(executor).signature.primitive_type;
    };
    EXPECT_EQ(get_type("fault=end_search_goes_on"), PrimitiveKind::triangle);
    EXPECT_EQ(get_type("fault=mask_lost_for_boxes"), PrimitiveKind::box);
    EXPECT_EQ(get_type("fault=instance_id_has_16_bits"), std::nullopt);
}

TEST(Triage, DoesNotConvertANewBugIntoAKnownBugOfTheOtherPrimitiveType) {
    InProcessExecutor known_executor("fault=mask_lost_for_boxes");
    const Finding known = triage_first_failure(known_executor);
    InProcessExecutor executor("fault=mask_lost_for_boxes+mask_ignored_with_high_bits");
    const auto has_no_boxes = [](const Case& scene) { return !get_features(scene).has(Feature::boxes); };
    const TriageResult result =
        triage_finding(executor, find_failure(executor, 1, has_no_boxes), {.known_signatures = {known.signature}});
    EXPECT_FALSE(result.duplicate_of);
    EXPECT_TRUE(result.finding.signature.trigger.has(Feature::high_bits));
    EXPECT_TRUE(known_executor.run_cases(result.finding.batch).get_failures().empty());
}

TEST(Triage, MovesEveryConstantFlagIntoTheRay) {
    InProcessExecutor executor("fault=closest_hit_not_skipped");
    const Batch batch{parse_case(R"({"format": 1, "constant_flags": ["SKIP_CLOSEST_HIT_SHADER", "FORCE_OMM_2_STATE"],
        "blas": [{"geometries": [{"triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]]]}]}],
        "instances": [{"blas": 0}], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1]}]})")};
    const Finding finding =
        make_finding(executor, batch, executor.run_cases(batch).get_failures().at(0), Source::generated);
    EXPECT_EQ(triage_finding(executor, finding, {}).finding.signature.trigger, Features{Feature::skip_closest_hit});
}

TEST(Triage, StopsEarlyAtAKnownSignature) {
    InProcessExecutor executor("fault=instance_id_has_16_bits");
    const Finding known = triage_first_failure(executor);
    const int full_run_count = executor.run_count;
    Finding second = find_failure(executor, 2);
    executor.run_count = 0;
    const TriageResult result = triage_finding(executor, std::move(second), {.known_signatures = {known.signature}});
    EXPECT_TRUE(result.duplicate_of) << signature_to_json(known.signature)
                                     << signature_to_json(result.finding.signature);
    EXPECT_LT(executor.run_count, full_run_count);
}

TEST(Triage, ASupersetOfAKnownTriggerIsNotADuplicate) {
    InProcessExecutor known_bug("fault=rejected_report_keeps_attributes");
    InProcessExecutor second_bug("fault=nested_trace_clobbers_attributes");
    const TriageResult result = triage_finding(second_bug, find_failure(second_bug),
                                               {.known_signatures = {triage_first_failure(known_bug).signature}});
    EXPECT_FALSE(result.duplicate_of);
    EXPECT_TRUE(result.finding.signature.trigger.has(Feature::nested_trace));
}

TEST(Triage, ACrashInPipelineCreationLosesItsSceneInOneStep) {
    InProcessExecutor executor;
    const auto crash = crash_on(Feature::boxes, make_crash("vkCreateRayTracingPipelinesKHR", {"compile"}));
    executor.inject_failure = crash;
    const Finding finding = find_failure(executor);
    ASSERT_GT(finding.get_scene().get_primitive_count(), 2);
    int large_run_count = 0;
    executor.inject_failure = [&](std::span<const Case> cases) {
        large_run_count += cases[0].get_primitive_count() > 2 ? 1 : 0;
        return crash(cases);
    };
    EXPECT_TRUE(triage_finding(executor, finding, {}).finding.minimized);
    EXPECT_EQ(large_run_count, 2);  // The runs that confirm the crash.
}

TEST(Triage, ACrashSignatureHasItsCallAndTopFrames) {
    InProcessExecutor executor;
    executor.inject_failure = crash_on(
        Feature::boxes, make_crash("vkCreateRayTracingPipelinesKHR", {"libdriver.so.1.2+0x10", "libdriver.so.1.2+0x48",
                                                                      "lower_reports", "compile_stage", "main"}));
    const Signature signature = triage_first_failure(executor).signature;
    EXPECT_EQ(signature.top_frames, std::vector<std::string>({"libdriver.so", "lower_reports", "compile_stage"}));
    EXPECT_EQ(signature.get_title(),
              "Crash in vkCreateRayTracingPipelinesKHR (libdriver.so), given a procedural primitive");
}

TEST(Triage, MinimizesACrashInABlasThatNoInstanceUses) {
    InProcessExecutor executor;
    executor.inject_failure = crash_on(Feature::empty_blas, make_crash("build", {}));
    const Batch batch{{.blas = {Blas{}}, .rays = {{.direction = {0, 0, 1}, .tmin = 1}}}};
    const Finding seen =
        make_finding(executor, batch, executor.run_cases(batch).get_failures().at(0), Source::generated);
    EXPECT_EQ(triage_finding(executor, seen, {}).finding.signature.trigger, Features{Feature::empty_blas});
}

TEST(Triage, AFailureThatComesAndGoesIsFlaky) {
    InProcessExecutor executor;
    int call_count = 0;
    executor.inject_failure = [&](std::span<const Case> cases) {
        const bool fails = get_features(cases).has(Feature::null_instance) && call_count++ % 2 == 0;
        return fails ? std::optional(make_crash("build", {})) : std::nullopt;
    };
    const Signature signature = triage_first_failure(executor).signature;
    EXPECT_EQ(signature.reproducibility, Reproducibility::sometimes);
    EXPECT_EQ(signature.trigger, Features{Feature::null_instance});
}

TEST(Triage, AFailureThatNeverRepeatsHasNoTrigger) {
    InProcessExecutor executor;
    executor.inject_failure = [&](std::span<const Case>) {
        return executor.run_count == 1 ? std::optional(make_crash("build", {})) : std::nullopt;
    };
    const Signature signature = triage_first_failure(executor).signature;
    EXPECT_EQ(signature.get_title(), "Crash in build, once and not again");
    EXPECT_TRUE(signature.trigger.empty());
}

TEST(Triage, DetectsADependenceOnUndefinedMemory) {
    InProcessExecutor executor("fault=dirty_scratch_fast_build");
    EXPECT_TRUE(triage_first_failure(executor).signature.reads_undefined_memory);
}

TEST(Triage, KeepsTheFindingWhenTheTargetStopsWorking) {
    InProcessExecutor executor("fault=closest_hit_not_skipped");
    Finding finding = find_failure(executor);
    executor.run_count = 0;
    executor.inject_failure = [&](std::span<const Case>) -> std::optional<Failure> {
        if (executor.run_count > 6) throw TargetError("the device is gone");
        return std::nullopt;
    };
    const TriageResult result = triage_finding(executor, std::move(finding), {});
    EXPECT_THROW(std::rethrow_exception(result.error), TargetError);
    EXPECT_FALSE(result.finding.minimized);
    EXPECT_TRUE(result.finding.signature.trigger.has(Feature::skip_closest_hit));
    EXPECT_EQ(run_cross_check(executor, result.finding).verdict, CrossCheckResult::Verdict::cannot_run);
}

TEST(Triage, CrossChecksSayWhoAgreesWithTheOracle) {
    using enum CrossCheckResult::Verdict;
    InProcessExecutor faulty("fault=closest_hit_not_skipped");
    InProcessExecutor correct;
    const Finding finding = triage_first_failure(faulty);
    EXPECT_EQ(run_cross_check(correct, finding).verdict, agrees_with_oracle);
    EXPECT_EQ(run_cross_check(faulty, finding).verdict, fails_alike);
    correct.inject_failure = crash_on(Feature::skip_closest_hit, make_crash("trace", {}));
    EXPECT_EQ(run_cross_check(correct, finding).verdict, fails_otherwise);
}

TEST(Regression, IsMinimizedInsideTheTriggerOfAKnownBug) {
    InProcessExecutor previous("fault=mirrored_instance_flips_facing");
    InProcessExecutor current("fault=mirrored_instance_flips_facing+forced_mirrored_mask_lost");
    Finding seen = find_failure(current, 1,
                                [&](const Case& scene) { return !find_regressions(current, previous, scene).empty(); });
    seen.failure = find_regressions(current, previous, seen.get_scene())[0];
    seen = make_finding(current, seen.batch, seen.failure, Source::generated);
    seen.comparison = BuildComparison::regression;
    const Finding finding = triage_finding(current, seen, {.reference = &previous}).finding;
    EXPECT_EQ(finding.comparison, BuildComparison::regression);
    EXPECT_TRUE(finding.signature.trigger.includes({Feature::mirrored_instance, Feature::instance_force_opaque}));
    EXPECT_TRUE(previous.run_cases(finding.batch).get_failures().empty());
}

TEST(Regression, AMemoryBugThatReducesToASharedOneIsItsDuplicate) {
    // Both builds crash on a mask in zeroed memory. The previous one passes by chance if there is also a finite TMax.
    const auto make_crashing_build = [](InProcessExecutor& executor, Features passing_features) {
        executor.inject_failure = [=](std::span<const Case> cases) {
            const Features features = get_features(cases);
            const bool crashes = features.has(Feature::masks) && (features & passing_features).empty();
            return crashes ? std::optional(make_crash("trace", {"traverse"})) : std::nullopt;
        };
    };
    InProcessExecutor previous;
    InProcessExecutor current;
    make_crashing_build(previous, {Feature::dirty_memory, Feature::tmax});
    make_crashing_build(current, {Feature::dirty_memory});
    const Signature shared = triage_first_failure(previous).signature;
    ASSERT_TRUE(shared.is_unstable());
    Finding seen = find_failure(current, 1,
                                [&](const Case& scene) { return !find_regressions(current, previous, scene).empty(); });
    seen.comparison = BuildComparison::regression;
    EXPECT_TRUE(triage_finding(current, seen, {.known_signatures = {shared}, .reference = &previous}).duplicate_of);
}

TEST(Regression, ABugThatBothBuildsHaveIsShared) {
    InProcessExecutor previous("fault=closest_hit_not_skipped");
    InProcessExecutor current("fault=closest_hit_not_skipped");
    const Finding finding = triage_first_failure(current, 1, {.reference = &previous});
    EXPECT_EQ(finding.comparison, BuildComparison::shared);
    EXPECT_TRUE(find_regressions(current, previous, finding.original[0]).empty());
}

TEST(Regression, ACrashOnAnotherRayOfTheReferenceBuildHidesNothing) {
    InProcessExecutor previous;
    previous.inject_failure = crash_on(Feature::several_rays, make_crash("trace", {}));
    InProcessExecutor current("fault=closest_hit_not_skipped");
    const Finding seen =
        find_failure(current, 1, [](const Case& scene) { return scene.rays.size() > 2 && !scene.program.deep; });
    EXPECT_FALSE(find_regressions(current, previous, seen.get_scene()).empty());
    EXPECT_FALSE(fails_on_reference(previous, seen.batch, seen.failure));
}

TEST(FindingFiles, ReadBackAsWritten) {
    InProcessExecutor wrong_value("fault=query_t_shifted_by_tmin");
    InProcessExecutor crashing;
    crashing.inject_failure = crash_on(Feature::boxes, make_crash("build", {"a", "b"}));
    const TemporaryDirectory directory("rayfuzz-test");
    for (InProcessExecutor* executor : {&wrong_value, &crashing}) {
        Finding finding = triage_first_failure(*executor);
        finding.cross_checks = {run_cross_check(*executor, finding)};
        finding.comparison = BuildComparison::regression;
        finding.related_ids = {"other"};
        finding.pins.add("second_commit=" +
                         std::string(get_description(Ambiguity::second_commit).interpretations[0].name));
        write_directory(directory.get_path() / finding.id, serialize_finding(finding));
        EXPECT_EQ(serialize_finding(load_finding(directory.get_path() / finding.id)), serialize_finding(finding));
    }
}

}  // namespace
}  // namespace rayfuzz::test
