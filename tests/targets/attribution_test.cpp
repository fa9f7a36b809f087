// How the supervisor attributes failures, with runners as mock devices.
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class Attribution : public CommandTest {
protected:
    /// Replays a case twice, each time in a fresh process, on a runner that is the shell script `script`.
    CommandResult replay_on_script(const std::string& script) const {
        write_file(directory / "runner.sh", script);
        return run_script(R"(rayfuzz replay "$SOURCE/examples/case.json" --repeat 2 --target 'exec:sh runner.sh')");
    }
};

TEST_F(Attribution, ARestartOnAnotherDeviceIsRefused) {
    const CommandResult result = replay_on_script(R"(id=$(test -e started && echo second || echo first); touch started
rayfuzz runner --target reference | { read -r hello; echo "$hello" | sed "s/\"device_id\":\"/&$id/"; cat; })");
    EXPECT_EQ(result.status, 3);
    EXPECT_TRUE(contains(result.err + result.out, "id second) instead of"));
}

TEST_F(Attribution, AnInternalErrorIsNotACrashOfTheTarget) {
    const CommandResult result =
        replay_on_script(R"(echo '{"protocol": 1}'; read -r request; echo '{"error": "bad index", "internal": true}')");
    EXPECT_GT(result.status, 1);
    EXPECT_TRUE(contains(result.err, "rayfuzz failed in a worker: the runner failed: bad index"));
    EXPECT_FALSE(contains(result.out, "target.crash"));
}

TEST_F(Attribution, AValidationErrorIsNotABugOfTheDriver) {
    write_file(directory / "runner.sh", R"(echo '{"protocol": 1}'
while read -r request; do echo '{"error": "VUID-1", "api_call": "the validation layer"}'; done)");
    expect(1, R"(rayfuzz report "$SOURCE/examples/case.json" --target 'exec:sh runner.sh' --out bug)");
    const std::string report = read_output_text("bug/report.md");
    EXPECT_TRUE(report.starts_with("# The validation layer rejects"));
    EXPECT_TRUE(contains(report, "and not of the driver"));
}

TEST_F(Attribution, AnUnlistedValueIsNeitherRequestedNorChecked) {
    write_file(directory / "case.json", R"({"format": 1,
        "blas": [{"geometries": [{"flags": ["OPAQUE"], "triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]]]}]}],
        "instances": [{"blas": 0, "id": 77}], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1]}]})");
    write_file(directory / "runner.sh", R"(echo '{"protocol": 1, "features": []}'
hit='{"shader": "closest_hit", "instance": 0, "geometry": 0, "primitive": 0, "instance_id": 0}'
while read -r request; do
    echo "$request" >> requests
    echo "{\"traces\": [{\"rays\": [{\"events\": [$hit]}]}]}"
done)");
    EXPECT_TRUE(contains(expect(0, "rayfuzz replay case.json --target 'exec:sh runner.sh'").out, "passed"));
    EXPECT_FALSE(contains(read_output_text("requests"), "77"));
}

TEST_F(Attribution, OnlyASoftwareDeviceGetsATemporaryShaderCache) {
    write_file(directory / "runner.sh", R"(echo "$MESA_SHADER_CACHE_DISABLE $MESA_SHADER_CACHE_DIR" > environment
rayfuzz runner --target reference | { read -r hello; echo "$hello" | sed "s/\"hardware\":false/\"hardware\":$1/"; cat; })");
    const auto get_runner_environment = [&](const std::string& is_hardware) {
        expect(0, R"(unset MESA_SHADER_CACHE_DIR; MESA_SHADER_CACHE_DISABLE=true TMPDIR=$PWD \
                     rayfuzz replay "$SOURCE/examples/case.json" --target 'exec:sh runner.sh )" +
                      is_hardware + "'");
        return read_output_text("environment");
    };
    EXPECT_EQ(get_runner_environment("true"), "true \n");
    EXPECT_TRUE(get_runner_environment("false").starts_with("false " + (directory / "rayfuzz-shader-cache-").string()));
    expect(0, "! ls -d rayfuzz-shader-cache-*");
}

TEST_F(Attribution, ACompileOnlyTargetHasNoShaderCache) {
    replay_on_script(R"(echo "$MESA_SHADER_CACHE_DISABLE" > environment
rayfuzz runner --target reference | { read -r hello; echo "$hello" | sed 's/"hardware":false/"compile_only":true/'; cat; })");
    EXPECT_EQ(read_output_text("environment"), "true\n");
}

TEST_F(Attribution, AGpuLosesItsShaderCacheAfterAFailureInPipelineCreation) {
    const auto get_cache_settings = [&](const std::string& api_call) {
        std::filesystem::remove(directory / "environment");
        replay_on_script(R"(echo '{"protocol": 1, "hardware": true}'; read -r request
echo "[$__GL_SHADER_DISK_CACHE]" >> environment
echo '{"error": "failed", "api_call": ")" +
                         api_call + R"("}')");
        return read_output_text("environment");
    };
    EXPECT_EQ(get_cache_settings("vkCreateRayTracingPipelinesKHR"), "[]\n[0]\n");
    EXPECT_EQ(get_cache_settings("vkQueueSubmit"), "[]\n[]\n");
}

}  // namespace
}  // namespace rayfuzz::test
