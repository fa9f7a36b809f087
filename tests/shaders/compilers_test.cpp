// The failures of external compilers, with shell scripts in their place.
#include "platform/core/environment.h"
#include "platform/temporary_directory.h"
#include "shaders/compile.h"
#include "shaders/compilers/binary_cache.h"
#include "shaders/compilers/programs.h"
#include "tests/support/helpers.h"

namespace rayfuzz::shaders {
namespace {

class MockCompilers : public testing::Test {
protected:
    void SetUp() override { set_environment_variable("PATH", directory_.get_path().string()); }
    void TearDown() override { set_environment_variable("PATH", original_path_); }

    /// In `script`, $1 is the input file and $output is the output file.
    void install_program(const std::string& name, const std::string& script) const {
        const std::filesystem::path path = directory_.get_path() / name;
        write_file(path,
                   "#!/bin/sh\nPATH=/usr/bin:/bin\nfor output; do case $output in *output.*) break;; esac; done\n" +
                       script + '\n');
        std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    }

    std::string get_dxc_failure(const std::string& script, Seconds timeout = compiler_timeout) const {
        install_program("dxc", script);
        try {
            run_compiler_program(Compiler::dxc, {"shader.hlsl", "text"}, timeout);
        } catch (const CompilerError& error) {
            return error.what();
        }
        return "no failure";
    }

private:
    TemporaryDirectory directory_{"rayfuzz-mock-compilers-"};
    std::string original_path_ = get_environment_variable("PATH").value_or("");
};

TEST_F(MockCompilers, FailWithAMessageThatHasNoPathsOrNumbers) {
    EXPECT_EQ(get_dxc_failure("kill -KILL $$"), "dxc crashed");
    EXPECT_EQ(get_dxc_failure("echo Internal compiler error: access violation at 0x7F12 >&2; exit 5"),
              "dxc crashed: Internal compiler error: access violation at _");
    EXPECT_EQ(get_dxc_failure("exec sleep 60", Seconds(0.1)), "dxc timed out");
    EXPECT_EQ(get_dxc_failure(
                  "echo error: validation errors >&2; echo \"$1:12:3: error: '%7 = load i32' is bad\" >&2; exit 5"),
              "dxc produced invalid output: error: _ is bad");
    EXPECT_EQ(get_dxc_failure(
                  "echo error: validation errors >&2; yes \"$1:1:1: error: it is undef\" | head -999 >&2; exit 5"),
              "dxc produced invalid output: error: it is undef");
    EXPECT_EQ(get_dxc_failure("echo fatal error: failed to legalize SPIR-V >&2; exit 5"),
              "dxc failed: fatal error: failed to legalize SPIR-V");
    EXPECT_EQ(get_dxc_failure("exit 0"), "dxc produced invalid output: it wrote no file");
}

TEST_F(MockCompilers, AreNotBlamedForAnOrdinaryDiagnostic) {
    EXPECT_THROW(get_dxc_failure("echo \"$1:1:1: error: unknown type name\" >&2; exit 5"), IrError);
}

TEST_F(MockCompilers, AreUnavailableUnlessOnThePath) {
    EXPECT_FALSE(is_compiler_available(Compiler::slang));
    EXPECT_EQ(test::get_input_error([] { run_compiler_program(Compiler::slang, {"shader.hlsl"}); }),
              "the shader compiler slang is not on the PATH");
    install_program("slangc", "");
    EXPECT_TRUE(is_compiler_available(Compiler::slang));
}

TEST_F(MockCompilers, GetTheSourceAndTheOptionsOfSlang) {
    install_program("slangc", R"(printf '%s %s %s %s.' $(cat "$1") "${1##*/}" $2 $3 > "$output")");
    EXPECT_EQ(run_compiler_program(Compiler::slang, {"shader.hlsl", "text"}),
              copy_to_words("text shader.slang -target spirv."));
}

TEST_F(MockCompilers, AreBlamedForSpirvThatTheValidatorRejects) {
    install_program("slangc", R"(printf 'this is not a module of SPIR-V..' > "$output")");
    try {
        compile_request({}, make_shader_target({.profile = Profile::vulkan}, Compiler::slang, ShaderFeatures::all()),
                        Compiler::slang);
        ADD_FAILURE() << "the invalid module was accepted";
    } catch (const CompilerError& error) {
        EXPECT_EQ(error.compiler, Compiler::slang);
        EXPECT_STREQ(error.what(), "slang produced invalid output: Invalid SPIR-V magic number.");
    }
}

TEST(BinaryCaches, ShareEntriesThroughTheirDirectory) {
    const TemporaryDirectory directory("rayfuzz-binary-cache-");
    BinaryCache writer(directory.get_path());
    for (std::uint32_t i = 0; i < 300; ++i) writer.insert(std::to_string(i), {i, 0});
    EXPECT_LT(list_directory(directory.get_path()).size(), 300);

    BinaryCache reader(directory.get_path());
    EXPECT_EQ(reader.find("299"), (BinaryCache::Code{299, 0}));
    for (std::uint32_t i = 300; i < 320; ++i) EXPECT_EQ(reader.find(std::to_string(i)), std::nullopt);
    EXPECT_EQ(BinaryCache(std::nullopt).find("299"), std::nullopt);
}

}  // namespace
}  // namespace rayfuzz::shaders
