#pragma once

#include <functional>

#include "targets/target.h"

namespace rayfuzz {

/// `select_driver` is called before vkd3d-proton creates its Vulkan device, unless the options name a driver.
/// It returns the value of `TargetInfo::fallback_driver`.
std::unique_ptr<Target> open_dxr_target(
    Api api, std::string_view options, const std::function<std::string()>& select_driver = [] { return ""; });

}  // namespace rayfuzz
