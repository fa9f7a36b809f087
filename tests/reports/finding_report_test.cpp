#include "reports/finding_report.h"

#include "reports/events.h"
#include "reports/ray_diagram.h"
#include "tests/support/helpers.h"
#include "triage/finding_io.h"

namespace rayfuzz::test {
namespace {

using FindingReport = CommandTest;

TEST_F(FindingReport, MarksTheRowOfAMissingEvent) {
    expect(1, R"(rayfuzz report "$SOURCE"/corpus/findings/embree-tiny-triangle-barycentrics/case.json -o bug \
        --target reference:fault=one_primitive_blas_lost)");
    EXPECT_TRUE(contains(read_output_text("bug/report.md"), " | miss | **wrong** |"));
}

TEST_F(FindingReport, NamesOnlyTheEnvironmentVariablesOfDrivers) {
    expect(1, R"(RADV_PERFTEST='a b' RADV_TOKEN=secret rayfuzz report -o bug \
        "$SOURCE"/corpus/findings/embree-tiny-triangle-barycentrics/case.json --target reference:fault=one_primitive_blas_lost)");
    const std::string report = read_output_text("bug/report.md");
    EXPECT_TRUE(contains(report, "'RADV_PERFTEST=a b' rayfuzz replay"));
    EXPECT_FALSE(contains(report, "secret"));
    EXPECT_EQ(std::ranges::count(load_finding(directory / "bug").driver_variables, "RADV_PERFTEST=a b"), 1);
}

TEST_F(FindingReport, SpellsFlagsAsInTheApiOfTheTarget) {
    write_file(directory / "case.json", R"({
        "blas": [{"geometries": [{"flags": "OPAQUE", "triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]]]}]}],
        "instances": [{"blas": 0}],
        "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], "flags": "SKIP_CLOSEST_HIT_SHADER", "reads": []}]})");
    expect(1, "rayfuzz report case.json --target reference:fault=closest_hit_not_skipped -o bug");
    EXPECT_TRUE(contains(read_output_text("bug/report.md"), "given RAY_FLAG_SKIP_CLOSEST_HIT_SHADER"));

    Finding finding = load_finding(directory / "bug");
    finding.recording.profile = Profile::vulkan;
    finding.minimized = true;
    const Files files = render_finding_report(finding);
    EXPECT_TRUE(contains(format_title(finding), "gl_RayFlagsSkipClosestHitShaderEXT"));
    EXPECT_TRUE(contains(files.at("report.md"), "- gl_RayFlagsSkipClosestHitShaderEXT\n"));
    EXPECT_TRUE(contains(files.at("scene.svg"), "flags gl_RayFlagsSkipClosestHitShaderEXT"));
    EXPECT_TRUE(contains(files.at("repro/repro.cpp"), "/* VK_GEOMETRY_OPAQUE_BIT_KHR */ 1"));
    EXPECT_FALSE(contains(files.at("report.md"), "RAY_FLAG_"));
}

TEST_F(FindingReport, ComparesIdenticalRaysInsteadOfForbiddingALegalOrder) {
    write_file(directory / "case.json", R"({"blas": [{"geometries": [{"any_hit": "ignore", "triangles": [
            [[-1, -1, 1], [-1, 3, 1], [3, -1, 1]], [[-1, -1, 2], [-1, 3, 2], [3, -1, 2]],
            [[-1, -1, 3], [-1, 3, 3], [3, -1, 3]], [[-1, -1, 4], [-1, 3, 4], [3, -1, 4]]]}]}],
        "instances": [{"blas": 0}],
        "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1]}, {"origin": [0, 0, 0], "direction": [0, 0, 1]}]})");
    expect(1, "rayfuzz report case.json --target reference:fault=order_depends_on_lane -o bug");
    const std::string program = read_output_text("bug/repro/repro.cpp");
    EXPECT_FALSE(contains(program, "match_count"));
    EXPECT_TRUE(contains(program, "if (event.ray == 0u) identical_ray_digest = "));
    EXPECT_TRUE(contains(program, "if (event.ray == 1u) ray_digest = "));
}

TEST(RayDiagram, DrawsEachMicroTriangleAndTheHit) {
    const Case scene = parse_case(R"({"blas": [{"geometries": [{"triangles": [[[0, 0, 1], [8, 0, 1], [0, 8, 1]]],
            "micromaps": [{"level": 1, "format": 4, "states": [0, 1, 2, 3]}]}]}],
        "instances": [{"blas": 0}], "rays": [{"origin": [6, 1, 0], "direction": [0, 0, 1]}]})");
    const std::string diagram = draw_ray_diagram(compare_ray(scene, 0, {}, {}, {}), "Title", "");
    EXPECT_TRUE(contains(diagram, R"("micro transparent" d="M-44 38L0 38L-22 0Z")"));
    EXPECT_TRUE(contains(diagram, R"("micro opaque" d="M22 0L-22 0L0 38Z")"));
    EXPECT_TRUE(contains(diagram, R"("micro unknown_transparent" d="M0 38L44 38L22 0Z")"));
    EXPECT_TRUE(contains(diagram, R"(<circle cx="27.5" cy="28.5")"));
    EXPECT_TRUE(contains(diagram, ">level 1</text>\n<text y=\"175\" class=\"centered muted\">unknown transparent<"));
}

TEST(RayComparison, ExpectsTheTraversalOrderThatTheTargetUsed) {
    const Case scene = parse_case(R"({"blas": [{"geometries": [{"any_hit": "ignore", "triangles": [
            [[-1, -1, 1], [-1, 3, 1], [3, -1, 1]], [[-1, -1, 2], [-1, 3, 2], [3, -1, 2]]]}]}],
        "instances": [{"blas": 0}], "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], "reads": []}]})");
    for (const std::uint32_t first_primitive : {0U, 1U}) {
        const Event first_event{.stage = Stage::any_hit, .id = {0, 0, first_primitive}};
        const RayComparison comparison = compare_ray(scene, 0, {}, {}, {&first_event, 1});
        ASSERT_GE(comparison.expected_events.size(), 3U);
        EXPECT_EQ(comparison.expected_events[0].id.primitive, first_primitive);
        EXPECT_EQ(comparison.expected_events[1].id.primitive, 1 - first_primitive);
        EXPECT_EQ(format_event(comparison.expected_events[2], Api::pipeline), "miss");
    }
}

}  // namespace
}  // namespace rayfuzz::test
