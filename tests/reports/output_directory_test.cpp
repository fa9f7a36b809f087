#include "reports/output_directory.h"

#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using OutputDirectoryTest = CommandTest;

TEST_F(OutputDirectoryTest, ArchivesEachEarlierRunUnderTheNextNumber) {
    OutputDirectory output(directory / "out");
    for (const std::string run : {"first", "second"}) {
        write_files(directory / "out", {{"findings/id/report.md", run}, {"summary.json", run}});
        output.archive_previous_run();
    }
    EXPECT_EQ(read_output_text("out/earlier/1/findings/id/report.md"), "first");
    EXPECT_EQ(read_output_text("out/earlier/2/summary.json"), "second");
    EXPECT_FALSE(fs::exists(directory / "out/summary.json"));
}

TEST_F(OutputDirectoryTest, RemovesTheSummaryOfAnEarlierRunWithoutFindings) {
    OutputDirectory output(directory / "out");
    write_files(directory / "out", {{"summary.json", "{}"}, {"junit.xml", ""}});
    output.archive_previous_run();
    EXPECT_TRUE(list_directory(directory / "out").empty());
}

}  // namespace
}  // namespace rayfuzz::test
