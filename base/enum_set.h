#pragma once

#include <bitset>
#include <vector>

namespace rayfuzz {

/// A set of enumerators. The values of `Enum` must be 0 to `Count` - 1.
template <class Enum, std::size_t Count>
class EnumSet {
public:
    using Value = Enum;

    constexpr EnumSet() = default;
    EnumSet(std::initializer_list<Enum> values) {
        for (const Enum value : values) add(value);
    }

    static EnumSet all() { return EnumSet(std::bitset<Count>().set()); }

    /// Returns the set of the values from `first` to `last`, inclusive.
    static EnumSet between(Enum first, Enum last) {
        EnumSet set;
        for (auto i = static_cast<std::size_t>(first); i <= static_cast<std::size_t>(last); ++i) set.bits_[i] = true;
        return set;
    }

    bool has(Enum value) const { return bits_[static_cast<std::size_t>(value)]; }
    bool empty() const { return bits_.none(); }
    std::size_t size() const { return bits_.count(); }
    bool includes(EnumSet other) const { return (other - *this).empty(); }
    void add(Enum value) { bits_[static_cast<std::size_t>(value)] = true; }
    /// Has no branch, which a random `condition` would mispredict.
    void add_if(Enum value, bool condition) {
        bits_ |= std::bitset<Count>(condition) << static_cast<std::size_t>(value);
    }
    void remove(Enum value) { bits_[static_cast<std::size_t>(value)] = false; }

    std::vector<Enum> values() const {
        std::vector<Enum> result;
        for (std::size_t i = 0; i < Count; ++i) {
            if (bits_[i]) result.push_back(static_cast<Enum>(i));
        }
        return result;
    }

    EnumSet& operator|=(EnumSet other) { return *this = *this | other; }
    friend EnumSet operator|(EnumSet a, EnumSet b) { return EnumSet(a.bits_ | b.bits_); }
    friend EnumSet operator&(EnumSet a, EnumSet b) { return EnumSet(a.bits_ & b.bits_); }
    friend EnumSet operator-(EnumSet a, EnumSet b) { return EnumSet(a.bits_ & ~b.bits_); }
    friend bool operator==(const EnumSet&, const EnumSet&) = default;

private:
    explicit EnumSet(std::bitset<Count> bits) : bits_(bits) {}
    std::bitset<Count> bits_;
};

}  // namespace rayfuzz
