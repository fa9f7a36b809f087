#pragma once

#include <string>

#include "oracle/history/check_context.h"

namespace rayfuzz {

/// Returns `violation.format` with its arguments filled in from `context`.
std::string format_violation(const ViolationRecord& violation, const CheckContext& context);

}  // namespace rayfuzz
