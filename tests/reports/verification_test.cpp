#include "reports/verification.h"

#include "reports/finding_report.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using Status = ReproducerResult::Status;

/// Replaces the compilers by scripts, so that a test chooses what the reproducer does.
class Verification : public CommandTest {
protected:
    void verify(const std::string& program, Seconds time = Seconds(100)) {
        write_files(directory, {{"glslang", "#!/bin/sh\n"},
                                {"amber", "#!/bin/sh\necho 'Line 3: unknown token'; exit 1\n"},
                                {"program", "#!/bin/sh\n" + program + "\n"},
                                {"cxx", "#!/bin/sh\ncp \"$(dirname \"$0\")/program\" repro\n"}});
        for (const fs::path& file : list_directory(directory)) fs::permissions(file, fs::perms::owner_all);
        verify_reproducer(finding,
                          {{"CXX", (directory / "cxx").string()}, {"PATH", directory.string() + ":/usr/bin:/bin"}},
                          target, now() + time);
    }

    const ReproducerResult& get_result() const { return finding.reproducer_results.at(0); }

    Batch batch = load_batch(get_source_path("corpus/findings/lavapipe-stale-t-after-report/case.json"));
    Finding finding{.target_description = {"vulkan:driver=/some/icd.json", "Device", "Driver"},
                    .recording = {.profile = Profile::vulkan},
                    .batch = batch,
                    .original = batch};
    TargetInfo target;
};

TEST_F(Verification, FallsBackToLessSpecializedShadersAndReportsThem) {
    verify(R"(grep -q 'uint32_t> script' repro.cpp || exit 0; echo "FAIL: $VK_DRIVER_FILES"; exit 1)");
    EXPECT_EQ(get_result().status, Status::reproduced);
    const Files files = render_finding_report(finding);
    EXPECT_TRUE(contains(
        files.at("report.md"),
        R"(repro.cpp was run and reproduced the bug, at the specialization level "script" (FAIL: /some/icd.json).)"));
    EXPECT_TRUE(contains(files.at("repro/repro.cpp"), "uint32_t> script"));
}

TEST_F(Verification, DistinguishesPassingFromNotRunning) {
    verify("exit 0");
    EXPECT_EQ(get_result().status, Status::not_reproduced);
    verify("echo 'Cannot run: no device'; exit 2");
    EXPECT_EQ(get_result().status, Status::not_run);
    EXPECT_EQ(get_result().detail, "Cannot run: no device");
}

TEST_F(Verification, DoesNotTakeAnErrorOfAmberForTheBug) {
    verify("exit 1");
    EXPECT_EQ(get_result().shaders, "full");
    EXPECT_EQ(finding.reproducer_results.at(1).status, Status::not_run);
}

TEST_F(Verification, CountsASignalOnlyForACrash) {
    verify("kill -SEGV $$");
    EXPECT_EQ(get_result().status, Status::not_reproduced);
    finding.failure.kind = FailureKind::crash;
    verify("kill -SEGV $$");
    EXPECT_EQ(get_result().status, Status::reproduced);
}

TEST_F(Verification, NeverResetsAGpu) {
    finding.failure = {.kind = FailureKind::crash, .is_device_lost = true};
    target.is_hardware = true;
    verify("exit 1");
    EXPECT_EQ(get_result().status, Status::not_run);
    EXPECT_EQ(get_result().detail, "it would reset the GPU");
}

TEST_F(Verification, DoesNotTakeTheDeadlineForAHang) {
    finding.failure.kind = FailureKind::hang;
    verify("exec sleep 20", Seconds(0.5));
    EXPECT_EQ(get_result().status, Status::not_run);
}

}  // namespace
}  // namespace rayfuzz::test
