#pragma once

#include <chrono>

namespace rayfuzz {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Instant = std::chrono::time_point<Clock, Seconds>;

inline constexpr Seconds no_timeout{1e9};

inline Instant now() {
    return Clock::now();
}

}  // namespace rayfuzz
