// A thread that was started in advance walks the stack, because the crashing thread may have none left. It neither
// allocates nor reads symbols, because the heap may be corrupt. The unwinding is that of x86-64.
#include "platform/crash/crash_handler.h"

#include <csignal>
#include <cstdlib>

#include <windows.h>

#include "platform/crash/crash_record.h"
#include "platform/shared_memory.h"

namespace rayfuzz {
namespace {

CrashRecord* handler_record = nullptr;
DWORD main_thread_id = 0;
HANDLE crash_event = nullptr;
HANDLE unwinder_thread = nullptr;
const EXCEPTION_POINTERS* crash_exception = nullptr;

RawFrame locate_code(DWORD64 address) {
    HMODULE module_handle = nullptr;
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            reinterpret_cast<LPCWSTR>(address), &module_handle))
        return {};
    RawFrame frame{module_handle == GetModuleHandleW(nullptr) ? CodeLocation::executable : CodeLocation::library,
                   address - reinterpret_cast<DWORD64>(module_handle)};
    std::array<wchar_t, sizeof frame.library_path> path{};
    const DWORD length = GetModuleFileNameW(module_handle, path.data(), static_cast<DWORD>(path.size()));
    WideCharToMultiByte(CP_UTF8, 0, path.data(), static_cast<int>(length), frame.library_path.data(),
                        static_cast<int>(frame.library_path.size() - 1), nullptr, nullptr);
    return frame;
}

/// Moves `context` to the caller of a function that has not changed the stack pointer.
void unwind_leaf_function(CONTEXT& context) {
    context.Rip = *reinterpret_cast<const DWORD64*>(context.Rsp);
    context.Rsp += sizeof(DWORD64);
}

/// Moves `context` to the caller. Returns false if the function has no unwind information.
bool unwind_function(CONTEXT& context) {
    DWORD64 image_base = 0;
    const PRUNTIME_FUNCTION function = RtlLookupFunctionEntry(context.Rip, &image_base, nullptr);
    if (function == nullptr) return false;
    void* handler_data = nullptr;
    DWORD64 establisher_frame = 0;
    RtlVirtualUnwind(UNW_FLAG_NHANDLER, image_base, context.Rip, function, &context, &handler_data, &establisher_frame,
                     nullptr);
    return true;
}

void record_stack(const EXCEPTION_RECORD& exception, CONTEXT context) {
    const bool is_invalid_call =
        exception.ExceptionCode == EXCEPTION_ACCESS_VIOLATION && exception.ExceptionInformation[1] == context.Rip;
    const RawFrame first_frame = is_invalid_call ? RawFrame{CodeLocation::invalid_address} : locate_code(context.Rip);
    handler_record->append_frame(first_frame);
    if (!unwind_function(context)) {
        if (first_frame.location == CodeLocation::jit) return;
        unwind_leaf_function(context);
    }
    // A return address points past the call.
    while (context.Rip != 0 && handler_record->append_frame(locate_code(context.Rip - 1)) && unwind_function(context)) {
    }
}

DWORD WINAPI run_unwinder(void* /*parameter*/) {
    WaitForSingleObject(crash_event, INFINITE);
    record_stack(*crash_exception->ExceptionRecord, *crash_exception->ContextRecord);
    TerminateProcess(GetCurrentProcess(), crash_exception->ExceptionRecord->ExceptionCode);
    return 0;
}

LONG WINAPI handle_exception(EXCEPTION_POINTERS* exception) {
    // Only the first thread that crashes reports.
    if (handler_record->has_crashed.exchange(true)) Sleep(INFINITE);
    handler_record->is_main_thread = GetCurrentThreadId() == main_thread_id;
    crash_exception = exception;
    SetEvent(crash_event);
    // The unwinder may fault on a corrupt stack, or wait for the loader lock.
    constexpr DWORD timeout_milliseconds = 2000;
    WaitForSingleObject(unwinder_thread, timeout_milliseconds);
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

// The search for a frame-based handler can need more stack than is left. Other exceptions are not taken this early,
// because a driver may handle them itself.
LONG WINAPI handle_stack_overflow(EXCEPTION_POINTERS* exception) {
    return exception->ExceptionRecord->ExceptionCode == EXCEPTION_STACK_OVERFLOW ? handle_exception(exception)
                                                                                 : EXCEPTION_CONTINUE_SEARCH;
}

// abort() raises no exception.
void handle_abort(int /*signal*/) {
    CONTEXT context{};
    RtlCaptureContext(&context);
    unwind_function(context);
    EXCEPTION_RECORD record{};
    record.ExceptionCode = STATUS_FATAL_APP_EXIT;
    EXCEPTION_POINTERS exception{&record, &context};
    handle_exception(&exception);
}

/// Each C runtime in the process has its own signal handlers. Drivers commonly use the shared Universal C Runtime.
void install_abort_handlers() {
    std::signal(SIGABRT, handle_abort);
    if (HMODULE runtime = LoadLibraryExW(L"ucrtbase.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)) {
        void* set_signal_handler = reinterpret_cast<void*>(GetProcAddress(runtime, "signal"));
        reinterpret_cast<decltype(&signal)>(set_signal_handler)(SIGABRT, handle_abort);
    }
}

}  // namespace

bool install_crash_handler(const std::string& monitor_path) {
    handler_record = static_cast<CrashRecord*>(open_shared_memory(monitor_path, sizeof(CrashRecord)));
    if (handler_record == nullptr) return false;
    crash_event = CreateEventW(nullptr, TRUE, FALSE, nullptr);
    if (crash_event != nullptr) unwinder_thread = CreateThread(nullptr, 0, run_unwinder, nullptr, 0, nullptr);
    if (unwinder_thread == nullptr) return false;
    handler_record->is_handler_installed = true;
    main_thread_id = GetCurrentThreadId();
    publish_api_calls(handler_record->api_call);
    SetUnhandledExceptionFilter(handle_exception);
    AddVectoredExceptionHandler(TRUE, handle_stack_overflow);
    install_abort_handlers();
    return true;
}

}  // namespace rayfuzz
