// The standard streams of a child process.
#pragma once

#include <cstdint>

#include "base/flag_set.h"

namespace rayfuzz {

enum class Pipe : std::uint8_t { input = 1, output = 2, error = 4 };

template <>
inline constexpr bool is_flag<Pipe> = true;

using Pipes = FlagSet<Pipe>;

inline constexpr std::size_t pipe_buffer_size = 1 << 16;

}  // namespace rayfuzz
