// The operating system's part of ChildProcess: one process and its non-blocking pipes.
#pragma once

#include "platform/child_process.h"

namespace rayfuzz {

class NativeProcess {
public:
    /// Throws std::system_error.
    NativeProcess(const std::vector<std::string>& command, const Environment& environment,
                  ChildProcess::StderrMode stderr_mode);
    NativeProcess(const NativeProcess&) = delete;
    NativeProcess& operator=(const NativeProcess&) = delete;
    /// Kills the process, and its process group or job.
    ~NativeProcess();

    /// Waits up to `timeout`, and returns those of `pipes` that are ready or that the process has closed. Returns
    /// nothing if the wait fails.
    std::optional<Pipes> poll(Pipes pipes, std::chrono::milliseconds timeout);
    /// Appends what is available on `pipe` to `destination`. Returns false at the end of the stream.
    bool read(Pipe pipe, std::string& destination);
    /// Returns how many of `bytes` have been written, or nothing if the pipe is broken. The next call must pass the
    /// remaining bytes.
    std::optional<std::size_t> write(std::string_view bytes);
    void close_input();

    /// Returns the exit status, or nothing if the process is still running after `timeout`.
    std::optional<int> wait_for_status(std::chrono::milliseconds timeout);
    /// Returns nothing on Windows, which does not record these times.
    RunQueueTimes get_run_queue_times() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Returns a phrase such as "exited with status 1", which names the signal or exception if `status` stands for one.
std::string describe_exit_status(int status);

}  // namespace rayfuzz
