// The messages between a supervisor and its worker. Each is a length, a tag and serialized values.
#pragma once

#include "execution/batch.h"
#include "targets/target.h"

namespace rayfuzz {

enum class Tag : std::uint8_t {
    // To the worker
    open,            ///< The crash monitor's path, the target's name, and the pins.
    generate,        ///< A BatchRequest, answered with a BatchResult.
    run,             ///< A Batch, answered with a BatchResult without checks, and the traces.
    shader_sources,  ///< A Case, answered with its ShaderSourceFiles.
    // From the worker
    response,
    timeout_factor,   ///< Precedes the response: the factor by which the timeout is multiplied for this batch.
    bad_input,        ///< The message of an InputError.
    target_failed,    ///< The message and the API call of a TargetError.
    compiler_failed,  ///< The same for a ShaderCompilerError.
    device_lost,      ///< The same for a DeviceLostError, followed by its diagnostics.
    internal_error,   ///< The message of any other exception.
};

using MessageLength = std::uint64_t;

template <class... T>
std::string encode_message(Tag tag, const T&... values) {
    std::string bytes = serialization::encode(MessageLength{}, tag, values...);
    const MessageLength length = bytes.size() - sizeof length;
    std::memcpy(bytes.data(), &length, sizeof length);
    return bytes;
}

auto tie_members(Is<TargetInfo> auto& i) {
    return std::tie(i.device, i.driver, i.implementation, i.fallback_driver, i.capabilities, i.adapter_ambiguities,
                    i.batch_scene_count, i.timeout, i.memory_limit_bytes, i.device_id, i.is_hardware,
                    i.is_compile_only);
}

auto tie_members(Is<ShaderSourceFile> auto& file) {
    return std::tie(file.name, file.text);
}

/// The main function of a worker process.
int serve_supervisor();

}  // namespace rayfuzz
