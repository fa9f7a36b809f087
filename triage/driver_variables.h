#pragma once

#include <string>
#include <vector>

namespace rayfuzz {

/// Returns "NAME=VALUE" for each environment variable that is set and changes what a known driver does. Others are left
/// out, because a report is public and the environment of a CI job has secrets.
std::vector<std::string> get_driver_variables();

}  // namespace rayfuzz
