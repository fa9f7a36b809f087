#include "scene/flag_spelling.h"

#include <algorithm>
#include <vector>

#include <fmt/format.h>

namespace rayfuzz {
namespace {

/// Combines every pattern with every stem. The first pattern with the first stem of a flag is not an alias.
template <Flag Enum>
std::vector<VulkanFlagName> expand_flag_names(std::initializer_list<std::string_view> patterns,
                                              std::initializer_list<std::pair<Enum, std::string_view>> stems) {
    std::vector<VulkanFlagName> names;
    for (const std::string_view pattern : patterns) {
        for (const auto& [flag, stem] : stems) {
            const auto value = static_cast<unsigned>(flag);
            const bool is_alias = std::ranges::count(names, value, &VulkanFlagName::value) > 0;
            names.push_back({value, fmt::format(fmt::runtime(pattern), stem), is_alias});
        }
    }
    return names;
}

/// The names of the micromap flags have other suffixes than the rest.
std::vector<VulkanFlagName> add_micromap_names(std::vector<VulkanFlagName> names,
                                               const std::vector<VulkanFlagName>& micromap_names) {
    names.insert(names.end(), micromap_names.begin(), micromap_names.end());
    return names;
}

template <Flag Enum>
void replace_dxr_flag_names(std::string& text, std::string_view prefix) {
    for (const VulkanFlagName& row : get_vulkan_flag_names(Enum{})) {
        if (row.is_alias || row.value == 0) continue;
        const std::string dxr_name = std::string(prefix) + to_upper(get_name(static_cast<Enum>(row.value)));
        for (std::size_t offset = text.find(dxr_name); offset != std::string::npos;
             offset = text.find(dxr_name, offset))
            text.replace(offset, dxr_name.size(), row.name);
    }
}

}  // namespace

std::span<const VulkanFlagName> get_vulkan_flag_names(RayFlag /*tag*/) {
    using enum RayFlag;
    // The patterns are those of GLSL, of the SPIR-V specification, and of the SPIR-V headers for C and C++.
    static const auto names = add_micromap_names(
        expand_flag_names<RayFlag>(
            {"gl_RayFlags{}EXT", "gl_RayFlags{}NV", "{}KHR", "SpvRayFlags{}KHRMask", "spv::RayFlags{}KHRMask"},
            {{RayFlag{}, "None"},
             {force_opaque, "Opaque"},
             {force_non_opaque, "NoOpaque"},
             {accept_first_hit_and_end_search, "TerminateOnFirstHit"},
             {skip_closest_hit_shader, "SkipClosestHitShader"},
             {cull_back_facing_triangles, "CullBackFacingTriangles"},
             {cull_front_facing_triangles, "CullFrontFacingTriangles"},
             {cull_opaque, "CullOpaque"},
             {cull_non_opaque, "CullNoOpaque"},
             {skip_triangles, "SkipTriangles"},
             {skip_procedural_primitives, "SkipAABB"},
             {skip_procedural_primitives, "SkipAABBs"}}),
        expand_flag_names<RayFlag>({"gl_RayFlags{}EXT", "gl_RayFlags{}KHR", "{}EXT", "{}KHR", "SpvRayFlags{}EXTMask",
                                    "SpvRayFlags{}KHRMask", "spv::RayFlags{}EXTMask", "spv::RayFlags{}KHRMask"},
                                   {{force_omm_2_state, "ForceOpacityMicromap2State"}}));
    return names;
}

std::span<const VulkanFlagName> get_vulkan_flag_names(InstanceFlag /*tag*/) {
    using enum InstanceFlag;
    static const auto names = add_micromap_names(
        expand_flag_names<InstanceFlag>({"VK_GEOMETRY_INSTANCE_{}_BIT_KHR", "VK_GEOMETRY_INSTANCE_{}_BIT_NV"},
                                        {{triangle_cull_disable, "TRIANGLE_FACING_CULL_DISABLE"},
                                         {triangle_cull_disable, "TRIANGLE_CULL_DISABLE"},
                                         {triangle_front_counterclockwise, "TRIANGLE_FLIP_FACING"},
                                         {triangle_front_counterclockwise, "TRIANGLE_FRONT_COUNTERCLOCKWISE"},
                                         {force_opaque, "FORCE_OPAQUE"},
                                         {force_non_opaque, "FORCE_NO_OPAQUE"}}),
        expand_flag_names<InstanceFlag>(
            {"VK_GEOMETRY_INSTANCE_{}_BIT_EXT", "VK_GEOMETRY_INSTANCE_{}_BIT_KHR", "VK_GEOMETRY_INSTANCE_{}_EXT"},
            {{force_omm_2_state, "FORCE_OPACITY_MICROMAP_2_STATE"}, {disable_omms, "DISABLE_OPACITY_MICROMAPS"}}));
    return names;
}

std::span<const VulkanFlagName> get_vulkan_flag_names(GeometryFlag /*tag*/) {
    using enum GeometryFlag;
    static const auto names = expand_flag_names<GeometryFlag>(
        {"VK_GEOMETRY_{}_BIT_KHR", "VK_GEOMETRY_{}_BIT_NV"},
        {{opaque, "OPAQUE"}, {no_duplicate_anyhit_invocation, "NO_DUPLICATE_ANY_HIT_INVOCATION"}});
    return names;
}

std::span<const VulkanFlagName> get_vulkan_flag_names(PipelineFlag /*tag*/) {
    using enum PipelineFlag;
    static const auto names = expand_flag_names<PipelineFlag>(
        {"VK_PIPELINE_CREATE_RAY_TRACING_{}_BIT_KHR", "VK_PIPELINE_CREATE_2_RAY_TRACING_{}_BIT_KHR"},
        {{skip_triangles, "SKIP_TRIANGLES"},
         {skip_triangles, "SKIP_BUILT_IN_PRIMITIVES"},
         {skip_procedural_primitives, "SKIP_AABBS"}});
    return names;
}

std::span<const VulkanFlagName> get_vulkan_flag_names(BuildFlag /*tag*/) {
    using enum BuildFlag;
    static const auto names = expand_flag_names<BuildFlag>(
        {"VK_BUILD_ACCELERATION_STRUCTURE_{}_BIT_KHR", "VK_BUILD_ACCELERATION_STRUCTURE_{}_BIT_NV"},
        {{allow_update, "ALLOW_UPDATE"},
         {allow_compaction, "ALLOW_COMPACTION"},
         {prefer_fast_trace, "PREFER_FAST_TRACE"},
         {prefer_fast_build, "PREFER_FAST_BUILD"},
         {minimize_memory, "LOW_MEMORY"}});
    return names;
}

std::string translate_flag_names(std::string_view text, Profile profile) {
    std::string result(text);
    if (profile != Profile::vulkan) return result;
    replace_dxr_flag_names<RayFlag>(result, "RAY_FLAG_");
    replace_dxr_flag_names<InstanceFlag>(result, "INSTANCE_FLAG_");
    replace_dxr_flag_names<GeometryFlag>(result, "GEOMETRY_FLAG_");
    replace_dxr_flag_names<PipelineFlag>(result, "PIPELINE_FLAG_");
    return result;
}

}  // namespace rayfuzz
