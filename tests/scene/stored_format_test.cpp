#include "campaign/run.h"
#include "campaign/run_io.h"
#include "tests/support/helpers.h"
#include "triage/baseline.h"

namespace rayfuzz::test {
namespace {

TEST(StoredData, Format1FilesLoadWithoutLoss) {
    const fs::path stored = get_source_path("tests/stored/1");
    const auto read_stored_json = [&](const char* name) { return parse_json(read_file(stored / name)); };
    EXPECT_EQ(format_json(batch_to_json(load_batch(stored / "case.json"))), format_json(read_stored_json("case.json")));
    EXPECT_EQ(format_json(trace_to_json(load_trace(stored / "trace.json"))),
              format_json(read_stored_json("trace.json")));

    const Baseline baseline = load_baseline(stored / "baseline.json");
    const rayfuzz::Run run = load_run(stored / "run");
    ASSERT_EQ(baseline.size(), 1);
    ASSERT_EQ(run.findings.size(), 1);
    EXPECT_EQ(baseline[0].note, "ticket 12");
    EXPECT_EQ(baseline[0].batch.size(), 1);
    EXPECT_TRUE(baseline[0].matches(run.findings[0]));
    EXPECT_EQ(run.findings[0].id, baseline[0].id);
    EXPECT_EQ(run.targets[0].counters.scenes, 64);
    EXPECT_EQ(run.targets[0].counters.combinations.count(),
              read_stored_json("run/summary.json")["targets"][0]["flag_combinations"]);
}

}  // namespace
}  // namespace rayfuzz::test
