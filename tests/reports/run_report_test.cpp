#include "reports/run_report.h"

#include "reports/finding_report.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

/// Returns a run on one target that has checked some rays and found nothing.
Run make_passing_run() {
    Run run{.complete = true, .targets = {{.target_description = {"vulkan", "Device", "Driver"}}}};
    run.targets[0].counters.scenes = 1000;
    run.targets[0].counters.rays_checked = 500'000;
    return run;
}

Finding make_crash_finding(const Run& run) {
    const Batch batch = load_batch(get_source_path("examples/case.json"));
    return {.id = "vulkan-crash",
            .target_description = run.targets[0].target_description,
            .signature = {.kind = FailureKind::crash, .rule = Rule::target_crash, .symptom = Symptom::crash},
            .failure = {.kind = FailureKind::crash,
                        .rule = Rule::target_crash,
                        .api_call = "vkQueueSubmit",
                        .stack = {"<jit code>", "run<int>"}},
            .batch = batch,
            .original = batch};
}

TEST(RunReport, ShowsTheCallAndStackOfACrashAsText) {
    rayfuzz::Run run = make_passing_run();
    run.findings = {make_crash_finding(run)};
    const std::string report = render_finding_report(run.findings[0]).at("report.md");
    EXPECT_TRUE(contains(report, "| Failing call | vkQueueSubmit |"));
    EXPECT_TRUE(contains(report, "1. &lt;jit code>\n2. run&lt;int>\n"));
    EXPECT_FALSE(contains(report, "| Event |"));
    const Files files = render_run_report(run);
    EXPECT_TRUE(contains(files.at("index.html"), "<pre>#0 &lt;jit code&gt;\n#1 run&lt;int&gt;\n</pre>"));
    EXPECT_TRUE(contains(files.at("junit.xml"), "  at &lt;jit code&gt;\n"));
}

TEST(RunReport, ShowsDiagnosticsAsTextAndBlamesTheCompiler) {
    rayfuzz::Run run = make_passing_run();
    Failure& failure = run.findings.emplace_back(make_crash_finding(run)).failure;
    failure.is_device_lost = true;
    failure.diagnostics = "DRED: <b>page fault\n\n  # breadcrumb 3\n";
    std::string report = render_finding_report(run.findings[0]).at("report.md");
    EXPECT_TRUE(contains(report, "| Kind | crash, with the device lost |"));
    EXPECT_TRUE(contains(report, "- DRED: &lt;b>page fault\n- \\# breadcrumb 3\n"));
    EXPECT_TRUE(
        contains(render_run_report(run).at("index.html"), "<pre>DRED: &lt;b&gt;page fault\n# breadcrumb 3\n</pre>"));

    failure = {.kind = FailureKind::crash, .api_call = "glslang", .is_compiler_failure = true};
    report = render_finding_report(run.findings[0]).at("report.md");
    EXPECT_TRUE(contains(report, "a bug of glslang and not of the driver"));
    EXPECT_FALSE(contains(report, "This violates"));
}

TEST(RunReport, CountsProgramsAndTheRaysOfEachFeature) {
    rayfuzz::Run run = make_passing_run();
    run.targets[0].programs_compiled = 1234;
    run.targets[0].features_possible = {Feature::update, Feature::compact};
    run.targets[0].counters.add_features({Feature::update}, 2500);
    const std::string summary = render_run_report(run).at("summary.md");
    EXPECT_TRUE(contains(summary, "| 1,000 | 1,234 | 500,000 |"));
    EXPECT_TRUE(contains(summary, "|---|--:|\n| update | 2,500 |\n| compact | 0 |\n\n"));
}

TEST(RunReport, MarksTheTransformationWhoseSelfCheckFailed) {
    Finding finding = make_crash_finding(make_passing_run());
    finding.batch[0].program.transformations = {{TransformationType::live_array},
                                                {TransformationType::live_values, ShaderStage::any_hit}};
    finding.failure = {.rule = Rule::value_program, .seen = {Event::make_self_check({1, 7, 9})}};
    const Files files = render_finding_report(finding);
    EXPECT_TRUE(contains(files.at("report.md"), "self_check transformation=1 expected=7 actual=9 | **wrong** |"));
    EXPECT_TRUE(contains(files.at("report.md"), "| any |  |\n| 1 | live_values |"));
    EXPECT_TRUE(contains(files.at("report.md"), "| any hit | **its self-check failed** |"));
    EXPECT_TRUE(contains(files.at("scene.svg"), ">Program: live_array, live_values<"));
    EXPECT_TRUE(contains(files.at("scene.svg"), ">self-check failed<"));
}

TEST(RunReport, DistinguishesARegressionFromASharedBug) {
    rayfuzz::Run run = make_passing_run();
    run.reference_target = "vulkan:driver=previous.json";
    run.findings = {make_crash_finding(run), make_crash_finding(run)};
    run.findings[0].comparison = BuildComparison::regression;
    run.findings[0].related_ids = {"vulkan-other"};
    run.findings[1].comparison = BuildComparison::shared;
    run.findings[1].known = true;

    const Files files = render_run_report(run);
    for (const char* part : {"The reference build is vulkan:driver=previous.json.", "| **regression** | vulkan |",
                             "| known | vulkan |", "Possibly related to vulkan-other."})
        EXPECT_TRUE(contains(files.at("summary.md"), part));
    for (const char* part : {">regression (1)</option>", ">shared (1)</option>", ">new (1)</option>"})
        EXPECT_TRUE(contains(files.at("index.html"), part));
    EXPECT_TRUE(contains(render_finding_report(run.findings[0]).at("report.md"), "| Regression | Yes"));
    EXPECT_TRUE(contains(render_finding_report(run.findings[1]).at("report.md"), "| Regression | No"));
}

TEST(RunReport, ListsBaselineEntriesTimeSharesAndHeldBackTriggers) {
    rayfuzz::Run run = make_passing_run();
    run.entry_results = {{"a", "A", "", EntryState::reproduced},
                         {"b", "B", "", EntryState::not_seen},
                         {"c", "C", "ticket", EntryState::gone}};
    run.targets[0].times = {{Activity::generating, Seconds(1)}, {Activity::compiling, Seconds(3)}};
    run.targets[0].add_held_back({Feature::null_instance}, 900);
    const std::string summary = render_run_report(run).at("summary.md");
    for (const char* part :
         {"fuzz: nothing new", "| C (c) | gone | ticket |\n| B (b) | not seen |  |\n| A (a) | reproduced |  |\n",
          "| vulkan | 25% | 75% | 0% |", "- vulkan held back null_instance from 900 of 1,000 scenes."})
        EXPECT_TRUE(contains(summary, part));
}

TEST(RunReport, HasNoVerdictIfATargetCheckedTooLittle) {
    rayfuzz::Run run = make_passing_run();
    run.targets[0].error = "it checked 27 scenes";
    const Files files = render_run_report(run);
    EXPECT_TRUE(contains(files.at("summary.md"), "fuzz: no verdict"));
    EXPECT_TRUE(contains(files.at("junit.xml"), R"(<error message="it checked 27 scenes"/>)"));
}

}  // namespace
}  // namespace rayfuzz::test
