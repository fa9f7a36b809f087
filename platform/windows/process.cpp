#include "platform/process.h"

#include <algorithm>
#include <bit>
#include <cstdio>
#include <thread>

#include <fcntl.h>
#include <io.h>

#include "platform/interrupt.h"
#include "platform/windows/handle.h"

// This header needs windows.h.
#include <psapi.h>

namespace rayfuzz {
namespace {

// The commit charge includes the backing store of GPU memory, and the working set includes shared pages, so the smaller
// one is used. Under memory pressure the working set stops growing, so a far larger commit charge counts too.
std::uint64_t estimate_private_memory_bytes() {
    PROCESS_MEMORY_COUNTERS counters{};
    if (!GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters)) return 0;
    return std::clamp(counters.WorkingSetSize, counters.PagefileUsage / 4, counters.PagefileUsage);
}

[[noreturn]] void run_watchdog(const std::atomic<std::uint64_t>& memory_limit_bytes) {
    for (;;) {
        Sleep(50);
        if (estimate_private_memory_bytes() <= memory_limit_bytes) continue;
        fmt::print(stderr, "runaway allocation: the process grew past {} MiB\n", memory_limit_bytes >> 20);
        std::fflush(stderr);
        TerminateProcess(GetCurrentProcess(), STATUS_NO_MEMORY);
    }
}

BOOL WINAPI handle_console_event(DWORD event) {
    request_interrupt();
    // After the other events Windows ends the process as soon as the handler returns, or else after five seconds.
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

BOOL WINAPI ignore_console_event(DWORD event) {
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) Sleep(INFINITE);
    return TRUE;
}

/// The console outlives the process, so its settings are restored at exit.
class ConsoleSettings {
public:
    ConsoleSettings() {
        SetConsoleOutputCP(CP_UTF8);
        if (GetConsoleMode(stderr_, &mode_))
            SetConsoleMode(stderr_, mode_ | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    ConsoleSettings(const ConsoleSettings&) = delete;
    ConsoleSettings& operator=(const ConsoleSettings&) = delete;
    ~ConsoleSettings() {
        std::fflush(nullptr);
        SetConsoleOutputCP(code_page_);
        SetConsoleMode(stderr_, mode_);
    }

private:
    HANDLE stderr_ = GetStdHandle(STD_ERROR_HANDLE);
    UINT code_page_ = GetConsoleOutputCP();
    DWORD mode_ = 0;
};

}  // namespace

std::uint32_t get_process_id() {
    return GetCurrentProcessId();
}

// An affinity mask describes only one group of up to 64 processors.
unsigned count_usable_cores() {
    DWORD_PTR process_mask = 0;
    DWORD_PTR system_mask = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &process_mask, &system_mask) && process_mask != system_mask)
        return static_cast<unsigned>(std::popcount(process_mask));
    return std::max<unsigned>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS), 1);
}

bool is_stderr_terminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) && (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

void configure_output() {
    static const ConsoleSettings settings;
    if (!_isatty(_fileno(stdout))) _setmode(_fileno(stdout), _O_BINARY);
}

// The Windows heap has no such setting.
void retain_freed_memory() {}

void release_freed_memory() {}

// The job object of NativeProcess ends the worker and its own children with the parent.
void isolate_worker_process(const std::atomic<std::uint64_t>& memory_limit_bytes) {
    SetConsoleCtrlHandler(ignore_console_event, TRUE);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    std::thread(run_watchdog, std::cref(memory_limit_bytes)).detach();
}

std::optional<bool> evaluate_in_forked_process(const std::function<bool()>& predicate) {
    return predicate();
}

void install_interrupt_handlers() {
    SetConsoleCtrlHandler(handle_console_event, TRUE);
}

}  // namespace rayfuzz
