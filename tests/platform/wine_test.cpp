// Tests the Windows build. `./run windows-test` builds it, and sets RAYFUZZ_WINDOWS_BUILD to its directory.
#include "platform/core/environment.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class Wine : public CommandTest {
protected:
    void SetUp() override {
        CommandTest::SetUp();
        if (!get_environment_variable("RAYFUZZ_WINDOWS_BUILD")) GTEST_SKIP() << "`./run windows-test` runs this test";
    }

    /// Runs `script`, in which `$exe` is rayfuzz.exe and `$probe` is rayfuzz-probe.exe.
    CommandResult expect_wine(int status, const std::string& script) const {
        // Wine's services can outlive the script, so they must not inherit the pipe that signals its exit.
        return expect(status, R"(export LC_ALL=C.UTF-8
            exe=$RAYFUZZ_WINDOWS_BUILD/rayfuzz.exe probe=$RAYFUZZ_WINDOWS_BUILD/rayfuzz-probe.exe
            (for descriptor in {3..63}; do exec {descriptor}>&-; done
            )" + script + "\n)");
    }

    Json run_fuzz(int status, const std::string& arguments, const std::string& output_directory = "out") const {
        expect_wine(status, R"(wine "$exe" fuzz --no-corpus --out ')" + output_directory + "' " + arguments);
        return read_output_json(output_directory + "/summary.json");
    }

    /// Returns a script that starts a run in the background as `$run`, and waits until it has a finding.
    static std::string make_background_script(const std::string& arguments) {
        return R"(set -m; wine "$exe" fuzz --no-corpus --out out )" + arguments + R"( >log 2>&1 & run=$!
            until grep -qs '"minimized": true' out/summary.json; do kill -0 $run || exit 8; sleep 0.1; done
            )";
    }

    Json read_counts(const std::string& output_directory) const {
        const Json target = read_output_json(output_directory + "/summary.json").at("targets").at(0);
        return {target.at("scenes"), target.at("rays_checked"), target.at("rays_undecided"),
                target.at("flag_combinations_met")};
    }
};

TEST_F(Wine, GeneratesTheSameCasesAsLinux) {
    expect_wine(0, R"(rayfuzz-probe cases >linux && wine "$probe" cases >windows && diff linux windows)");
    EXPECT_TRUE(contains(read_output_text("windows"), "stream 99 "));
}

TEST_F(Wine, PassesArgumentsVariablesAndBytesToAChild) {
    EXPECT_EQ(expect_wine(0, R"(wine "$probe" spawn '' 'a b' 'c"d' 'e f\' 'g\"h' 场景)").out,
              "<><a b><c\"d><e f\\><g\\\"h><场景>\nstatus 7, echoed true, stderr 场景 é\n");
}

TEST_F(Wine, ReportsTheExceptionAndStackOfACrash) {
    using Frames = std::vector<std::string>;
    for (const auto& [kind, exception, top_frames] :
         {std::tuple{"write", "0xC0000005 (access violation)", Frames{"write_through_null"}},
          {"thread", "0xC0000005 (access violation)", {"write_through_null"}},
          {"abort", "0x40000015 (abort)", {"call_abort"}},
          {"call", "0xC0000005 (access violation)", {"<invalid address>", "call_null_function"}},
          {"recursion", "0xC00000FD (stack overflow)", {"<stack overflow>", "recurse_forever"}}}) {
        SCOPED_TRACE(kind);
        const Json report = expect_wine(0, std::string(R"(wine "$probe" crash )") + kind).json();
        EXPECT_EQ(report.at("message"), std::string("was killed by exception ") + exception);
        EXPECT_EQ(report.at("api_call"), "cause_crash");
        auto stack = report.at("stack").get<Frames>();
        stack.resize(top_frames.size());
        EXPECT_EQ(stack, top_frames);
    }
}

TEST_F(Wine, SurvivesCrashesHangsAndRunawayAllocations) {
    for (const auto& [fault, kind, feature] : {std::tuple{"crash", "crash", "empty_blas"},
                                               {"hang", "hang", "null_tlas"},
                                               {"runaway_allocation", "crash", "empty_tlas"}}) {
        SCOPED_TRACE(fault);
        // Loading the symbols and starting a process under Wine can take seconds on a busy machine.
        const std::string timeout = kind == std::string_view("hang") ? "3" : "30";
        const Json finding = run_fuzz(1, "--scenes 400 --jobs 1 --time 150 --fail-fast --seed 1 --timeout " + timeout +
                                             " --target reference:fault=" + fault)
                                 .at("findings")
                                 .at(0);
        EXPECT_EQ(finding.at("kind"), kind);
        EXPECT_EQ(finding.at("needs"), Json::array({feature}));
    }
}

