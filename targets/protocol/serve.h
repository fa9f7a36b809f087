// The runner's side of the protocol.
#pragma once

#include <functional>

#include "targets/target.h"

namespace rayfuzz::protocol {

/// Opens a target with `create_target` and serves requests from stdin until end of file. Returns an exit status.
int serve(const std::function<std::unique_ptr<Target>()>& create_target);

}  // namespace rayfuzz::protocol
