// The binary encoding in which two rayfuzz processes of the same version exchange values. It is never stored.
//
// Trivially copyable types, strings, vectors and optionals need no further code. Any other type defines a `tie_members`
// function that returns a tuple of references to its members.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/input_error.h"

namespace rayfuzz {

/// `Self` is `T` or `const T`.
template <class Self, class T>
concept Is = std::is_same_v<std::remove_const_t<Self>, T>;

namespace serialization {

template <class T>
concept Sequence =
    requires(T sequence) { sequence.size(), sequence.data(); } && !requires { std::tuple_size<T>::value; };

template <class T>
void put(std::string& out, const T& value) {
    if constexpr (Sequence<T>) {
        put(out, std::uint64_t{value.size()});
        if constexpr (std::is_trivially_copyable_v<typename T::value_type>) {
            out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
        } else {
            for (const auto& item : value) put(out, item);
        }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        put(out, value.has_value());
        if (value) put(out, *value);
    } else {
        std::apply([&](const auto&... member) { (put(out, member), ...); }, tie_members(value));
    }
}

inline void read_bytes(std::string_view& in, void* to, std::size_t size) {
    if (size > in.size()) throw InputError("a binary message ends too early");
    if (size > 0) std::memcpy(to, in.data(), size);
    in.remove_prefix(size);
}

template <class T>
void get(std::string_view& in, T& value) {
    if constexpr (Sequence<T>) {
        using Item = T::value_type;
        constexpr bool is_trivial = std::is_trivially_copyable_v<Item>;
        std::uint64_t size = 0;
        get(in, size);
        if (size > in.size() / (is_trivial ? sizeof(Item) : sizeof size))
            throw InputError("a binary message ends too early");
        value.resize(size);
        if constexpr (is_trivial) {
            read_bytes(in, value.data(), size * sizeof(Item));
        } else {
            for (Item& item : value) get(in, item);
        }
    } else if constexpr (std::is_trivially_copyable_v<T>) {
        read_bytes(in, &value, sizeof value);
    } else if constexpr (requires { value.has_value(); }) {
        bool present = false;
        get(in, present);
        present ? get(in, value.emplace()) : value.reset();
    } else {
        std::apply([&](auto&... member) { (get(in, member), ...); }, tie_members(value));
    }
}

template <class... T>
std::string encode(const T&... values) {
    std::string out;
    (put(out, values), ...);
    return out;
}

/// Decodes one value from the start of `in`, and advances `in` past it.
template <class T>
T take(std::string_view& in) {
    T value{};
    get(in, value);
    return value;
}

template <class T>
T decode(std::string_view in) {
    return take<T>(in);
}

}  // namespace serialization
}  // namespace rayfuzz
