// The shared memory through which a worker's crash handler reports to the supervisor's CrashMonitor.
#pragma once

#include <cstdint>

#include "platform/core/api_call.h"

namespace rayfuzz {

enum class CodeLocation : std::uint8_t { executable, library, jit, invalid_address };

struct RawFrame {
    CodeLocation location = CodeLocation::jit;
    std::uintptr_t offset = 0;             ///< The address relative to the load address of the executable or library.
    std::array<char, 272> library_path{};  ///< Null-terminated.
};

/// All zeros is the initial state.
/// It is kept small, because a file size limit also applies to shared memory.
struct CrashRecord {
    bool is_handler_installed = false;
    ApiCallRecord api_call;
    std::atomic<bool> has_crashed = false;
    bool is_main_thread = false;  ///< Whether the thread that installed the handler crashed.
    std::atomic<std::uint32_t> frame_count = 0;
    std::array<RawFrame, 64> frames;  ///< Innermost first, starting with the instruction that raised the signal.

    /// Publishes `frame` at once, so that a fault in the unwinder loses only the frames below it. Returns whether there
    /// is room for another.
    bool append_frame(const RawFrame& frame) {
        frames[frame_count] = frame;
        return ++frame_count < frames.size();
    }
};

}  // namespace rayfuzz
