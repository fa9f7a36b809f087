#include "platform/process.h"

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <thread>

#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform/interrupt.h"

namespace rayfuzz {
namespace {

std::uint64_t get_private_memory_bytes() {
    std::uint64_t total_pages = 0;
    std::uint64_t resident_pages = 0;
    std::uint64_t shared_pages = 0;
    std::ifstream("/proc/self/statm") >> total_pages >> resident_pages >> shared_pages;
    return (resident_pages - shared_pages) * static_cast<std::uint64_t>(getpagesize());
}

// Kills the whole process group, so that no runner is left behind.
[[noreturn]] void run_watchdog(pid_t parent, const std::atomic<std::uint64_t>& memory_limit_bytes) {
    for (;;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        const bool is_over_limit = get_private_memory_bytes() > memory_limit_bytes;
        if (is_over_limit)
            fmt::print(stderr, "runaway allocation: the process grew past {} MiB\n", memory_limit_bytes >> 20);
        if (is_over_limit || getppid() != parent) kill(0, SIGKILL);
    }
}

}  // namespace

std::uint32_t get_process_id() {
    return static_cast<std::uint32_t>(getpid());
}

unsigned count_usable_cores() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed)) : 1;
}

bool is_stderr_terminal() {
    return isatty(STDERR_FILENO) != 0;
}

void configure_output() {
    std::signal(SIGXFSZ, SIG_IGN);
}

void retain_freed_memory() {
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
}

void release_freed_memory() {
    malloc_trim(0);
}

void isolate_worker_process(const std::atomic<std::uint64_t>& memory_limit_bytes) {
    setpgid(0, 0);
    const rlimit no_core_dumps{};
    setrlimit(RLIMIT_CORE, &no_core_dumps);
    std::thread(run_watchdog, getppid(), std::cref(memory_limit_bytes)).detach();
}

std::optional<bool> evaluate_in_forked_process(const std::function<bool()>& predicate) {
    std::fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        const bool result = predicate();
        std::fflush(stdout);
        _exit(result ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child || !WIFEXITED(status)) return std::nullopt;
    return WEXITSTATUS(status) == EXIT_SUCCESS;
}

void install_interrupt_handlers() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, [](int /*signal*/) { request_interrupt(); });
}

}  // namespace rayfuzz
