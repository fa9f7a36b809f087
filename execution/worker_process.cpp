#include "execution/worker_process.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/internal_error.h"
#include "execution/driver_output.h"
#include "execution/shader_cache.h"
#include "execution/worker_messages.h"
#include "platform/files.h"

namespace rayfuzz {
namespace {

template <class Error>
Error take_target_error(std::string_view& bytes) {
    const auto message = serialization::take<std::string>(bytes);
    return Error(message, serialization::take<std::string>(bytes));
}

DeviceLostError take_device_lost_error(std::string_view& bytes) {
    auto error = take_target_error<DeviceLostError>(bytes);
    error.diagnostics = serialization::take<std::string>(bytes);
    return error;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::string& target_spec, const Pins& pins, const Environment& environment)
    : process_({get_executable_path().string(), "worker"}, add_binary_cache_variable(environment)) {
    set_timeout(TargetInfo{}.timeout);
    send(encode_message(Tag::open, crash_monitor_.get_path(), target_spec, pins));
}

void WorkerProcess::send(std::string_view request) {
    // A compiler names the failed check first, and then prints the whole shader.
    constexpr std::size_t head_size = 16 << 20;
    process_.reset_stderr(head_size);
    process_.send(request);
}

std::string WorkerProcess::receive_response(Seconds timeout) {
    for (;;) {
        const std::string bytes =
            process_.receive(serialization::decode<MessageLength>(process_.receive(sizeof(MessageLength))));
        std::string_view rest = bytes;
        switch (serialization::take<Tag>(rest)) {
            case Tag::response: return std::string(rest);
            case Tag::timeout_factor: process_.set_timeout(timeout * serialization::take<double>(rest)); break;
            case Tag::bad_input: throw InputError(serialization::take<std::string>(rest));
            case Tag::target_failed: throw take_target_error<TargetError>(rest);
            case Tag::compiler_failed: throw take_target_error<ShaderCompilerError>(rest);
            case Tag::device_lost: throw take_device_lost_error(rest);
            default: throw InternalError("rayfuzz failed in a worker: " + serialization::take<std::string>(rest));
        }
    }
}

std::string WorkerProcess::append_stderr_tail(std::string description) const {
    const std::string output = get_output_excerpt(process_.get_stderr_tail());
    return output.empty() ? std::move(description) : fmt::format("{}. Its last output: {}", description, output);
}

}  // namespace rayfuzz
