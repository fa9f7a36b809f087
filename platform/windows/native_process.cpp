#include "platform/native_process.h"

#include <algorithm>
#include <array>
#include <span>

#include "platform/windows/command_line.h"
#include "platform/windows/overlapped_pipe.h"

namespace rayfuzz {
namespace {

class ProcessAttributes {
public:
    explicit ProcessAttributes(DWORD attribute_count) {
        SIZE_T size = 0;
        InitializeProcThreadAttributeList(nullptr, attribute_count, 0, &size);
        storage_.resize(size);
        require_success(InitializeProcThreadAttributeList(get_list(), attribute_count, 0, &size));
    }
    ProcessAttributes(const ProcessAttributes&) = delete;
    ProcessAttributes& operator=(const ProcessAttributes&) = delete;
    ~ProcessAttributes() { DeleteProcThreadAttributeList(get_list()); }

    /// `handles` must outlive this object.
    void set_handles(DWORD_PTR attribute, std::span<HANDLE> handles) {
        require_success(UpdateProcThreadAttribute(get_list(), 0, attribute, handles.data(), handles.size_bytes(),
                                                  nullptr, nullptr));
    }

    LPPROC_THREAD_ATTRIBUTE_LIST get_list() { return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data()); }

private:
    std::vector<std::byte> storage_;
};

/// The job's processes end when its handle is closed, which Windows does however this process ends. A crash in one of
/// them opens no dialog.
Handle create_job() {
    Handle job = adopt_handle(CreateJobObjectW(nullptr, nullptr));
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    require_success(SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits));
    return job;
}

/// Returns an inheritable handle to this process's stderr, or to the null device if it has none.
Handle duplicate_stderr() {
    HANDLE duplicate = nullptr;
    HANDLE original = GetStdHandle(STD_ERROR_HANDLE);
    if (original != INVALID_HANDLE_VALUE &&
        DuplicateHandle(GetCurrentProcess(), original, GetCurrentProcess(), &duplicate, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return Handle(duplicate);
    SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
    return adopt_handle(CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, &inheritable, OPEN_EXISTING, 0, nullptr));
}

// The process is created inside the job, so that it cannot be left behind if this process is killed meanwhile. It
// inherits only `streams`, because other threads create inheritable pipes at the same time.
Handle start_process(const std::vector<std::string>& command, const Environment& environment, HANDLE job,
                     std::array<HANDLE, 3> streams) {
    ProcessAttributes attributes(2);
    attributes.set_handles(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, streams);
    attributes.set_handles(PROC_THREAD_ATTRIBUTE_JOB_LIST, {&job, 1});
    STARTUPINFOEXW startup{};
    startup.StartupInfo.cb = sizeof startup;
    startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    startup.StartupInfo.hStdInput = streams[0];
    startup.StartupInfo.hStdOutput = streams[1];
    startup.StartupInfo.hStdError = streams[2];
    startup.lpAttributeList = attributes.get_list();

    const std::wstring program = find_executable_file(command.at(0));
    std::wstring command_line = format_command_line(command);
    std::wstring environment_block = make_environment_block(environment);
    // A new process group ignores Ctrl-C, so the parent alone decides how to stop.
    constexpr DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP;
    PROCESS_INFORMATION created{};
    require_success(CreateProcessW(program.c_str(), command_line.data(), nullptr, nullptr, TRUE, flags,
                                   environment_block.data(), nullptr, &startup.StartupInfo, &created));
    CloseHandle(created.hThread);
    return Handle(created.hProcess);
}

}  // namespace

struct NativeProcess::State {
    std::map<Pipe, OverlappedPipe> pipes;
    Handle job = create_job();
    Handle process;
};

NativeProcess::NativeProcess(const std::vector<std::string>& command, const Environment& environment,
                             ChildProcess::StderrMode stderr_mode)
    : state_(std::make_unique<State>()) {
    const auto open_pipe = [&](Pipe pipe) {
        using enum OverlappedPipe::Direction;
        return state_->pipes.try_emplace(pipe, pipe == Pipe::input ? to_child : from_child)
            .first->second.take_child_end();
    };
    const Handle input = open_pipe(Pipe::input);
    const Handle output = open_pipe(Pipe::output);
    const Handle error = stderr_mode == ChildProcess::StderrMode::capture ? open_pipe(Pipe::error) : duplicate_stderr();
    state_->process = start_process(command, environment, state_->job.get(), {input.get(), output.get(), error.get()});
}

// Termination is asynchronous, and the process's files cannot be deleted until it has completed.
NativeProcess::~NativeProcess() {
    TerminateJobObject(state_->job.get(), EXIT_FAILURE);
    wait_for_status(std::chrono::seconds(2));
}

std::optional<Pipes> NativeProcess::poll(Pipes pipes, std::chrono::milliseconds timeout) {
    std::vector<HANDLE> events;
    for (auto& [pipe, end] : state_->pipes) {
        if (pipes.has(pipe)) events.push_back(end.prepare_wait());
    }
    const DWORD result = WaitForMultipleObjects(static_cast<DWORD>(events.size()), events.data(), FALSE,
                                                static_cast<DWORD>(timeout.count()));
    if (result == WAIT_FAILED) return std::nullopt;
    Pipes ready_pipes;
    for (auto& [pipe, end] : state_->pipes)
        ready_pipes.set(pipe, pipes.has(pipe) && WaitForSingleObject(end.prepare_wait(), 0) == WAIT_OBJECT_0);
    return ready_pipes;
}

bool NativeProcess::read(Pipe pipe, std::string& destination) {
    return state_->pipes.at(pipe).read(destination);
}

std::optional<std::size_t> NativeProcess::write(std::string_view bytes) {
    return state_->pipes.at(Pipe::input).write(bytes);
}

void NativeProcess::close_input() {
    state_->pipes.erase(Pipe::input);
}

std::optional<int> NativeProcess::wait_for_status(std::chrono::milliseconds timeout) {
    DWORD status = 0;
    if (WaitForSingleObject(state_->process.get(), static_cast<DWORD>(timeout.count())) != WAIT_OBJECT_0 ||
        !GetExitCodeProcess(state_->process.get(), &status))
        return std::nullopt;
    return static_cast<int>(status);
}

RunQueueTimes NativeProcess::get_run_queue_times() const {
    return {};
}

// The exit status of a crashed process is the NTSTATUS code of its exception.
std::string describe_exit_status(int status) {
    static const std::map<DWORD, std::string_view> descriptions{{0x40000015, "abort"},
                                                                {0x80000003, "breakpoint"},
                                                                {0xC0000005, "access violation"},
                                                                {0xC0000006, "in-page error"},
                                                                {0xC0000017, "out of memory"},
                                                                {0xC000001D, "illegal instruction"},
                                                                {0xC0000094, "integer division by zero"},
                                                                {0xC0000096, "privileged instruction"},
                                                                {0xC00000FD, "stack overflow"},
                                                                {0xC0000135, "DLL not found"},
                                                                {0xC0000139, "entry point not found"},
                                                                {0xC0000374, "heap corruption"},
                                                                {0xC0000409, "fast fail"},
                                                                {0xC0000420, "assertion failure"},
                                                                {0xE06D7363, "unhandled C++ exception"}};
    const auto code = static_cast<DWORD>(status);
    if (const auto entry = descriptions.find(code); entry != descriptions.end())
        return fmt::format("was killed by exception 0x{:08X} ({})", code, entry->second);
    return status < 0 ? fmt::format("exited with status 0x{:08X}", code) : fmt::format("exited with status {}", status);
}

}  // namespace rayfuzz
