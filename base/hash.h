#pragma once

#include <cstdint>

namespace rayfuzz {

/// Combines two values with the SplitMix64 finalizer. Seeds and finding ids depend on the result, so it never changes.
constexpr std::uint64_t mix_hash(std::uint64_t a, std::uint64_t b = 0) {
    std::uint64_t z = a + (b + 1) * 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
}

}  // namespace rayfuzz
