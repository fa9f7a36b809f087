#pragma once

#include <string>
#include <vector>

#include "platform/shared_memory.h"

namespace rayfuzz {

/// What a process was doing when it crashed, hung, exited or was killed.
struct CrashReport {
    std::string api_call;            ///< The call in progress. Empty if there was none.
    std::vector<std::string> stack;  ///< See `symbolize_stack`. Empty unless the process got a fatal signal.
    /// True if the main thread was running rayfuzz's own code, and no other thread crashed.
    bool is_internal = false;
};

/// The supervisor's side of `install_crash_handler`, for one child process.
class CrashMonitor {
public:
    /// Throws std::system_error.
    CrashMonitor();

    /// Returns the argument for the child's `install_crash_handler`.
    std::string get_path() const { return memory_.get_name(); }

    /// The child may have ended or may still be running.
    CrashReport read_report() const;

private:
    SharedMemory memory_;
};

}  // namespace rayfuzz
