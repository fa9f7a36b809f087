#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "base/hash.h"

namespace rayfuzz {

/// The source of every random decision of a generator. The standard distributions differ between C++ libraries, so they
/// are not used. For the same reason, callers never make two choices where the evaluation order is unspecified.
class Choices {
public:
    explicit Choices(std::uint64_t seed) : state_(seed) {}

    /// Each choice consumes one to four of `bytes`, so a small mutation changes the case little. When `bytes` is
    /// exhausted, a PRNG with a fixed seed continues.
    explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

    std::uint32_t choose_below(std::uint32_t count) {
        if (!bytes_.empty()) [[unlikely]]
            return read_choice(count);
        return static_cast<std::uint32_t>((mix_hash(state_, choice_count_++) >> 32) * count >> 32);
    }

    int choose_between(int minimum, int maximum) {
        return minimum + static_cast<int>(choose_below(static_cast<std::uint32_t>(maximum - minimum + 1)));
    }

    /// Returns true with probability 1 / `count`. A zero byte gives false, so zeroing input bytes disables features.
    bool choose_one_in(std::uint32_t count) { return choose_below(count) == count - 1; }

    template <class Range>
    const auto& choose_from(const Range& options) {
        return std::data(options)[choose_below(static_cast<std::uint32_t>(std::size(options)))];
    }

    template <class T>
    T choose_from(std::initializer_list<T> options) {
        return std::data(options)[choose_below(static_cast<std::uint32_t>(options.size()))];
    }

private:
    std::uint32_t read_choice(std::uint32_t count) {
        std::uint32_t value = 0;
        for (std::uint32_t rest = count - 1; rest > 0 && !bytes_.empty(); rest >>= 8) {
            value = value << 8 | bytes_.front();
            bytes_ = bytes_.subspan(1);
        }
        return value % count;
    }

    std::span<const std::uint8_t> bytes_;
    std::uint64_t state_ = 0, choice_count_ = 0;
};

}  // namespace rayfuzz
