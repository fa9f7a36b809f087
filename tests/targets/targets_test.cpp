// Real implementations. A test is skipped where its target cannot run.
#include "platform/files.h"
#include "scene/io/case_io.h"
#include "shaders/precompiled/precompiled.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class RealTarget : public CommandTest, public testing::WithParamInterface<const char*> {
protected:
    void SetUp() override {
        CommandTest::SetUp();
        if (!can_run(GetParam())) GTEST_SKIP() << GetParam() << " cannot run here";
    }
};

INSTANTIATE_TEST_SUITE_P(Each, RealTarget, testing::Values("embree", "vulkan", "vulkan-query", "dxr", "dxr-query"),
                         [](const auto& target) {
                             std::string name = target.param;
                             std::ranges::replace(name, '-', '_');
                             return name;
                         });

TEST_P(RealTarget, CoversEveryFlagCombinationInTheSweep) {
    const std::string name = GetParam();
    expect(0, "rayfuzz sweep --out out --target " + name +
                  (name == "dxr" ? R"( --baseline "$SOURCE/corpus/baselines/vkd3d-proton-3.0.1-lavapipe-26.2.3.json")"
                                 : ""));
    const Json target = read_output_json("out/summary.json")["targets"][0];
    EXPECT_EQ(target["flag_combinations"], target["flag_combinations_possible"]);
    EXPECT_GE(target["flag_combinations"], name.ends_with("query") ? 10'080 : name == "dxr" ? 8640 : 20'160);
}

using Targets = CommandTest;

TEST_F(Targets, EmbreePassesRandomCases) {
    if (!can_run("embree")) GTEST_SKIP() << "built without Embree";
    expect(0, "rayfuzz fuzz --target embree --seed 1 --scenes 3000 --out out");
}

TEST_F(Targets, CorpusCasesPassOnTheReference) {
    expect(
        0,
        R"(rayfuzz replay "$SOURCE"/corpus/findings/*/*.json "$SOURCE"/corpus/regressions/* --target reference --target reference:api=query)");
}

TEST_F(Targets, RegressionCasesPassOnEmbree) {
    if (!can_run("embree")) GTEST_SKIP() << "built without Embree";
    expect(0, R"(rayfuzz replay "$SOURCE"/corpus/regressions/* --target embree)");
    // This case is not in the corpus, because it also shows a known bug of lavapipe.
    expect(0, R"(rayfuzz replay "$SOURCE"/tests/targets/box_at_distant_triangle.json --target embree)");
}

TEST_F(Targets, ARayThroughManyPrimitivesWithoutDuplicatesIsNoHang) {
    const Geometry geometry{.kind = PrimitiveKind::box,
                            .flags = GeometryFlag::no_duplicate_anyhit_invocation,
                            .boxes = std::vector(600, Box{{-1, -1, 1}, {1, 1, 2}})};
    const Case scene{.blas = {{{geometry}}},
                     .instances = std::vector(600, Instance{.blas = 0}),
                     .rays = {{.direction = {0, 0, 1}, .reads = {}}}};
    write_file(directory / "case.json", format_json(case_to_json(scene)));
    expect(0, "rayfuzz replay case.json --target reference");
    if (!can_run("embree")) GTEST_SKIP() << "built without Embree";
    expect(0, "rayfuzz replay case.json --target embree");
}

TEST_F(Targets, WindowsRunnerPassesACase) {
    if (std::getenv("RAYFUZZ_WINDOWS_RUNNER") == nullptr)
        GTEST_SKIP() << "set RAYFUZZ_WINDOWS_RUNNER to a command that starts rayfuzz-runner.exe";
    expect(0,
           R"(rayfuzz replay "$SOURCE"/corpus/regressions/large-payload.json --target "exec:$RAYFUZZ_WINDOWS_RUNNER")");
}

class Lavapipe : public CommandTest {
protected:
    void SetUp() override {
        CommandTest::SetUp();
        if (!contains(run_script("rayfuzz targets").out, "Mesa 26.2.3")) GTEST_SKIP() << "this needs lavapipe 26.2.3";
    }
};

TEST_F(Lavapipe, HarnessPassesTheValidationLayer) {
    if (!can_run("vulkan:validate")) GTEST_SKIP() << "the validation layers are not installed";
    expect(0, "rayfuzz sweep --target vulkan:validate --target vulkan-query:validate --out sweep");
    // A validation message counts as a crash, which a baseline could match, so the cases are replayed without one.
    const Json replayed =
        expect(
            0,
            R"(rayfuzz replay "$SOURCE"/tests/harness_cases/*.json --target vulkan:validate --target vulkan-query:validate --json)")
            .json();
    EXPECT_GE(std::ranges::count_if(replayed["cases"], [](const Json& replay) { return replay["result"] == "passed"; }),
              10);
}

TEST_F(Lavapipe, PassesTheRegressionCases) {
    expect(0, R"(rayfuzz replay "$SOURCE"/corpus/regressions/* --target vulkan)");
}

TEST_F(Lavapipe, DefaultRunReportsOnlyKnownFindings) {
    if (!contains(run_script("unset VK_DRIVER_FILES; rayfuzz targets | grep '^vulkan '").out, "llvmpipe"))
        GTEST_SKIP() << "the default device is a GPU";
    expect(0, "unset VK_DRIVER_FILES; rayfuzz fuzz --seed 1 --scenes 16 --out out");
    EXPECT_GE(read_output_json("out/summary.json")["findings"].size(), 6);
}

TEST(Dxil, IsSigned) {
    ASSERT_FALSE(shaders::get_precompiled_sources().empty());
    for (const auto& [name, source] : shaders::get_precompiled_sources()) {
        const std::string file = read_file(RAYFUZZ_SOURCE "/shaders/precompiled/" + name);
        const std::string_view bytes = file;
        // The hash of an unsigned or a preview container is one byte sixteen times.
        const std::string_view hash = bytes.substr(4, 16);
        EXPECT_TRUE(bytes.starts_with("DXBC")) << name;
        EXPECT_NE(hash.find_first_not_of(hash[0]), std::string_view::npos) << name;
    }
}

}  // namespace
}  // namespace rayfuzz::test
