#pragma once

#include <type_traits>

namespace rayfuzz {

/// Specialized to true for each enum whose values are single bits.
template <class Enum>
inline constexpr bool is_flag = false;

template <class Enum>
concept Flag = is_flag<Enum>;

template <Flag Enum>
class FlagSet {
public:
    using Bits = std::underlying_type_t<Enum>;

    constexpr FlagSet() = default;
    constexpr FlagSet(Enum flag) : bits_(static_cast<Bits>(flag)) {}  // NOLINT(*-explicit-constructor)

    static constexpr FlagSet from_bits(unsigned bits) {
        FlagSet set;
        set.bits_ = static_cast<Bits>(bits);
        return set;
    }

    constexpr Bits bits() const { return bits_; }
    constexpr bool empty() const { return bits_ == 0; }
    /// Returns true if any flag of `any` is set.
    constexpr bool has(FlagSet any) const { return (bits_ & any.bits_) != 0; }
    constexpr FlagSet without(FlagSet other) const { return from_bits(bits_ & ~other.bits_); }
    constexpr void remove(FlagSet other) { *this = without(other); }
    constexpr void set(FlagSet flags, bool on) { *this = from_bits((bits_ & ~flags.bits_) | (on ? flags.bits_ : 0)); }

    constexpr FlagSet& operator|=(FlagSet other) { return *this = *this | other; }
    friend constexpr FlagSet operator|(FlagSet a, FlagSet b) { return from_bits(a.bits_ | b.bits_); }
    friend constexpr FlagSet operator&(FlagSet a, FlagSet b) { return from_bits(a.bits_ & b.bits_); }
    friend constexpr FlagSet operator^(FlagSet a, FlagSet b) { return from_bits(a.bits_ ^ b.bits_); }
    friend constexpr bool operator==(FlagSet, FlagSet) = default;

private:
    Bits bits_ = 0;
};

template <Flag Enum>
constexpr FlagSet<Enum> operator|(Enum a, Enum b) {
    return FlagSet<Enum>(a) | b;
}

}  // namespace rayfuzz
