#include "scene/io/case_io.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using Command = CommandTest;

TEST_F(Command, PredictsTheExample) {
    const Json ray = expect(0, R"(rayfuzz predict "$SOURCE/examples/case.json" --json)").json()["rays"][0];
    ASSERT_EQ(ray["hits"].size(), 3);
    EXPECT_EQ(ray["hits"][0]["fate"], "any_hit");
    EXPECT_EQ(ray["hits"][0]["hit_kind"], 254);
    ASSERT_EQ(ray["outcomes"].size(), 1);
    EXPECT_EQ(ray["outcomes"][0]["t"], 2.5);
    EXPECT_TRUE(contains(expect(0, R"(rayfuzz predict "$SOURCE/examples/case.json")").out, "any-hit: ignore"));
}

TEST_F(Command, PredictsAndChecksMicromapsPositionFetchAndPrograms) {
    write_file(directory / "case.json", R"({"format": 1, "program": [{"type": "live_array"}],
        "blas": [{"geometries": [{"triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]]],
                                  "micromaps": [{"level": 0.0, "format": 4.0, "states": [2.0]}]}]}],
        "instances": [{"blas": 0}],
        "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], "builtin": "triangle_vertex_1"},
                 {"origin": [0, 0, 0], "direction": [0, 0, 1], "flags": ["FORCE_OMM_2_STATE"]}]})");
    for (const std::string options : {"", "--api query --profile vulkan"}) {
        const Json rays = expect(0, "rayfuzz predict case.json --json " + options).json()["rays"];
        EXPECT_EQ(rays[0]["hits"][0]["fate"], "any_hit");
        EXPECT_EQ(rays[1]["hits"][0]["fate"], "culled");
    }
    expect(0, "rayfuzz replay case.json --target reference --trace trace.json && rayfuzz check case.json trace.json");
}

TEST_F(Command, ChecksTraces) {
    expect(
        0,
        R"(cp "$SOURCE/examples/case.json" "场景 é.json"; rayfuzz check "场景 é.json" "$SOURCE/examples/trace.json")");
    const Json result =
        expect(
            1,
            R"(grep -v '"t": 1,' "$SOURCE/examples/trace.json" > t.json; rayfuzz check "$SOURCE/examples/case.json" t.json --json)")
            .json();
    EXPECT_EQ(result["violations"][0]["rule"], "trace.complete");
}

TEST_F(Command, RefusesBadUsage) {
    for (const char* arguments :
         {"", "fuz", "fuzz --time soon", "fuzz --time 1h30", "fuzz --shard 0/2", "fuzz --shard 3/2", "fuzz --scenes -1",
          "fuzz --jobs 0", "fuzz --target embre", "fuzz --target reference:fault=none",
          "fuzz --target reference --baseline absent.json", "predict absent.json", "predict .", "merge absent"}) {
        EXPECT_FALSE(expect(2, std::string("rayfuzz ") + arguments).err.empty());
    }
    EXPECT_FALSE(fs::exists(directory / "rayfuzz-out"));
}

TEST_F(Command, RefusesHugeInputUnderAMemoryCap) {
    EXPECT_TRUE(contains(expect(2, "truncate -s 300M big.json; ulimit -v 500000; rayfuzz predict big.json").err,
                         "larger than 256 MiB"));
}

TEST_F(Command, AMissingDriverCannotRun) {
    EXPECT_TRUE(contains(expect(3, "rayfuzz fuzz --target vulkan:driver=absent.json").err, "absent.json"));
    EXPECT_TRUE(contains(expect(3, "rayfuzz sweep --target dxr:runtime=absent.so").err, "absent.so"));
}

TEST_F(Command, MinimizesAndReplays) {
    expect(1,
           "rayfuzz fuzz --target reference:fault=end_search_goes_on --seed 1 --scenes 64 --no-corpus -o out; s=$?; cp "
           "$(ls out/findings/*/original.json | head -1) big.json; exit $s");
    const Json before = expect(1, "rayfuzz replay big.json --target reference:fault=end_search_goes_on --json").json();
    expect(0, "rayfuzz minimize big.json --target reference:fault=end_search_goes_on -o small.json");
    const Case small = load_batch(directory / "small.json").back();
    EXPECT_EQ(small.rays.size(), 1);
    EXPECT_LE(small.get_primitive_count(), 3);
    EXPECT_EQ(expect(1, "rayfuzz replay small.json --target reference:fault=end_search_goes_on --json")
                  .json()["violations"][0]["rule"],
              before["violations"][0]["rule"]);

    expect(0, "rayfuzz replay small.json --target reference --bisect");
    expect(1, "rayfuzz replay small.json --target reference:fault=end_search_goes_on --bisect");
    expect(125, "rayfuzz replay small.json --target reference:fault=end_search_goes_on --bisect --rule target.crash");
    expect(125, "rayfuzz replay small.json --target exec:false --bisect");
    expect(255, "rayfuzz replay absent.json --target reference --bisect");
    expect(2, "rayfuzz minimize small.json --target reference -o other.json");
}

TEST_F(Command, SavesTheShadersThatACaseRuns) {
    if (!can_run("vulkan")) GTEST_SKIP() << "no Vulkan device has ray tracing";
    run_script(R"(rayfuzz replay "$SOURCE/examples/case.json" --target vulkan --save-shaders shaders)");
    expect(0, "grep -q traceRayEXT shaders/* && grep -q ignoreIntersectionEXT shaders/*");
    EXPECT_TRUE(
        contains(expect(0, R"(rayfuzz replay "$SOURCE/examples/case.json" -t reference --save-shaders none)").err,
                 "no shader sources"));
}

TEST_F(Command, PropertiesHoldOnlyWithoutAFault) {
    expect(0, "rayfuzz properties --target reference --seed 1 --cases 100");
    EXPECT_TRUE(contains(
        expect(1, "rayfuzz properties --target reference:fault=lone_active_triangle_lost --seed 1 --cases 100").out,
        "inactive primitive: FAILS"));
}

TEST_F(Command, TheRulesPageIsCurrent) {
    EXPECT_EQ(expect(0, "rayfuzz rules").out, read_file(get_source_path("docs/rules.md")));
}

}  // namespace
}  // namespace rayfuzz::test
