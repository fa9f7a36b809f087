// The names that Vulkan, GLSL and SPIR-V use for the flags of scene/flags.h.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/names.h"
#include "scene/flags.h"
#include "scene/trace.h"

namespace rayfuzz {

struct VulkanFlagName {
    unsigned value = 0;  ///< The value of the D3D12 flag, which for a pipeline flag differs from Vulkan's.
    std::string name;
    bool is_alias = false;  ///< An alias is accepted in input, but never written.
};

/// The argument only selects the overload. The coherence hint has no Vulkan name.
std::span<const VulkanFlagName> get_vulkan_flag_names(RayFlag);
std::span<const VulkanFlagName> get_vulkan_flag_names(InstanceFlag);
std::span<const VulkanFlagName> get_vulkan_flag_names(GeometryFlag);
std::span<const VulkanFlagName> get_vulkan_flag_names(PipelineFlag);
std::span<const VulkanFlagName> get_vulkan_flag_names(BuildFlag);

/// Returns the name of `flag` in the API of `profile`, such as "CULL_OPAQUE" or "gl_RayFlagsCullOpaqueEXT".
template <Flag Enum>
std::string format_flag(Enum flag, Profile profile) {
    for (const VulkanFlagName& row : get_vulkan_flag_names(flag)) {
        if (profile == Profile::vulkan && !row.is_alias && row.value == static_cast<unsigned>(flag)) return row.name;
    }
    return to_upper(get_name(flag));
}

/// Returns the names of `flags` in the API of `profile`, joined by " | ", or "NONE".
template <Flag Enum>
std::string format_flags(FlagSet<Enum> flags, Profile profile) {
    std::string text;
    for (const Enum flag : get_all_values<Enum>()) {
        if (flags.has(flag)) text += (text.empty() ? "" : " | ") + format_flag(flag, profile);
    }
    return text.empty() ? "NONE" : text;
}

/// Replaces the prefixed DXR flag names in `text`, such as RAY_FLAG_CULL_OPAQUE, by their names in the API of
/// `profile`.
std::string translate_flag_names(std::string_view text, Profile profile);

}  // namespace rayfuzz
