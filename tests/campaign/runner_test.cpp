#include "scene/io/case_io.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class Runner : public CommandTest {
protected:
    /// Fuzzes a runner that is a shell script.
    CommandResult fuzz_script(int status, const std::string& script,
                              const std::string& arguments = "--scenes 100") const {
        write_file(directory / "runner.sh", script);
        return expect(status,
                      "rayfuzz fuzz --target 'exec:sh runner.sh' --timeout 2 --jobs 1 --seed 1 --no-corpus --out out " +
                          arguments);
    }

    static constexpr const char* hello = "echo '{\"protocol\": 1}'\n";
    static constexpr const char* first_reply = R"(read -r request; echo '{"traces": [{"rays": [{"events": []}]}]}')"
                                               "\n";
};

TEST_F(Runner, TheExamplePasses) {
    expect(
        0,
        R"(cp "$SOURCE/examples/runner.py" "my runner.py"; rayfuzz fuzz --target 'exec:my runner.py' --seed 1 --scenes 128 --out out)");
    EXPECT_GT(read_output_json("out/summary.json")["targets"][0]["rays_checked"], 30'000);
}

TEST_F(Runner, ServesTheSameCasesAndFindingsAsTheTargetItself) {
    const auto run = [&](const std::string& target) {
        expect(1, "rayfuzz fuzz --seed 1 --scenes 128 --no-corpus --out out --target '" + target + "'");
        const Json summary = read_output_json("out/summary.json");
        return format_json_line({summary["targets"][0]["rays_checked"], summary["findings"][0]["needs"]});
    };
    const std::string direct = run("reference:fault=instance_id_has_16_bits");
    EXPECT_EQ(run("exec:rayfuzz runner --target reference:fault=instance_id_has_16_bits"), direct);
    // Without the offer of a binary form, JSON is spoken.
    EXPECT_EQ(run("exec:rayfuzz runner --target reference:fault=instance_id_has_16_bits | { read -r hello; echo "
                  "\"$hello\" | sed s/binary/other/; cat; }"),
              direct);
}

TEST_F(Runner, ACrashThatDoesNotRepeatIsNotSharedWithTheReferenceBuild) {
    // After its crash, the runner either works or cannot start.
    for (const std::string afterwards : {"exec rayfuzz runner --target reference", "exit 1"}) {
        write_file(directory / "runner.sh", "if [ -e crashed ]; then " + afterwards + R"(; fi
echo '{"protocol": 1}'
read -r request; echo '{"traces": [{"rays": [{"events": [{"shader": "miss"}]}]}]}'
read -r request; touch crashed)");
        expect(1,
               "rm -rf crashed out; rayfuzz fuzz --target 'exec:sh runner.sh' --against reference --seed 1 --scenes 32 "
               "--jobs 1 --no-corpus --out out");
        EXPECT_EQ(read_output_json("out/summary.json")["findings"][0]["kind"], "crash");
    }
}

TEST_F(Runner, OneThatNeverWorksCannotRun) {
    EXPECT_TRUE(contains(fuzz_script(3, "exit 7").err, "status 7"));
    EXPECT_TRUE(contains(fuzz_script(3, "yes welcome").err, "welcome"));
    EXPECT_TRUE(contains(fuzz_script(3, "sleep 100").err, "no answer"));
    EXPECT_TRUE(contains(fuzz_script(3, R"(echo '{"protocol": 2}')").err, "version 1"));
    EXPECT_TRUE(contains(fuzz_script(3, R"(echo '{"error": "no dev kit"}')").err, "no dev kit"));
    EXPECT_TRUE(contains(fuzz_script(3, std::string(hello) + R"(read -r request; echo '{"traces": []}')").err,
                         "0 traces for 1 cases"));
}

TEST_F(Runner, OneThatDiesLaterIsAFinding) {
    fuzz_script(1, std::string(hello) + first_reply, "--scenes 4");
    EXPECT_EQ(read_output_json("out/summary.json")["findings"][0]["kind"], "crash");
}

TEST_F(Runner, OneThatDiesInItsFirstBatchIsAFinding) {
    fuzz_script(1, std::string(hello) + "read -r request; kill -SEGV $$", "--scenes 4");
    EXPECT_EQ(read_output_json("out/summary.json")["findings"][0]["kind"], "crash");
}

TEST_F(Runner, OneThatIsTooSlowToCheckMuchHasNoVerdict) {
    write_file(directory / "runner.sh", std::string(hello) + first_reply + "sleep 100");
    // The run ends at its time limit and not at the timeout, which would make this a hang.
    EXPECT_TRUE(
        contains(expect(3, "rayfuzz fuzz --target 'exec:sh runner.sh' --time 1 --timeout 90 --jobs 1 --out out").out,
                 "it checked 0 scenes"));
}

TEST_F(Runner, OneRefusalToRestartDoesNotEndTheRun) {
    fuzz_script(1,
                "echo >> starts; [ $(wc -l < starts) = 2 ] && exit 1\n"
                "exec rayfuzz runner --target reference:fault=instance_id_has_16_bits");
    EXPECT_EQ(read_output_json("out/summary.json")["targets"][0]["scenes"], 100);
}

TEST_F(Runner, AFailureThatComesAndGoesIsMarkedFlaky) {
    // Every other start of this runner has the fault, on a device of the same name.
    fuzz_script(1,
                "n=$(cat starts 2>/dev/null); echo \"x$n\" > starts\n"
                "[ $((${#n} % 2)) = 0 ] && fault=:fault=instance_id_has_16_bits\n"
                "rayfuzz runner --target reference$fault | { read -r hello; echo \"$hello\" | sed 's/ with the fault "
                "[a-z0-9_]*//'; cat; }",
                "--scenes 256");
    const Json findings = read_output_json("out/summary.json")["findings"];
    EXPECT_TRUE(std::ranges::all_of(findings, [](const Json& finding) { return finding["flaky"] == true; }))
        << findings;
}

TEST_F(Runner, AFindingKeepsTheNeighbouringSceneThatItNeeds) {
    write_file(directory / "runner.py", R"(import json, runpy, sys
example = runpy.run_path(sys.argv[1])
print(json.dumps(example["HELLO"]), flush=True)
for line in sys.stdin:
    cases = json.loads(line)["cases"]
    assert len(cases) == 1
    print(json.dumps({"traces": [{"rays": [{"events": example["trace"](cases[0], ray)} for ray in cases[0]["rays"]]}]}), flush=True)
)");
    expect(
        1,
        R"(rayfuzz fuzz --target "exec:python3 runner.py '$SOURCE/examples/runner.py'" --seed 1 --scenes 3 --jobs 1 --no-corpus --out out)");
    const Json finding = read_output_json("out/summary.json")["findings"][0];
    EXPECT_EQ(finding["needs"], Json::array({"neighbours"}));
    EXPECT_EQ(load_batch(directory / "out" / finding["case"].get<std::string>()).size(), 2);
}

TEST_F(Runner, ItsTextStaysTextInEveryReport) {
    write_file(directory / "runner.py", R"(import json, runpy, sys
example = runpy.run_path(sys.argv[1])
print(json.dumps({**example["HELLO"], "device": "<script>|*x*\n#error \\", "driver": "]]>\u0001\"&"}), flush=True)
for line in sys.stdin:
    print(json.dumps({"traces": [{"rays": [{"events": []} for _ in case["rays"]]} for case in json.loads(line)["cases"]]}), flush=True)
)");
    expect(
        1,
        R"(rayfuzz fuzz --target "exec:python3 runner.py '$SOURCE/examples/runner.py'" --seed 1 --scenes 2 --no-corpus --out out)");
    expect(0,
           "python3 -c 'import sys, xml.dom.minidom as x; [x.parse(f) for f in sys.argv[1:]]' out/junit.xml "
           "out/findings/*/scene.svg");
    expect(1, "grep -e '<script>' -e '^#error' out/index.html out/summary.md out/junit.xml out/findings/*/report.md");
    expect(1, R"(grep -e '^#error' -e '\\$' out/findings/*/repro/*)");
    EXPECT_TRUE(contains(read_output_text("out/index.html"), "&lt;script&gt;"));
}

}  // namespace
}  // namespace rayfuzz::test
