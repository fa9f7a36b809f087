#include "tests/support/helpers.h"

#include "platform/child_process.h"
#include "platform/process.h"

namespace rayfuzz::test {

std::string get_input_error(const std::function<void()>& action) {
    try {
        action();
    } catch (const InputError& error) {
        return error.what();
    }
    return "";
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
    if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "no \"" << part << "\" in:\n" << text;
}

void CommandTest::SetUp() {
    directory = fs::temp_directory_path() / ("rayfuzz test " + std::to_string(get_process_id()));
    fs::create_directories(directory);
}

void CommandTest::TearDown() {
    fs::remove_all(directory);
}

CommandResult CommandTest::run_script(const std::string& script) const {
    Environment environment{{"SOURCE", RAYFUZZ_SOURCE},
                            {"DIRECTORY", directory.string()},
                            {"BIN", get_executable_path().parent_path().string()},
                            {"CXX", RAYFUZZ_CXX},
                            {"GLSLANG", RAYFUZZ_GLSLANG},
                            {"DIRECTX", RAYFUZZ_DIRECTX},
                            {"LAVAPIPE", RAYFUZZ_LAVAPIPE}};
    // The tests are about rayfuzz, so they run on the driver whose bugs are known, whatever GPU there is.
    ChildProcess shell(
        {"bash", "-c",
         "cd \"$DIRECTORY\"; PATH=$BIN:$PATH; [ -e \"$LAVAPIPE\" ] && export VK_DRIVER_FILES=$LAVAPIPE\n" + script},
        environment);
    shell.set_timeout(Seconds(200));
    const int status = shell.wait_for_exit();
    return {status, std::string(shell.get_unread_output()), shell.get_stderr_tail()};
}

CommandResult CommandTest::expect(int status, const std::string& script) const {
    CommandResult outcome = run_script(script);
    EXPECT_EQ(outcome.status, status) << script << '\n' << outcome.out << outcome.err;
    return outcome;
}

}  // namespace rayfuzz::test
