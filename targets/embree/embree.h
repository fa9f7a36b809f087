#pragma once

#include "targets/target.h"

namespace rayfuzz {

std::unique_ptr<Target> open_embree_target(std::string_view options);

}  // namespace rayfuzz
