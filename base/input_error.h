#pragma once

#include <stdexcept>

namespace rayfuzz {

/// Invalid usage or input. The message gives the location and the cause of the error.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace rayfuzz
