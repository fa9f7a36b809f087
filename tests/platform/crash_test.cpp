#include <csignal>
#include <cstring>
#include <thread>

#include <gtest/gtest.h>

#include "platform/core/api_call.h"
#include "platform/crash/crash_handler.h"
#include "platform/crash/crash_monitor.h"
#include "platform/crash/symbolizer.h"
#include "platform/process.h"

namespace crash_test {

// The names of these functions are the expected frames.

int* volatile null_pointer = nullptr;
void (*volatile null_function)() = nullptr;
volatile bool is_recursing = true;

[[gnu::noinline]] void write_through_null() {
    *null_pointer = 1;
}

[[gnu::noinline]] void call_abort() {
    std::abort();
}

[[gnu::noinline]] void call_null_function() {
    null_function();
    is_recursing = false;
}

[[gnu::noinline]] void execute_trap() {
    __builtin_trap();
}

void recurse_second();

[[gnu::noinline]] void recurse_first() {
    if (is_recursing) recurse_second();
    is_recursing = false;
}

[[gnu::noinline]] void recurse_second() {
    if (is_recursing) recurse_first();
    is_recursing = false;
}

}  // namespace crash_test

namespace rayfuzz {
namespace {

using Frames = std::vector<std::string>;

CrashReport run_monitored(const std::function<void()>& function) {
    const CrashMonitor monitor;
    const std::string path = monitor.get_path();
    run_in_forked_process([&] {
        if (install_crash_handler(path)) function();
    });
    return monitor.read_report();
}

CrashReport run_in_api_call(const std::function<void()>& function) {
    return run_monitored([&] {
        const ApiCallScope scope("vkExample");
        function();
    });
}

/// Like Mesa, blocks all signals on the new thread.
void run_on_driver_thread(void (*function)()) {
    sigset_t all_signals;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, nullptr);
    std::thread(function).join();
}

RawFrame make_library_frame(std::string_view path, std::uintptr_t offset) {
    RawFrame frame{CodeLocation::library, offset};
    path.copy(frame.library_path.data(), path.size());
    return frame;
}

TEST(CrashReport, NamesTheCallAndTheFaultingFunction) {
    const CrashReport report = run_in_api_call(crash_test::write_through_null);
    EXPECT_EQ(report.api_call, "vkExample");
    EXPECT_FALSE(report.is_internal);
    EXPECT_EQ(report.stack.at(0), "crash_test::write_through_null");
}

TEST(CrashReport, DropsTheFramesOfAbort) {
    EXPECT_EQ(run_in_api_call(crash_test::call_abort).stack.at(0), "crash_test::call_abort");
}

TEST(CrashReport, NamesTheCallerOfANullFunction) {
    const Frames stack = run_in_api_call(crash_test::call_null_function).stack;
    EXPECT_EQ(stack.at(0), "<invalid address>");
    EXPECT_EQ(stack.at(1), "crash_test::call_null_function");
}

TEST(CrashReport, NamesTheRecursionOfAStackOverflowOnAnyThread) {
    const Frames expected{"<stack overflow>", "crash_test::recurse_first", "crash_test::recurse_second"};
    EXPECT_EQ(run_in_api_call(crash_test::recurse_first).stack, expected);
    EXPECT_EQ(run_in_api_call([] { run_on_driver_thread(crash_test::recurse_second); }).stack, expected);
}

TEST(CrashReport, AttributesAnotherThreadToTheDriverWithoutACall) {
    const CrashReport report = run_monitored([] { run_on_driver_thread(crash_test::execute_trap); });
    EXPECT_FALSE(report.is_internal);
    EXPECT_EQ(report.api_call, "");
    EXPECT_EQ(report.stack.at(0), "crash_test::execute_trap");
}

TEST(CrashReport, IsInternalAfterTheCallHasReturned) {
    const CrashReport report = run_monitored([] {
        RAYFUZZ_CALL(get_process_id);
        crash_test::write_through_null();
    });
    EXPECT_TRUE(report.is_internal);
    EXPECT_EQ(report.api_call, "");
}

TEST(CrashReport, IsInternalOnlyDuringACallback) {
    EXPECT_TRUE(run_in_api_call([] {
                    const CallbackScope scope;
                    crash_test::write_through_null();
                }).is_internal);
    EXPECT_FALSE(run_in_api_call([] {
                     {
                         const CallbackScope scope;
                     }
                     crash_test::write_through_null();
                 }).is_internal);
}

TEST(CrashReport, NamesTheOutermostCallAfterSigkill) {
    const CrashReport report = run_in_api_call([] { RAYFUZZ_CALL(std::raise, SIGKILL); });
    EXPECT_EQ(report.api_call, "vkExample");
    EXPECT_TRUE(report.stack.empty());
}

TEST(CrashReport, IsNotInternalWithoutAHandler) {
    EXPECT_FALSE(CrashMonitor().read_report().is_internal);
}

TEST(Symbolizer, KeepsOnlyDriverFramesWithoutPaths) {
    const std::vector<RawFrame> frames{make_library_frame("/lib/libc.so.6", 0x10),
                                       {CodeLocation::jit},
                                       {CodeLocation::jit},
                                       make_library_frame("/missing/build-7/libdriver.so", 0x1234),
                                       {CodeLocation::executable},
                                       make_library_frame("/missing/libother.so", 0x20)};
    EXPECT_EQ(symbolize_stack(frames, false), (Frames{"<jit code>", "libdriver.so+0x1234"}));
}

}  // namespace
}  // namespace rayfuzz
