// The spelling of enumerators in files and messages, which is independent of their C++ names.
#pragma once

#include <span>
#include <string_view>

namespace rayfuzz {

template <class Enum>
struct NamedValue {
    Enum value;
    std::string_view name;  ///< Lower case.
};

/// An enum with names declares `NameTable<Enum> get_name_table(Enum)` beside it; the argument only selects the
/// overload. The table has one row for each enumerator, in ascending order.
template <class Enum>
using NameTable = std::span<const NamedValue<Enum>>;

}  // namespace rayfuzz
