#include "scene/io/case_io.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class Campaign : public CommandTest {
protected:
    Json fuzz(int status, const std::string& arguments, const std::string& out = "out") const {
        expect(status, "rayfuzz fuzz --no-corpus --out " + out + " " + arguments);
        return read_output_json(out + "/summary.json");
    }

    /// Returns a script that starts a run in the background and waits until it has a finding.
    static std::string make_background_run_script(const std::string& arguments) {
        return "rayfuzz fuzz --no-corpus --out out " + arguments +
               " >log 2>&1 & run=$!\nuntil grep -qs '\"minimized\": true' out/summary.json; do sleep 0.05; done\n";
    }

    static std::string format_counts(const Json& summary) {
        const Json& target = summary["targets"][0];
        return format_json_line(
            {target["scenes"], target["rays_checked"], target["rays_undecided"], target["flag_combinations_met"]});
    }
};

TEST_F(Campaign, SurvivesCrashesHangsAndRunawayAllocations) {
    for (const auto& [fault, kind, need] : {std::tuple{"crash", "crash", "empty_blas"},
                                            {"hang", "hang", "null_tlas"},
                                            {"runaway_allocation", "crash", "empty_tlas"}}) {
        const Json summary = fuzz(
            1,
            std::string("--scenes 400 --timeout 2 --jobs 1 --time 100 --fail-fast --seed 1 --target reference:fault=") +
                fault);
        ASSERT_FALSE(summary["findings"].empty()) << fault;
        EXPECT_EQ(summary["findings"][0]["kind"], kind);
        EXPECT_EQ(summary["findings"][0]["needs"], Json::array({need}));
    }
    EXPECT_EQ(fuzz(1, "--scenes 300 --seed 1 --target reference:fault=crash")["targets"][0]["scenes"], 300);
}

TEST_F(Campaign, KeepsTheNeighbouringRayThatABugNeeds) {
    const Json finding =
        fuzz(1, "--scenes 32 --seed 1 --jobs 1 --target reference:fault=flags_of_previous_lane")["findings"][0];
    EXPECT_EQ(load_batch(directory / "out" / finding["case"].get<std::string>()).back().rays.size(), 2);
}

TEST_F(Campaign, LeavesNoBuildStepThatABugDoesNotNeed) {
    for (const Json& finding :
         Json(fuzz(1, "--scenes 600 --seed 1 --target reference:fault=nested_trace_clobbers_attributes")["findings"])) {
        EXPECT_EQ(finding["needs"], Json::array({"deep_program", "nested_trace", "reads_attributes"}));
    }
}

TEST_F(Campaign, SaysWhoAgreesWithTheOracle) {
    const Json finding = fuzz(
        1, "--scenes 64 --seed 1 --target reference:fault=closest_hit_not_skipped --target reference")["findings"][0];
    EXPECT_EQ(finding["other_targets"][0]["verdict"], "agrees_with_oracle");
}

