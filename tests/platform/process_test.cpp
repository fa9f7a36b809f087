#include "platform/process.h"

#include <csignal>

#include <gtest/gtest.h>

#include "platform/child_process.h"
#include "platform/core/dynamic_library.h"

namespace rayfuzz {
namespace {

TEST(EnvironmentVariable, DefaultDoesNotOverrideAValue) {
    const char* name = "RAYFUZZ_TEST_VARIABLE";
    EXPECT_EQ(get_environment_variable(name), std::nullopt);
    set_default_environment_variable(name, "first");
    set_default_environment_variable(name, "second");
    EXPECT_EQ(get_environment_variable(name), "first");
    set_environment_variable(name, "third");
    EXPECT_EQ(get_environment_variable(name), "third");
}

TEST(DynamicLibrary, FindsOnlyExportedFunctions) {
    using MathFunction = double (*)(double);
    const DynamicLibrary library = DynamicLibrary::load("libm.so.6").value();
    EXPECT_EQ(library.find_function<MathFunction>("floor")(2.5), 2);
    EXPECT_EQ(library.find_function<MathFunction>("no_such_function"), nullptr);
}

TEST(DynamicLibrary, LoadErrorNamesTheFile) {
    EXPECT_FALSE(DynamicLibrary::load("libmissing.so"));
    EXPECT_TRUE(DynamicLibrary::get_load_error().starts_with("libmissing.so"));
}

TEST(ForkedProcess, ReturnsTheResultUnlessItIsKilled) {
    EXPECT_EQ(evaluate_in_forked_process([] { return true; }), true);
    EXPECT_EQ(evaluate_in_forked_process([] { return false; }), false);
    EXPECT_EQ(evaluate_in_forked_process([] { return std::raise(SIGKILL) == 0; }), std::nullopt);
}

TEST(ChildProcess, ExchangesLinesAndReportsTheExitStatus) {
    ChildProcess child(make_shell_command("read -r line; echo \"$line $SUFFIX\"; exit 7"), {{"SUFFIX", "b"}});
    child.send("a\n");
    EXPECT_EQ(child.receive_line(100), "a b");
    EXPECT_EQ(child.wait_for_exit(), 7);
}

// The second thread needs 0.1 s of a core on which it has a small share, while the main thread sleeps.
TEST(ChildProcess, TimeThatAnyThreadWaitsForAProcessorExtendsTheDeadline) {
    ChildProcess child({"python3", "-c", R"(
import os, threading, time
os.setpgid(0, 0)
os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
if os.fork() == 0:
    while os.getppid() != 1: pass
def work():
    os.nice(12)
    while time.thread_time() < 0.1: pass
    print("done", flush=True)
print("started", flush=True)
threading.Thread(target=work).start()
)"});
    ASSERT_EQ(child.receive_line(100), "started");
    child.set_timeout(Seconds(0.7));
    EXPECT_EQ(child.receive_line(100), "done");
}

TEST(ChildProcess, DistinguishesATimeoutFromAnExit) {
    const auto is_timeout = [](const char* command, Seconds timeout) -> std::optional<bool> {
        ChildProcess child(make_shell_command(command));
        child.set_timeout(timeout);
        try {
            child.receive(1);
            return std::nullopt;
        } catch (const ChildProcessError& error) {
            return error.timed_out;
        }
    };
    EXPECT_EQ(is_timeout("exec sleep 100", Seconds(0.05)), true);
    EXPECT_EQ(is_timeout("exit 1", no_timeout), false);
}

}  // namespace
}  // namespace rayfuzz