TEST_F(Wine, MergesItsShardWithOneFromLinux) {
    const std::string arguments = "--seed 1 --scenes 200 --jobs 1 --target reference:fault=instance_id_has_16_bits";
    run_fuzz(1, arguments + " --shard 1/2", "parts/场景 é 😀");
    expect(1, "rayfuzz fuzz --no-corpus --out parts/linux --shard 2/2 " + arguments);
    expect(1, "rayfuzz fuzz --no-corpus --out whole " + arguments);
    expect_wine(1, R"(wine "$exe" merge 'parts\*' --out merged-on-windows)");
    expect(1, "rayfuzz merge parts/* --out merged-on-linux");
    for (const std::string merged : {"merged-on-windows", "merged-on-linux"}) {
        EXPECT_EQ(read_counts(merged), read_counts("whole"));
        EXPECT_EQ(read_output_json(merged + "/summary.json").at("findings").size(), 1);
    }
    EXPECT_EQ(expect(0, "cd merged-on-windows; find . -type f | sort").out,
              expect(0, "cd merged-on-linux; find . -type f | sort").out);
}

TEST_F(Wine, SweepsEveryFlagCombination) {
    expect_wine(0, R"(wine "$exe" sweep --target reference --jobs 2 --out out)");
    const Json target = read_output_json("out/summary.json").at("targets").at(0);
    EXPECT_EQ(target.at("flag_combinations"), target.at("flag_combinations_possible"));
}

TEST_F(Wine, MinimizesAsLinuxDoes) {
    const std::string target = " --target reference:fault=box_index_off_by_one";
    run_fuzz(1, "--seed 1 --scenes 100 --jobs 1" + target);
    expect_wine(0, R"(cp out/findings/*/original.json .; wine "$exe" minimize original.json -o windows.json)" + target);
    expect(0, "rayfuzz minimize original.json -o linux.json" + target);
    EXPECT_EQ(read_output_text("windows.json"), read_output_text("linux.json"));
    EXPECT_EQ(parse_case(read_output_text("windows.json")).get_primitive_count(), 2);
}

TEST_F(Wine, RunsARunnerThroughTheShell) {
    expect_wine(0, R"(cp "$exe" 'a runner.exe'; cp "$SOURCE"/examples/case.json .
        wine "$exe" replay case.json --target 'exec:"a runner.exe" runner --target reference')");
}

TEST_F(Wine, ChecksPropertiesWithoutRapidCheck) {
    expect_wine(0, R"(wine "$exe" properties --target reference --cases 10 --seed 1 --out passed)");
    expect_wine(
        1,
        R"(wine "$exe" properties --target reference:fault=lone_active_triangle_lost --seed 1 --cases 100 --out failed)");
}

TEST_F(Wine, CtrlCWritesACompleteSetOfReports) {
    expect_wine(1, make_background_script("--time 100 --jobs 1 --target reference:fault=closest_hit_not_skipped") +
                       "kill -INT $run; wait $run");
    EXPECT_EQ(read_output_json("out/summary.json").at("complete"), false);
    EXPECT_TRUE(contains(read_output_text("out/index.html"), "SKIP_CLOSEST_HIT_SHADER"));
}

TEST_F(Wine, AKilledRunLeavesNoHungWorker) {
    // A hung worker would not notice that its pipes are closed. Its working directory identifies it.
    expect_wine(0, R"script(wine "$exe" fuzz --no-corpus --seed 1 --jobs 2 --timeout 100 --target reference:fault=hang &
        run=$!
        list_workers() {
            for process in /proc/[0-9]*; do
                [[ $process/cwd -ef . ]] && grep -qszx worker $process/cmdline && echo $process
            done
        }
        until [[ $(list_workers | wc -l) == 2 ]]; do kill -0 $run || exit 8; sleep 0.1; done
        sleep 2
        kill -KILL $run
        while [[ $(list_workers) ]]; do sleep 0.1; done)script");
}

TEST_F(Wine, LocksItsOutputDirectoryUntilItIsKilledAndThenResumes) {
    const std::string arguments = "--seed 1 --scenes 6000 --jobs 1 --target reference:fault=instance_id_has_16_bits";
    const CommandResult second_run = expect_wine(2, make_background_script(arguments) + R"(kill -STOP $run
        wine "$exe" fuzz --out out --target reference --scenes 1; status=$?
        kill -KILL $run; wait $run; exit $status)");
    EXPECT_TRUE(contains(second_run.err, "another run is writing there"));
    EXPECT_EQ(read_output_json("out/summary.json").at("complete"), false);
    EXPECT_EQ(run_fuzz(1, "--resume " + arguments).at("findings").size(), 1);
    expect(1, "rayfuzz fuzz --no-corpus --out whole " + arguments);
    EXPECT_EQ(read_counts("out"), read_counts("whole"));
}

}  // namespace
}  // namespace rayfuzz::test
