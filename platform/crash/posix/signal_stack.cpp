#include "platform/crash/posix/signal_stack.h"

#include <atomic>
#include <cerrno>
#include <memory>

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

namespace rayfuzz {
namespace {

std::atomic<bool> are_signal_stacks_enabled{false};

/// The alternate stack of one thread. It is not on the heap, where a buffer overflow could reach it.
class SignalStack {
public:
    SignalStack() : memory_(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
        const stack_t stack{.ss_sp = memory_, .ss_size = size};
        if (memory_ != MAP_FAILED) sigaltstack(&stack, nullptr);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;

    ~SignalStack() {
        const stack_t disabled{.ss_flags = SS_DISABLE};
        sigaltstack(&disabled, nullptr);
        if (memory_ != MAP_FAILED) munmap(memory_, size);
    }

private:
    static constexpr std::size_t size = std::size_t{256} << 10;
    void* memory_;
};

void prepare_thread_for_signals() {
    thread_local const SignalStack stack;
    const sigset_t signals = get_fatal_signal_set();
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

struct ThreadStart {
    void* (*routine)(void*);
    void* argument;
};

[[maybe_unused]] void* start_prepared_thread(void* owned_start) {
    const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(owned_start));
    prepare_thread_for_signals();
    return start.routine(start.argument);
}

}  // namespace

sigset_t get_fatal_signal_set() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : fatal_signals) sigaddset(&signals, signal);
    return signals;
}

void enable_signal_stacks() {
    prepare_thread_for_signals();
    are_signal_stacks_enabled = true;
}

}  // namespace rayfuzz

// The sanitizers replace pthread_create themselves.
#if defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || __has_feature(memory_sanitizer)
#define RAYFUZZ_HAS_SANITIZER
#endif
#endif

#if !defined(RAYFUZZ_HAS_SANITIZER) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
/// Replaces the C library's function in the whole process. Only a thread itself can set its alternate stack, so this
/// is the one point at which the threads of a driver can get one.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                              void* argument) noexcept {
    using namespace rayfuzz;
    static const auto create_thread = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
    if (!are_signal_stacks_enabled) return create_thread(thread, attributes, routine, argument);
    auto* start = new (std::nothrow) ThreadStart{routine, argument};
    const int error = start == nullptr ? EAGAIN : create_thread(thread, attributes, start_prepared_thread, start);
    if (error != 0) delete start;
    return error;
}
#endif
