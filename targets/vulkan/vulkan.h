#pragma once

#include "targets/target.h"

namespace rayfuzz {

std::unique_ptr<Target> open_vulkan_target(Api api, std::string_view options);

/// Restricts the loader to the bundled lavapipe and returns its manifest. Does nothing and returns an empty string if a
/// GPU supports `api` or the user has selected a driver.
std::string select_fallback_driver(Api api);

}  // namespace rayfuzz
