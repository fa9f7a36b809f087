// Tests for operands on which single-precision arithmetic does not round.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>

#include "base/vector.h"

namespace rayfuzz {

inline constexpr int double_mantissa_bits = std::numeric_limits<double>::digits - 1;

inline bool is_power_of_two(double value) {
    return std::countr_zero(std::bit_cast<std::uint64_t>(value)) >= double_mantissa_bits && std::isnormal(value);
}

inline bool is_axis_parallel(DVec3 v) {
    return int{v.x != 0} + int{v.y != 0} + int{v.z != 0} == 1;
}

inline bool is_scaled_axis(DVec3 v) {
    return is_axis_parallel(v) && is_power_of_two(get_max_norm(v));
}

/// Returns whether `transform` only permutes the axes, scales them by powers of two, and translates.
inline bool is_exact_transform(const Transform& transform) {
    return std::ranges::all_of(transform.as<double>().rows, is_scaled_axis) &&
           transform.as<double>().determinant() != 0;
}

/// Counts the bits that a fixed-point format needs for a set of numbers and their pairwise sums and differences.
class BitSpan {
public:
    void add(double value) {
        if (value == 0) return;
        const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
        const auto exponent = static_cast<int>(bits >> double_mantissa_bits);
        highest_ = std::max(highest_, exponent + 1);
        lowest_ = std::min(lowest_, exponent - double_mantissa_bits +
                                        std::countr_zero(bits | std::uint64_t{1} << double_mantissa_bits));
    }

    int get_bit_count() const { return std::max(highest_ - lowest_ + 1, 0); }

private:
    int highest_ = -4000, lowest_ = 4000;
};

}  // namespace rayfuzz
