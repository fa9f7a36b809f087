// A child process that is connected by pipes. Every wait for it has a deadline.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/clock.h"
#include "platform/pipes.h"

namespace rayfuzz {

/// The child has exited or timed out. The message is a phrase such as "exited with status 1".
struct ChildProcessError : std::runtime_error {
    explicit ChildProcessError(const std::string& phrase, bool is_timeout = false)
        : std::runtime_error(phrase), timed_out(is_timeout) {}
    bool timed_out;
};

/// The test given to `ChildProcess::set_cancellation_test` has become true.
struct Cancelled : std::runtime_error {
    Cancelled() : std::runtime_error("cancelled") {}
};

using Environment = std::map<std::string, std::string>;

/// Returns the arguments that run `command_line` in the system's shell.
std::vector<std::string> make_shell_command(std::string_view command_line);

class NativeProcess;
/// For each thread id, the total time that the thread has waited for a processor.
using RunQueueTimes = std::map<std::string, Seconds>;

/// Every method may throw ChildProcessError or Interrupted.
class ChildProcess {
public:
    enum class StderrMode : std::uint8_t { capture, inherit };

    /// The child inherits this process's environment, with the variables in `environment` added or replaced.
    explicit ChildProcess(const std::vector<std::string>& command, const Environment& environment = {},
                          StderrMode stderr_mode = StderrMode::capture);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    /// Kills the child, and its process group if it has created one. On Windows it kills all its descendants.
    ~ChildProcess();

    /// Sets the deadline for all following calls to `timeout` from now. Time that the child spends in the scheduler's
    /// run queue extends the deadline.
    void set_timeout(Seconds timeout);
    /// Makes every wait throw Cancelled once `is_cancelled` returns true.
    void set_cancellation_test(std::function<bool()> is_cancelled) { is_cancelled_ = std::move(is_cancelled); }

    void send(std::string_view bytes);
    std::string receive(std::size_t size);
    /// Returns a line without its line ending. Throws if the line is longer than `max_length` bytes.
    std::string receive_line(std::size_t max_length);
    /// Closes the child's input and waits for it to end. Returns its exit status, 128 plus a signal, or an exception
    /// code.
    int wait_for_exit();

    /// Returns the buffered output that no `receive` call has consumed.
    std::string_view get_unread_output() const { return unread_output_; }
    /// Returns the last 4,000 bytes of the child's captured stderr.
    const std::string& get_stderr_tail() const { return stderr_tail_; }
    /// Discards the captured stderr. From now on, its first `head_size` bytes are kept in front of its end.
    void reset_stderr(std::size_t head_size);

private:
    Pipes wait_for_pipes(Pipes pipes);
    bool is_past_deadline();
    void read_stderr();
    void read_stdout();
    [[noreturn]] void throw_exit_error();

    std::unique_ptr<NativeProcess> process_;
    Seconds timeout_ = no_timeout;
    Instant deadline_ = now() + no_timeout;
    std::optional<RunQueueTimes> initial_run_queue_times_;  ///< Read when a wait first takes long.
    std::function<bool()> is_cancelled_;
    bool is_stderr_open_;
    bool is_stdout_open_ = true;
    std::string unread_output_, stderr_tail_;
    std::size_t stderr_head_size_ = 0;
};

}  // namespace rayfuzz
