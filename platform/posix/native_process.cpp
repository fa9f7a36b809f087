#include "platform/native_process.h"

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <tuple>

#include <fmt/format.h>
#include <reproc++/reproc.hpp>
#include <unistd.h>

namespace rayfuzz {
namespace {

constexpr std::array<std::pair<Pipe, int>, 3> reproc_events{
    {{Pipe::input, reproc::event::in}, {Pipe::output, reproc::event::out}, {Pipe::error, reproc::event::err}}};

/// reproc would append `overrides` to the inherited variables, and getenv returns the first of two with one name.
Environment merge_with_own_environment(Environment overrides) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        const std::size_t equals = assignment.find('=');
        if (equals != std::string_view::npos)
            overrides.emplace(assignment.substr(0, equals), assignment.substr(equals + 1));
    }
    return overrides;
}

bool should_retry(std::error_code error) {
    return error == std::errc::operation_would_block || error == std::errc::interrupted;
}

}  // namespace

struct NativeProcess::State {
    reproc::process process;
    int pid = 0;
};

NativeProcess::NativeProcess(const std::vector<std::string>& command, const Environment& environment,
                             ChildProcess::StderrMode stderr_mode)
    : state_(std::make_unique<State>()) {
    // A write to a child that has exited must return an error instead of terminating this process.
    std::signal(SIGPIPE, SIG_IGN);
    reproc::options options;
    options.env.behavior = reproc::env::empty;
    const Environment merged_environment = merge_with_own_environment(environment);
    options.env.extra = merged_environment;
    options.nonblocking = true;
    options.redirect.err.type =
        stderr_mode == ChildProcess::StderrMode::capture ? reproc::redirect::pipe : reproc::redirect::parent;
    options.stop.first = {reproc::stop::kill, reproc::milliseconds(2000)};
    if (const std::error_code error = state_->process.start(command, options)) throw std::system_error(error);
    state_->pid = state_->process.pid().first;
}

NativeProcess::~NativeProcess() {
    kill(-state_->pid, SIGKILL);
    // A shell's children outlive it. Closing the pipes makes them exit.
    close_input();
    std::ignore = state_->process.close(reproc::stream::out);
}

std::optional<Pipes> NativeProcess::poll(Pipes pipes, std::chrono::milliseconds timeout) {
    int interests = 0;
    for (const auto& [pipe, event] : reproc_events) interests |= pipes.has(pipe) ? event : 0;
    const auto [events, error] = state_->process.poll(interests, reproc::milliseconds(timeout));
    if (error) return should_retry(error) ? std::optional(Pipes{}) : std::nullopt;
    Pipes ready_pipes;
    for (const auto& [pipe, event] : reproc_events) ready_pipes.set(pipe, (events & event) != 0);
    return ready_pipes;
}

bool NativeProcess::read(Pipe pipe, std::string& destination) {
    std::array<char, pipe_buffer_size> buffer;  // NOLINT(*-member-init)
    const auto [size, error] = state_->process.read(pipe == Pipe::output ? reproc::stream::out : reproc::stream::err,
                                                    reinterpret_cast<std::uint8_t*>(buffer.data()), buffer.size());
    if (!error) destination.append(buffer.data(), size);
    return !error || should_retry(error);
}

std::optional<std::size_t> NativeProcess::write(std::string_view bytes) {
    const auto [size, error] = state_->process.write(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (error && !should_retry(error)) return std::nullopt;
    return error ? 0 : size;
}

void NativeProcess::close_input() {
    std::ignore = state_->process.close(reproc::stream::in);
}

std::optional<int> NativeProcess::wait_for_status(std::chrono::milliseconds timeout) {
    const auto [status, error] = state_->process.wait(reproc::milliseconds(timeout));
    return error ? std::nullopt : std::optional(status);
}

RunQueueTimes NativeProcess::get_run_queue_times() const {
    RunQueueTimes times;
    std::error_code error;
    for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", state_->pid), error);
         !error && thread != std::filesystem::directory_iterator(); thread.increment(error)) {
        std::int64_t running_nanoseconds = 0;
        std::int64_t queued_nanoseconds = 0;
        std::ifstream(thread->path() / "schedstat") >> running_nanoseconds >> queued_nanoseconds;
        times[thread->path().filename().string()] = std::chrono::nanoseconds(queued_nanoseconds);
    }
    return times;
}

std::string describe_exit_status(int status) {
    constexpr int signal_status_base = 128;
    if (status > signal_status_base && status < signal_status_base + SIGRTMIN)
        return fmt::format("was killed by signal {} ({})", status - signal_status_base,
                           strsignal(status - signal_status_base));
    return fmt::format("exited with status {}", status);
}

std::vector<std::string> make_shell_command(std::string_view command_line) {
    return {"/bin/sh", "-c", std::string(command_line)};
}

}  // namespace rayfuzz
