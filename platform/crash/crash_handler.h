#pragma once

#include <string>

namespace rayfuzz {

/// Reports this thread's API calls, and the stack of any thread that gets a fatal signal or exception, to the
/// CrashMonitor whose `get_path` returned `monitor_path`. The process still dies of it. Every other thread counts as a
/// driver thread. Returns false, and installs nothing, if `monitor_path` cannot be mapped.
bool install_crash_handler(const std::string& monitor_path);

}  // namespace rayfuzz
