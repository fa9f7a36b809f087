// The arguments of CreateProcess.
#pragma once

#include "platform/child_process.h"

namespace rayfuzz {

/// Returns the path of `program`, with ".exe" added if it has no extension. A name without a directory is searched for
/// beside this executable and on the PATH, but not in the working directory. Throws std::system_error.
std::wstring find_executable_file(const std::string& program);

/// Returns the text from which the child's C runtime, or the shell of `make_shell_command`, recovers `command`.
std::wstring format_command_line(const std::vector<std::string>& command);

/// Returns this process's variables with `overrides` added or replaced.
std::wstring make_environment_block(const Environment& overrides);

}  // namespace rayfuzz