TEST_F(Campaign, ABaselineKeepsKnownFindingsGreenOnOtherSeeds) {
    const std::string faulty = " --scenes 200 --target reference:fault=instance_id_has_16_bits";
    const Json first = fuzz(1, "--seed 1" + faulty, "first");
    expect(
        0,
        R"(rayfuzz baseline first -o known.json && sed -i 's/"note": ""/"note": "ticket 12"/; s/"target": "[^"]*"/"target": "reference"/' known.json)");
    const Json second = fuzz(0, "--seed 2 --baseline known.json" + faulty);
    EXPECT_EQ(second["findings"][0]["id"], first["findings"][0]["id"]);
    EXPECT_EQ(second["findings"][0]["note"], "ticket 12");
    EXPECT_EQ(
        fuzz(
            1,
            "--seed 2 --scenes 200 --baseline known.json --target reference:fault=closest_hit_not_skipped")["findings"]
                                                                                                           [0]["known"],
        false);

    expect(0,
           "rayfuzz fuzz --target reference --scenes 1 --baseline known.json --out fixed && rayfuzz baseline fixed -o "
           "known.json");
    EXPECT_EQ(read_output_json("fixed/summary.json")["gone"].size(), 1);
    EXPECT_EQ(read_output_json("known.json")["known"].size(), 0);
}

TEST_F(Campaign, AKnownBugDoesNotHideOneInsideItsTrigger) {
    const std::string known = "reference:fault=rejected_report_keeps_attributes";
    fuzz(1, "--seed 1 --scenes 600 --target " + known, "first");
    expect(0, "rayfuzz baseline first -o known.json");
    fuzz(0, "--seed 2 --scenes 300 --baseline known.json --target " + known);
    fuzz(0, "--seed 2 --scenes 300 --target " + known + " --against " + known + ",api=pipeline");
    const std::string both_faults =
        "--seed 2 --time 100 --fail-fast --target " + known + "+nested_trace_clobbers_attributes ";
    for (const std::string& option : {std::string("--baseline known.json"), "--against " + known}) {
        const Json summary = fuzz(1, both_faults + option);
        for (const Json& finding : summary["findings"])
            EXPECT_EQ(static_cast<bool>(contains(finding["needs"].dump(), "nested_trace")),
                      !finding["known"].get<bool>())
                << finding;
    }
}

TEST_F(Campaign, RefusesAReferenceBuildThatCannotShowARegression) {
    EXPECT_TRUE(contains(expect(2, "rayfuzz fuzz --target reference --against reference").err, "the target itself"));
    EXPECT_TRUE(contains(expect(2, "rayfuzz fuzz --target reference --target embree --against reference:seed=1").err,
                         "one for each target"));
}

TEST_F(Campaign, AWrongIndexIsOneFinding) {
    const Json findings = fuzz(1, "--seed 1 --scenes 200 --target reference:fault=geometry_index_zero")["findings"];
    ASSERT_EQ(findings.size(), 1) << findings;
    EXPECT_EQ(findings[0]["symptom"], "wrong_geometry_index");
}

TEST_F(Campaign, ACrashCarriesItsCallAndStack) {
    const Json finding = fuzz(1, "--seed 1 --time 100 --fail-fast --target reference:fault=crash")["findings"][0];
    EXPECT_EQ(finding["api_call"], "TraceRay");
    EXPECT_FALSE(finding["stack"].empty());
}

TEST_F(Campaign, TheSummarySaysWhatSteeringHeldBackAndWhereTheTimeWent) {
    const Json target =
        fuzz(1, "--scenes 1000 --jobs 1 --target reference:fault=closest_hit_not_skipped")["targets"][0];
    EXPECT_EQ(target["held_back"][0]["features"], Json::array({"skip_closest_hit"}));
    EXPECT_GT(target["held_back"][0]["scenes"], 0);
    for (const char* activity : {"tracing", "checking", "triage"})
        EXPECT_GT(target["job_seconds"][activity], 0) << activity;
    EXPECT_TRUE(contains(read_output_text("out/summary.md"), "held back"));
}

TEST_F(Campaign, ReplaysACorpusFirstAndKeepsEarlierFindings) {
    const Json first = fuzz(1, "--seed 1 --scenes 64 --target reference:fault=closest_hit_not_skipped");
    expect(1,
           "rayfuzz fuzz --target reference:fault=closest_hit_not_skipped --scenes 1 --jobs 1 --corpus out --out out");
    EXPECT_EQ(read_output_json("out/summary.json")["findings"][0]["source"], "corpus");
    EXPECT_TRUE(fs::exists(directory / "out/earlier/1" / first["findings"][0]["case"].get<std::string>()));
}

TEST_F(Campaign, ShardsCoverTheSameCasesAsOneRun) {
    const std::string common = " --seed 5 --scenes 203 --target reference:fault=instance_id_has_16_bits";
    const Json whole = fuzz(1, "--jobs 1" + common);
    for (const char* shard : {"1", "2", "3"}) fuzz(1, std::string("--shard ") + shard + "/3" + common, shard);
    expect(1, "rayfuzz merge 1 2 3 --out merged");
    EXPECT_EQ(format_counts(read_output_json("merged/summary.json")), format_counts(whole));
    EXPECT_EQ(read_output_json("merged/summary.json")["findings"].size(), whole["findings"].size());
    EXPECT_TRUE(contains(expect(1, "rayfuzz merge 1 3 --out partial").out, "1 of 3 shards are missing"));
    EXPECT_TRUE(contains(expect(2, "rayfuzz merge 1 1 --out twice").err, "twice"));
}

TEST_F(Campaign, AShardThatChecksNothingHasNoVerdict) {
    fuzz(3, "--target reference --scenes 1 --shard 2/2");
    EXPECT_TRUE(contains(read_output_text("out/junit.xml"), "<error"));
}

TEST_F(Campaign, TerminationWritesACompleteSetOfReports) {
    expect(1, make_background_run_script("--time 100 --target reference:fault=closest_hit_not_skipped") +
                  "kill -TERM $run; wait $run");
    EXPECT_EQ(read_output_json("out/summary.json")["complete"], false);
    EXPECT_TRUE(contains(read_output_text("out/index.html"), "SKIP_CLOSEST_HIT_SHADER"));
}

TEST_F(Campaign, AKilledRunLeavesNoWorkerAndResumes) {
    const std::string arguments = "--seed 1 --scenes 8000 --jobs 2 --target reference:fault=instance_id_has_16_bits";
    expect(0, make_background_run_script(arguments) +
                  R"(workers=$(cat /proc/$run/task/*/children); kill -KILL $run; [ "$workers" ] || exit 9
        for w in $workers; do until [ ! -e /proc/$w ] || grep -qs zombie /proc/$w/status; do sleep 0.05; done; done)");
    EXPECT_EQ(read_output_json("out/summary.json")["complete"], false);
    const Json resumed = fuzz(1, "--resume " + arguments);
    EXPECT_EQ(resumed["findings"].size(), 1);
    EXPECT_EQ(format_counts(resumed), format_counts(fuzz(1, arguments, "whole")));
}

TEST_F(Campaign, BeingSuspendedIsNoHang) {
    expect(0, R"(rayfuzz fuzz --target reference --timeout 3 --time 100 --jobs 1 --no-corpus --out out & run=$!
        until grep -qs '"scenes": [1-9]' out/summary.json; do sleep 0.05; done
        worker=$(cat /proc/$run/task/*/children)
        kill -STOP -- -$worker; sleep 0.2; kill -STOP $run; sleep 6
        kill -CONT $run; sleep 0.2; kill -CONT -- -$worker; sleep 0.2
        kill -TERM $run; wait $run)");
    EXPECT_EQ(read_output_json("out/summary.json")["findings"], Json::array());
}

TEST_F(Campaign, ABusyMachineIsNoHang) {
    if (!fs::exists("/proc/self/schedstat")) GTEST_SKIP() << "the kernel keeps no scheduling statistics";
    // The worker gets a hundredth of one core.
    expect(0, R"(taskset -pc $(taskset -pc $$ | grep -o '[0-9]*$') $$; timeout 100 yes >/dev/null & hog=$!
        nice -n 19 rayfuzz fuzz --target reference --timeout 1 --seed 1 --scenes 32 --jobs 1 --no-corpus --out out
        status=$?; kill $hog; exit $status)");
}

TEST_F(Campaign, AFullDiskLeavesNothingHalfWritten) {
    const std::string arguments = "--seed 1 --scenes 128 --jobs 1 --target reference:fault=instance_id_has_16_bits";
    EXPECT_TRUE(contains(run_script("ulimit -f 20; rayfuzz fuzz --no-corpus --out out " + arguments).err, "--resume"));
    EXPECT_EQ(list_directory(directory / "out/findings").size(), 0);
    EXPECT_EQ(fuzz(1, "--resume " + arguments)["targets"][0]["scenes"], 128);
}

}  // namespace
}  // namespace rayfuzz::test
