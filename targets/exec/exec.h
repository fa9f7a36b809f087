#pragma once

#include "targets/target.h"

namespace rayfuzz {

/// The `TargetError::api_call` of a runner that answered, but not in the protocol.
inline constexpr const char* malformed_reply_call = "a malformed reply";

/// Starts a runner with a shell command line.
std::unique_ptr<Target> open_exec_target(std::string_view command);

}  // namespace rayfuzz
