#pragma once

#include <cstdio>

namespace rayfuzz {

/// Redirects stdout to stderr and returns a stream to the original stdout, so that a driver's output cannot corrupt
/// protocol messages. The returned stream and stdin are in binary mode.
std::FILE* redirect_stdout();

}  // namespace rayfuzz
