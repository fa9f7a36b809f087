// The handler neither allocates nor reads symbols, because the heap may be corrupt. It stores only library paths and
// offsets, which the supervisor symbolizes.
#include "platform/crash/crash_handler.h"

#include <csignal>
#include <thread>

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include "platform/crash/crash_record.h"
#include "platform/crash/posix/signal_stack.h"
#include "platform/shared_memory.h"

namespace rayfuzz {
namespace {

CrashRecord* handler_record = nullptr;
std::thread::id main_thread_id;

RawFrame locate_code(std::uintptr_t address) {
    Dl_info symbol{};
    void* link_map_pointer = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(address), &symbol, &link_map_pointer, RTLD_DL_LINKMAP) == 0) return {};
    const auto& object = *static_cast<const link_map*>(link_map_pointer);
    const std::string_view path = object.l_name;
    RawFrame frame{path.empty() ? CodeLocation::executable : CodeLocation::library, address - object.l_addr};
    path.copy(frame.library_path.data(), frame.library_path.size() - 1);
    return frame;
}

// The unwinder starts in the handler. It flags the frame that the signal interrupted, whose address is exact. The
// frames below that one have return addresses, which point past the call.
_Unwind_Reason_Code visit_frame(_Unwind_Context* context, void* state) {
    bool& is_past_handler = *static_cast<bool*>(state);
    int is_interrupted_frame = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted_frame);
    is_past_handler |= is_interrupted_frame != 0;
    if (!is_past_handler || address == 0) return _URC_NO_REASON;
    return handler_record->append_frame(locate_code(is_interrupted_frame != 0 ? address : address - 1))
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

/// If `fault_address` is the target of a call, as with a null function pointer, rewinds `context` to the caller. The
/// unwinder would otherwise fault when it reads the code at that address.
bool rewind_invalid_call([[maybe_unused]] mcontext_t& context, [[maybe_unused]] std::uintptr_t fault_address) {
#if defined(__x86_64__)
    if (static_cast<std::uintptr_t>(context.gregs[REG_RIP]) != fault_address) return false;
    context.gregs[REG_RIP] = *reinterpret_cast<const greg_t*>(context.gregs[REG_RSP]) - 1;  // NOLINT(*-no-int-to-ptr)
    context.gregs[REG_RSP] += sizeof(greg_t);
    return true;
#elif defined(__aarch64__)
    if (context.pc != fault_address) return false;
    context.pc = context.regs[30] - 1;
    return true;
#else
    return false;
#endif
}

void record_stack(int signal, const siginfo_t& info, ucontext_t& context) {
    const bool is_access_fault = signal == SIGSEGV && info.si_code > 0;
    if (is_access_fault && rewind_invalid_call(context.uc_mcontext, reinterpret_cast<std::uintptr_t>(info.si_addr)))
        handler_record->append_frame({CodeLocation::invalid_address});
    bool is_past_handler = false;
    _Unwind_Backtrace(visit_frame, &is_past_handler);
}

[[noreturn]] void terminate_with_signal(int signal) {
    std::signal(signal, SIG_DFL);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(signal);
    _exit(128 + signal);
}

void handle_fatal_signal(int signal, siginfo_t* info, void* context) {
    // Only the first thread that crashes reports. It then terminates the process.
    if (handler_record->has_crashed.exchange(true)) {
        for (;;) pause();
    }
    // The unwinder takes the dynamic loader's lock, so SIGALRM terminates the process if that deadlocks.
    constexpr unsigned timeout_seconds = 2;
    alarm(timeout_seconds);
    handler_record->is_main_thread = std::this_thread::get_id() == main_thread_id;
    record_stack(signal, *info, *static_cast<ucontext_t*>(context));
    terminate_with_signal(signal);
}

}  // namespace

bool install_crash_handler(const std::string& monitor_path) {
    handler_record = static_cast<CrashRecord*>(open_shared_memory(monitor_path, sizeof(CrashRecord)));
    if (handler_record == nullptr) return false;
    handler_record->is_handler_installed = true;
    main_thread_id = std::this_thread::get_id();
    publish_api_calls(handler_record->api_call);
    enable_signal_stacks();

    struct sigaction action{};
    action.sa_sigaction = handle_fatal_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    // With these blocked, a fault inside the handler terminates the process.
    action.sa_mask = get_fatal_signal_set();
    for (const int signal : fatal_signals) sigaction(signal, &action, nullptr);
    return true;
}

}  // namespace rayfuzz
