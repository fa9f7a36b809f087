#include "campaign/run_io.h"
#include "reports/run_report.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

class HtmlReport : public CommandTest {
protected:
    void SetUp() override {
        CommandTest::SetUp();
        if (run_script("type -P chromium || type -P google-chrome").status != 0)
            GTEST_SKIP() << "this test needs Chromium";
    }

    /// Loads `page`, a path in the working directory, in a headless browser and returns its DOM.
    std::string load_page(const std::string& page) const {
        return expect(0, R"sh("$(type -P chromium || type -P google-chrome)" $([ $EUID = 0 ] && echo --no-sandbox) \
            --headless --disable-gpu --no-first-run --disable-background-networking --disable-component-update \
            --disable-sync --disable-quic --user-data-dir=profile --dump-dom "file://$PWD/)sh" +
                             page + '"')
            .out;
    }
};

TEST_F(HtmlReport, RendersWithoutExternalResources) {
    expect(1,
           "rayfuzz fuzz --target reference:fault=closest_hit_not_skipped --target reference --seed 1 --scenes 64 "
           "--no-corpus --out out");
    const std::string dom = load_page("out/index.html");
    for (const char* part :
         {"<h2>Findings</h2>", "class=\"scene\"", "agrees with oracle", "Findings over time", "Flag coverage"})
        EXPECT_TRUE(contains(dom, part));
    EXPECT_FALSE(contains(dom, " src="));
}

/// Selects options in the filters, and records how many findings, matrix rows and timeline points are then displayed.
constexpr std::string_view filter_script = R"(<script>
const results = [];
const countDisplayed = selector =>
    [...document.querySelectorAll(selector)].filter(element => getComputedStyle(element).display != "none").length;
function selectOptions(...labels) {
    document.querySelectorAll("select").forEach((select, i) => {
        select.value = [...select.options].find(option => option.text.startsWith(labels[i])).value;
    });
    results.push(["details.filterable", "tr.filterable", "circle.filterable"].map(countDisplayed).join());
}
selectOptions("all", "all", "all");
selectOptions("<b>second", "all", "all");
selectOptions("all", "known", "all");
selectOptions("all", "all", "compact");
selectOptions("<b>second", "new", "compact");
selectOptions("all", "flaky", "compact");
document.body.textContent = results.join(" ");
</script>)";

TEST_F(HtmlReport, FiltersTwoHundredFindingsByTargetStateAndFeature) {
    expect(1, "rayfuzz fuzz --target reference:fault=closest_hit_not_skipped --seed 1 --scenes 64 --no-corpus -o out");
    rayfuzz::Run run = load_run(directory / "out");
    run.targets.push_back(run.targets[0]);
    run.targets[1].target_description.name = R"(<b>second</style>"} * {display: none})";
    run.findings = std::vector(200, run.findings.at(0));
    for (std::size_t i = 0; Finding& finding : run.findings) {
        finding.id += std::to_string(i);
        finding.target_description = run.targets[i % 2].target_description;
        finding.known = i % 5 == 0;
        if (i < 30) finding.signature.trigger.add(Feature::compact);
        if (i >= 190) finding.signature.reproducibility = Reproducibility::sometimes;
        ++i;
    }
    std::string page = render_run_report(run).at("index.html");
    EXPECT_TRUE(contains(page, ">known (40)</option>"));

    // The page forbids scripts, so the test disables that policy in its copy.
    const std::string_view policy_name = "Content-Security-Policy";
    page.erase(page.find(policy_name), policy_name.size());
    write_file(directory / "filters.html", page + std::string(filter_script));
    EXPECT_TRUE(contains(load_page("filters.html"), "<body>200,200,200 100,100,100 40,40,40 30,30,30 12,12,12 0,0,0"));
}

}  // namespace
}  // namespace rayfuzz::test
