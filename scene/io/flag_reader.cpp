#include "scene/io/flag_reader.h"

#include <ranges>

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"

namespace rayfuzz {
namespace {

std::string format_rule_citation(const FlagSyntax& syntax) {
    return syntax.rule.empty() ? "" : fmt::format(" [{}]", syntax.rule);
}

unsigned check_flag_bits(std::uint64_t bits, const JsonNode& node, const FlagNames& flags, const FlagSyntax& syntax) {
    for (const auto& opt_in : syntax.opt_ins) bits &= ~std::uint64_t{opt_in.value};
    std::uint64_t unknown_bits = bits;
    for (const auto& flag : flags.names) unknown_bits &= ~std::uint64_t{flag.value};
    if (unknown_bits != 0)
        node.fail(fmt::format("unknown flag bits {:#x}{}", unknown_bits, format_rule_citation(syntax)));
    return static_cast<unsigned>(bits);
}

/// Suggests Vulkan names if the unknown lower-case `name` looks like one, and DXR names otherwise.
std::string suggest_flag_name(std::string_view name, const FlagNames& flags) {
    const bool is_vulkan_style = name.starts_with("vk_") || name.starts_with("gl_") || name.ends_with("khr");
    std::vector<std::string_view> candidates;
    for (const VulkanFlagName& flag : flags.vulkan_names) {
        if (is_vulkan_style && !flag.is_alias) candidates.push_back(flag.name);
    }
    if (candidates.empty()) {
        for (const auto& flag : flags.names) candidates.push_back(flag.name);
    }
    return format_suggestion(name, candidates);
}

/// Parses `token`, one operand of a flag expression.
unsigned parse_flag_token(std::string_view token, const JsonNode& node, const FlagNames& flags,
                          const FlagSyntax& syntax) {
    if (const std::optional<std::uint64_t> bits = parse_unsigned(token))
        return check_flag_bits(*bits, node, flags, syntax);
    const std::string lower_case_token = to_lower(token);
    std::string_view name = lower_case_token;
    for (const std::string_view prefix : syntax.prefixes) {
        if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
    }
    if (name == "none" || std::ranges::count(syntax.opt_ins, name, &NamedValue<unsigned>::name) > 0) return 0;
    for (const auto& flag : flags.names) {
        if (flag.name == name) return flag.value;
    }
    for (const VulkanFlagName& flag : flags.vulkan_names) {
        if (flag.name.size() == token.size() && to_lower(flag.name) == lower_case_token) return flag.value;
    }
    node.fail(
        fmt::format("unknown flag \"{}\"{}{}", token, format_rule_citation(syntax), suggest_flag_name(name, flags)));
}

}  // namespace

unsigned read_flag_bits(const JsonNode& node, const FlagNames& flags, const FlagSyntax& syntax) {
    if (node.json().is_number()) return check_flag_bits(node.as<std::uint32_t>(), node, flags, syntax);
    unsigned bits = 0;
    if (node.json().is_array()) {
        for (std::size_t i = 0; i < node.size(); ++i) bits |= read_flag_bits(node[i], flags, syntax);
        return bits;
    }
    if (!node.json().is_string()) node.fail_expected("flag names or a number");
    for (const auto operand : std::views::split(node.as_string(), '|')) {
        const std::string_view token = trim_text({operand.begin(), operand.end()}, " \t\r\n(),;");
        if (!token.empty()) bits |= parse_flag_token(token, node, flags, syntax);
    }
    return bits;
}

}  // namespace rayfuzz
