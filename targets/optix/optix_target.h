#pragma once

#include "targets/target.h"

namespace rayfuzz {

/// docs/optix.md describes the options.
std::unique_ptr<Target> open_optix_target(std::string_view options);

}  // namespace rayfuzz
