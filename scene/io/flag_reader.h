// Reads flag sets from JSON. A value is a name, a number, a C++ expression such as "A | B", or an array of those.
#pragma once

#include <string_view>
#include <vector>

#include "base/flag_set.h"
#include "base/json_fwd.h"
#include "base/name_table.h"
#include "scene/flag_spelling.h"

namespace rayfuzz {

struct FlagSyntax {
    std::string_view rule;                   ///< The rule id that error messages cite. May be empty.
    std::vector<std::string_view> prefixes;  ///< Optional lower-case prefixes of a name, in the order they can occur.
    std::vector<NamedValue<unsigned>> opt_ins;  ///< Flags that a case implies. They are accepted and not stored.
};

/// All names of the flags of one enum.
struct FlagNames {
    std::vector<NamedValue<unsigned>> names;
    std::span<const VulkanFlagName> vulkan_names;
};

/// Throws InputError if `node` has a name or a bit that is not in `flags`.
unsigned read_flag_bits(const JsonNode& node, const FlagNames& flags, const FlagSyntax& syntax);

template <Flag Enum>
FlagSet<Enum> read_flag_set(const JsonNode& node, const FlagSyntax& syntax) {
    FlagNames flags;
    for (const auto& [flag, name] : get_name_table(Enum{})) flags.names.push_back({static_cast<unsigned>(flag), name});
    if constexpr (requires { get_vulkan_flag_names(Enum{}); }) flags.vulkan_names = get_vulkan_flag_names(Enum{});
    return FlagSet<Enum>::from_bits(read_flag_bits(node, flags, syntax));
}

}  // namespace rayfuzz
