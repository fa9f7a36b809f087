#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

constexpr std::string_view stale_t_case = "corpus/findings/lavapipe-stale-t-after-report/case.json";

class Reproducer : public CommandTest {
protected:
    /// Writes the reproducer of `case_file`, a path in the checkout, to bug/repro, without verifying it.
    void write_reproducer(std::string_view case_file, const std::string& target) const {
        const CommandResult result = run_script("rm -rf bug; CXX=false rayfuzz report \"$SOURCE/" +
                                                std::string(case_file) + "\" --target " + target + " -o bug");
        EXPECT_LE(result.status, 1) << result.err;
    }

    /// Runs `script` in bug/repro, with the compilers of the test.
    CommandResult run_in_reproducer_directory(const std::string& script) const {
        return run_script(R"sh(cd bug/repro || exit 9
            export CXX PATH="$PATH:$(dirname "$GLSLANG")" DIRECTX_HEADERS="$DIRECTX" LP_NUM_THREADS=0 VKD3D_SHADER_CACHE_PATH=0
            )sh" + script);
    }

    void expect_cannot_run(const CommandResult& result, std::string_view message) const {
        EXPECT_EQ(result.status, 2) << result.err;
        EXPECT_TRUE(contains(result.out, "Cannot run: " + std::string(message)));
    }

    void expect_verdict(std::string_view verdict, std::string_view case_file, const std::string& target) const {
        write_reproducer(case_file, target);
        const CommandResult result = run_in_reproducer_directory("sh build.sh && ./repro");
        EXPECT_TRUE(contains(result.out, verdict)) << case_file << '\n' << result.err;
        EXPECT_EQ(result.status, verdict == "PASS" ? 0 : 1) << case_file;
    }

    bool has_lavapipe() const { return contains(run_script("rayfuzz targets").out, "Mesa 26.2.3"); }
};

TEST_F(Reproducer, VulkanProgramFailsOnlyOnABug) {
    if (!has_lavapipe()) GTEST_SKIP() << "this test needs lavapipe 26.2.3";
    expect_verdict("FAIL", stale_t_case, "vulkan");
    expect_verdict("FAIL", "corpus/findings/lavapipe-locals-overlap/case.json", "vulkan");
    expect_verdict("FAIL", "corpus/findings/lavapipe-inactive-primitive/case.json", "vulkan-query");
    expect_verdict("PASS", "tests/harness_cases/builds.json", "vulkan");
    expect_verdict("PASS", "tests/harness_cases/builds.json", "vulkan-query");
}

TEST_F(Reproducer, EmbreeProgramFailsOnlyOnABug) {
    if (!can_run("embree")) GTEST_SKIP() << "rayfuzz was built without Embree";
    expect_verdict("FAIL", "corpus/findings/embree-tiny-triangle-barycentrics/case.json", "embree:raw");
    expect_verdict("PASS", "tests/reports/updated_packet.json", "embree");
    EXPECT_TRUE(contains(read_output_text("bug/repro/repro.cpp"), "rtcIntersect4("));
}

TEST_F(Reproducer, D3D12ProgramFailsOnlyOnABug) {
    if (!contains(run_script("type -P dxc && rayfuzz targets").out, "vkd3d-proton on llvmpipe Mesa 26.2.3"))
        GTEST_SKIP() << "this test needs dxc, and vkd3d-proton first on LD_LIBRARY_PATH";
    expect_verdict("FAIL", stale_t_case, "dxr");
    expect_verdict("PASS", "tests/harness_cases/builds.json", "dxr");
    expect_verdict("PASS", "tests/harness_cases/builds.json", "dxr-query");
}

TEST_F(Reproducer, AmberScriptFailsOnlyOnABug) {
    if (!has_lavapipe() || run_script("type -P amber").status != 0)
        GTEST_SKIP() << "this test needs amber and lavapipe 26.2.3";
    const std::string run_amber = "amber -d -v 1.2 -t spv1.4 bug/repro/repro.amber";
    write_reproducer(stale_t_case, "vulkan");
    EXPECT_TRUE(contains(expect(1, run_amber).err, "Verifier failed"));
    write_reproducer("corpus/ambiguities/no_duplicate_unit.json", "vulkan");
    expect(0, run_amber);
}

TEST_F(Reproducer, VulkanProgramReportsAFailedCallAsABugOnlyIfTheDeviceIsLost) {
    if (!has_lavapipe()) GTEST_SKIP() << "this test needs lavapipe 26.2.3";
    write_reproducer("examples/case.json", "vulkan-query");
    write_file(directory / "bug/repro/mock.cpp", R"(extern "C" {
        const char* getenv(const char*);
        int atoi(const char*);
        int vkQueueSubmit() { return atoi(getenv("RESULT")); }
    })");
    const std::string out_of_device_memory = "RESULT=-2";
    const std::string device_lost = "RESULT=-4";
    expect_cannot_run(
        run_in_reproducer_directory(R"("$CXX" -shared -fPIC mock.cpp -o mock.so; sh build.sh; LD_PRELOAD=./mock.so )" +
                                    out_of_device_memory + " ./repro"),
        "vkQueueSubmit");
    const CommandResult result = run_in_reproducer_directory("LD_PRELOAD=./mock.so " + device_lost + " ./repro");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(contains(result.out, "FAIL: vkQueueSubmit"));
}

/// Stands in for WSL's two libraries. Its device has tier 1.1, but every call that creates an object fails.
constexpr std::string_view mock_wsl_runtime = R"(
    #include <stdlib.h>
    static int fail_call() { return int(0x8007000E); }
    static int check_feature_support(void*, int, int* options) { options[2] = 11; return 0; }
    static int get_device_removed_reason() { return getenv("DEVICE_LOST") ? int(0x887A0005) : 0; }
    static void* vtable[64];
    static void* device = vtable;
    extern "C" int D3D12CreateDevice(void*, int, void*, void** result) {
        for (void*& method : vtable) method = (void*)fail_call;
        vtable[13] = (void*)check_feature_support;
        vtable[37] = (void*)get_device_removed_reason;
        *result = &device;
        return 0;
    }
    extern "C" int D3D12SerializeRootSignature() { return fail_call(); }
    extern "C" int DXCoreCreateAdapterFactory() { return fail_call(); }
)";

TEST_F(Reproducer, D3D12ProgramLinksForWslAndReportsAFailedCallAsABugOnlyIfTheDeviceIsLost) {
    write_reproducer("examples/case.json", "reference");
    write_files(directory / "bug/repro", {{"wsl/mock.cpp", std::string(mock_wsl_runtime)}});

    expect_cannot_run(run_in_reproducer_directory(R"("$CXX" -shared -fPIC wsl/mock.cpp -o wsl/libd3d12.so
        cp wsl/libd3d12.so wsl/libdxcore.so; sed -i 's|/usr/lib/wsl/lib|wsl|g' build.sh
        ln -s /bin/true wsl/dxc; PATH="$PWD/wsl:$PATH" sh build.sh && ./repro)"),
                      "D3D12SerializeRootSignature");
    const CommandResult result = run_in_reproducer_directory("DEVICE_LOST=1 ./repro");
    EXPECT_EQ(result.status, 1);
    EXPECT_TRUE(contains(result.out, "FAIL: D3D12SerializeRootSignature"));
}

}  // namespace
}  // namespace rayfuzz::test
