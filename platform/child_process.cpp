#include "platform/child_process.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include <fmt/format.h>

#include "platform/interrupt.h"
#include "platform/native_process.h"

namespace rayfuzz {

ChildProcess::ChildProcess(const std::vector<std::string>& command, const Environment& environment,
                           StderrMode stderr_mode)
    : is_stderr_open_(stderr_mode == StderrMode::capture) {
    try {
        process_ = std::make_unique<NativeProcess>(command, environment, stderr_mode);
    } catch (const std::system_error& error) {
        throw ChildProcessError("cannot be started: " + error.code().message());
    }
}

ChildProcess::~ChildProcess() = default;

void ChildProcess::set_timeout(Seconds timeout) {
    timeout_ = timeout;
    deadline_ = now() + timeout;
    initial_run_queue_times_.reset();
}

// The time that any one thread has spent in the run queue of an overloaded machine extends the deadline.
bool ChildProcess::is_past_deadline() {
    if (!initial_run_queue_times_) initial_run_queue_times_ = process_->get_run_queue_times();
    if (now() <= deadline_) return false;
    Seconds extension{};
    for (const auto& [thread, time] : process_->get_run_queue_times())
        extension = std::max(extension, time - (*initial_run_queue_times_)[thread]);
    return now() > deadline_ + extension;
}

void ChildProcess::reset_stderr(std::size_t head_size) {
    stderr_tail_.clear();
    stderr_head_size_ = head_size;
}

void ChildProcess::read_stderr() {
    constexpr std::size_t max_tail_size = 4000;
    is_stderr_open_ = is_stderr_open_ && process_->read(Pipe::error, stderr_tail_);
    if (const std::size_t max_size = stderr_head_size_ + max_tail_size; stderr_tail_.size() > max_size)
        stderr_tail_.erase(stderr_head_size_, stderr_tail_.size() - max_size);
}

// Output on stderr does not extend the deadline.
Pipes ChildProcess::wait_for_pipes(Pipes pipes) {
    constexpr std::chrono::milliseconds poll_interval{50};
    for (bool has_exited = false;;) {
        if (is_interrupted()) throw Interrupted();
        if (is_cancelled_ && is_cancelled_()) throw Cancelled();
        const Instant poll_start = now();
        const std::optional<Pipes> ready_pipes =
            process_->poll(is_stderr_open_ ? pipes | Pipe::error : pipes, poll_interval);
        // Time during which both processes were suspended, for example by a job scheduler, extends the deadline.
        if (const Seconds poll_duration = now() - poll_start; poll_duration > 10 * poll_interval)
            deadline_ += poll_duration;
        if (!ready_pipes) throw_exit_error();
        if (ready_pipes->has(Pipe::error)) read_stderr();
        if (ready_pipes->has(pipes)) return *ready_pipes;
        // The child's own children may keep the pipes open after it has exited. One more poll gets its last output.
        if (ready_pipes->empty()) {
            if (has_exited) throw_exit_error();
            has_exited = process_->wait_for_status({}).has_value();
            if (has_exited) continue;
        }
        if (is_past_deadline())
            throw ChildProcessError(fmt::format("gave no answer within {:.3g} s", timeout_.count()), true);
    }
}

void ChildProcess::throw_exit_error() {
    const std::optional<int> status = process_->wait_for_status(std::chrono::seconds(1));
    read_stderr();
    throw ChildProcessError(status ? describe_exit_status(*status) : "closed its pipes");
}

void ChildProcess::send(std::string_view bytes) {
    while (!bytes.empty()) {
        // Up to 64 MiB of output is buffered while sending, so that both processes do not block on a full pipe.
        const bool should_read = is_stdout_open_ && unread_output_.size() < 1024 * pipe_buffer_size;
        const Pipes ready_pipes = wait_for_pipes(should_read ? Pipe::input | Pipe::output : Pipe::input);
        if (ready_pipes.has(Pipe::output)) is_stdout_open_ = process_->read(Pipe::output, unread_output_);
        if (!ready_pipes.has(Pipe::input)) continue;
        const std::optional<std::size_t> size = process_->write(bytes);
        if (!size) throw_exit_error();
        bytes.remove_prefix(*size);
    }
}

void ChildProcess::read_stdout() {
    if (!is_stdout_open_) throw_exit_error();
    wait_for_pipes(Pipe::output);
    is_stdout_open_ = process_->read(Pipe::output, unread_output_);
}

std::string ChildProcess::receive(std::size_t size) {
    unread_output_.reserve(size);
    while (unread_output_.size() < size) read_stdout();
    std::string bytes = std::exchange(unread_output_, unread_output_.substr(size));
    bytes.resize(size);
    return bytes;
}

std::string ChildProcess::receive_line(std::size_t max_length) {
    std::size_t end = unread_output_.find('\n');
    while (end == std::string::npos) {
        const std::size_t searched_size = unread_output_.size();
        if (searched_size > max_length)
            throw ChildProcessError(fmt::format("sent a line of more than {} bytes", max_length));
        read_stdout();
        end = unread_output_.find('\n', searched_size);
    }
    std::string line = receive(end + 1);
    line.resize(end);
    return line;
}

int ChildProcess::wait_for_exit() {
    process_->close_input();
    try {
        for (;;) read_stdout();
    } catch (const ChildProcessError& error) {
        const std::optional<int> status =
            error.timed_out ? std::nullopt : process_->wait_for_status(std::chrono::seconds(5));
        if (!status) throw;
        return *status;
    }
}

}  // namespace rayfuzz
