#include "fuzzers/round/round.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class Guided : public CommandTest {
protected:
    void SetUp() override {
        CommandTest::SetUp();
        if (!fs::exists(get_executable_path().replace_filename("rayfuzz-libfuzzer")))
            GTEST_SKIP() << "rayfuzz-libfuzzer is not built";
    }

    static constexpr const char* guided_command = "rayfuzz guided --seed 1 --jobs 1 --no-corpus --out out ";
};

TEST_F(Guided, TheDistilledCorpusPassesUnderSanitizers) {
    if (!fs::exists(get_source_path("build-instrumented/rayfuzz-libfuzzer")))
        GTEST_SKIP() << "`./run test` makes the instrumented build";
    const auto run_inputs = [&](const std::string& harness, const std::string& input_directory) {
        const CommandResult result = expect(
            0, "cd \"$SOURCE\"; export RAYFUZZ_HARNESS=" + harness +
                   "; build-instrumented/rayfuzz-libfuzzer -exact_artifact_path=/dev/null " + input_directory + "/*");
        EXPECT_TRUE(contains(result.err, "Executed"));
    };
    for (const std::string harness : {"reference", "embree"}) run_inputs(harness, "corpus/seeds");
    for (const std::string harness : {"case", "trace", "protocol"})
        run_inputs(harness, "tests/parser_inputs/" + harness);
}

TEST_F(Guided, CrashesBecomeOrdinaryFindings) {
    expect(1, guided_command + std::string("--target reference:fault=crash --time 100 --fail-fast"));
    EXPECT_EQ(read_output_json("out/summary.json")["findings"][0]["needs"], Json::array({"empty_blas"}));
}

// Every failure of the second fault has the trigger and the rule of the first, so only minimization tells them apart.
TEST_F(Guided, FindsABugBehindTheTriggerOfAKnownOne) {
    const std::string target = " --target reference:fault=mask_lost_for_boxes";
    expect(1, "rayfuzz fuzz --no-corpus --seed 1 --scenes 100 --jobs 1 --out known" + target);
    expect(0, "rayfuzz baseline known --baseline baseline.json");
    expect(1, "rayfuzz guided --seed 1 --jobs 1 --out out --time 150 --fail-fast --baseline baseline.json" + target +
                  "+mask_ignored_with_high_bits");
    const Json findings = read_output_json("out/summary.json")["findings"];
    EXPECT_EQ(findings.at(0)["known"], true);
    EXPECT_EQ(findings.at(1)["known"], false);
    EXPECT_TRUE(
        contains(format_json_line({findings.at(1)["needs"], findings.at(1).value("variants", Json())}), "high_bits"));
}

TEST_F(Guided, FollowsTheCoverageOfAnInstrumentedDriver) {
    if (!can_run("embree")) GTEST_SKIP() << "this needs Embree";
    // The dynamic loader cannot preload a path that has a space.
    const std::string preload = R"(cp "$BIN"/libinstrumented-driver.so .; LD_PRELOAD=./libinstrumented-driver.so )";
    const CommandResult result = expect(1, preload + guided_command + "--target embree --time 150 --fail-fast");
    EXPECT_TRUE(contains(result.err, "following the coverage of \"libinstrumented-driver.so\""));
    const Json finding = read_output_json("out/summary.json")["findings"][0];
    EXPECT_EQ(finding["api_call"], "rtcSetGeometryMask");
    const Case scene = parse_case(read_output_text("out/findings/" + finding["id"].get<std::string>() + "/case.json"));
    EXPECT_EQ(scene.instances.at(0).mask, 0x5A);

    // The driver has few edges, and the oracle has thousands of counters.
    const auto count_kept_inputs = [&](const std::string& prefix) {
        run_script("rm -rf inputs; mkdir inputs; export RAYFUZZ_HARNESS=embree; " + prefix +
                   "rayfuzz-libfuzzer -seed=1 -runs=500 -max_len=2048 -len_control=0 inputs");
        return list_directory(directory / "inputs").size();
    };
    const std::size_t driver_input_count = count_kept_inputs(preload);
    EXPECT_GE(driver_input_count, 2);
    EXPECT_LE(driver_input_count, 40);
    EXPECT_GE(count_kept_inputs(""), 80);
}

TEST(RoundRecord, AFrequentFailureDoesNotDisplaceARareOne) {
    const auto record = std::make_unique<RoundRecord>();
    const std::array<std::uint8_t, 1> rare_input{1};
    const std::array<std::uint8_t, 2> frequent_input{2, 2};
    record->add_suspected_duplicate(rare_input, 0, Rule::trace_sound);
    for (int i = 0; i < 1000; ++i) record->add_suspected_duplicate(frequent_input, 0, Rule::trace_complete);
    std::map<std::size_t, int> counts_by_size;
    for (const RecordedInput& input : record->suspected_duplicates) {
        if (input.get_bytes()) ++counts_by_size[input.get_bytes()->size()];
    }
    EXPECT_EQ(record->suspected_duplicate_count, 1001);
    EXPECT_EQ(counts_by_size, (std::map<std::size_t, int>{{1, 1}, {2, 8}}));
}

}  // namespace
}  // namespace rayfuzz::test
