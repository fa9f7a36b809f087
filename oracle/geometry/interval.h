#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace rayfuzz {

enum class Tristate : std::uint8_t { no, maybe, yes };

/// A closed interval that contains every value that rounding can give a quantity.
struct Interval {
    double lo = 0, hi = 0;

    static constexpr double unbounded = std::numeric_limits<double>::infinity();
    static constexpr Interval exactly(double value) { return {value, value}; }
    static constexpr Interval around(double value, double error) { return {value - error, value + error}; }
    static constexpr Interval everything() { return {-unbounded, unbounded}; }

    constexpr bool is_exact() const { return lo == hi; }
    constexpr bool contains(double value) const { return lo <= value && value <= hi; }
    constexpr bool overlaps(Interval other) const { return lo <= other.hi && other.lo <= hi; }

    friend constexpr bool operator==(const Interval&, const Interval&) = default;
};

constexpr Tristate to_tristate(bool value) {
    return value ? Tristate::yes : Tristate::no;
}

// In a comparison, the certain condition implies the possible one, so their sum is the result.

constexpr Tristate less(Interval a, Interval b) {
    return static_cast<Tristate>(int{a.hi < b.lo} + int{a.lo < b.hi});
}

constexpr Tristate less_equal(Interval a, Interval b) {
    return static_cast<Tristate>(int{a.hi <= b.lo} + int{a.lo <= b.hi});
}

constexpr Tristate logical_and(Tristate a, Tristate b) {
    return std::min(a, b);
}

}  // namespace rayfuzz
