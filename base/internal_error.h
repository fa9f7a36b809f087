#pragma once

#include <stdexcept>

namespace rayfuzz {

/// rayfuzz's own code failed in another process. It is never a finding about the target.
struct InternalError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace rayfuzz
