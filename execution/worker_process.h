// One worker process, as its supervisor sees it.
#pragma once

#include "execution/failure.h"
#include "platform/child_process.h"
#include "platform/crash/crash_monitor.h"

namespace rayfuzz {

/// The methods throw ChildProcessError if the process dies or exceeds its timeout, and otherwise what the worker threw:
/// InputError, TargetError, DeviceLostError or, for any other exception, InternalError.
class WorkerProcess {
public:
    /// Starts the process without waiting for it. Its first response is the TargetInfo of `target_spec`.
    WorkerProcess(const std::string& target_spec, const Pins& pins, const Environment& environment);

    /// Starts `timeout` for the following calls.
    void set_timeout(Seconds timeout) { process_.set_timeout(timeout); }
    void send(std::string_view request);
    /// The worker can restart `timeout`, multiplied by a factor that it derives from the size of the batch.
    std::string receive_response(Seconds timeout);

    void set_cancellation_test(std::function<bool()> is_cancelled) {
        process_.set_cancellation_test(std::move(is_cancelled));
    }

    CrashReport read_crash_report() const { return crash_monitor_.read_report(); }
    /// Returns `description`, followed by an excerpt of what the process wrote to stderr since the last request.
    std::string append_stderr_tail(std::string description) const;

private:
    CrashMonitor crash_monitor_;
    ChildProcess process_;
};

}  // namespace rayfuzz
