#pragma once

#include <string_view>

namespace rayfuzz::test {

/// Crashes in the way that `kind` names.
void cause_crash(std::string_view kind);

}  // namespace rayfuzz::test
