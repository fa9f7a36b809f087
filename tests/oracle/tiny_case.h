#pragma once

#include <random>

#include "scene/trace.h"

namespace rayfuzz::test {

/// Draws from std::mt19937 directly, because the standard distributions differ between libraries.
class Random {
public:
    explicit Random(std::uint32_t seed) : engine_(seed) {}

    std::uint32_t draw_index(std::size_t count) { return static_cast<std::uint32_t>(engine_() % count); }
    /// Returns true with probability 1 / `period`.
    bool draw_chance(std::uint32_t period) { return draw_index(period) == 0; }
    template <class T>
    T draw_from(std::initializer_list<T> values) {
        return values.begin()[draw_index(values.size())];
    }

private:
    std::mt19937 engine_;
};

/// Returns a case with one ray and at most three primitives. Every distance is exact in single precision, and is drawn
/// from so few values that hits often tie with each other, with the faces of an AABB and with the ray extents.
Case make_tiny_case(Random& random, Api api);

}  // namespace rayfuzz::test
