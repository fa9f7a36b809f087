#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "base/flag_set.h"
#include "base/name_table.h"
#include "scene/d3d12_values.h"

namespace rayfuzz {

// The micromap flags are literals, because DirectX-Headers has them only from version 1.616.

enum class RayFlag : std::uint32_t {
    force_opaque = d3d12::RAY_FLAG_FORCE_OPAQUE,
    force_non_opaque = d3d12::RAY_FLAG_FORCE_NON_OPAQUE,
    accept_first_hit_and_end_search = d3d12::RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH,
    skip_closest_hit_shader = d3d12::RAY_FLAG_SKIP_CLOSEST_HIT_SHADER,
    cull_back_facing_triangles = d3d12::RAY_FLAG_CULL_BACK_FACING_TRIANGLES,
    cull_front_facing_triangles = d3d12::RAY_FLAG_CULL_FRONT_FACING_TRIANGLES,
    cull_opaque = d3d12::RAY_FLAG_CULL_OPAQUE,
    cull_non_opaque = d3d12::RAY_FLAG_CULL_NON_OPAQUE,
    skip_triangles = d3d12::RAY_FLAG_SKIP_TRIANGLES,
    skip_procedural_primitives = d3d12::RAY_FLAG_SKIP_PROCEDURAL_PRIMITIVES,
    force_omm_2_state = 0x400,
    coherent_rays_hint = 0x1000,  // Specific to Xbox, so it is not in DirectX-Headers.
};
NameTable<RayFlag> get_name_table(RayFlag);

enum class InstanceFlag : std::uint32_t {
    triangle_cull_disable = d3d12::RAYTRACING_INSTANCE_FLAG_TRIANGLE_CULL_DISABLE,
    triangle_front_counterclockwise = d3d12::RAYTRACING_INSTANCE_FLAG_TRIANGLE_FRONT_COUNTERCLOCKWISE,
    force_opaque = d3d12::RAYTRACING_INSTANCE_FLAG_FORCE_OPAQUE,
    force_non_opaque = d3d12::RAYTRACING_INSTANCE_FLAG_FORCE_NON_OPAQUE,
    force_omm_2_state = 0x10,
    disable_omms = 0x20,
};
NameTable<InstanceFlag> get_name_table(InstanceFlag);

enum class GeometryFlag : std::uint32_t {
    opaque = d3d12::RAYTRACING_GEOMETRY_FLAG_OPAQUE,
    no_duplicate_anyhit_invocation = d3d12::RAYTRACING_GEOMETRY_FLAG_NO_DUPLICATE_ANYHIT_INVOCATION,
};
NameTable<GeometryFlag> get_name_table(GeometryFlag);

enum class PipelineFlag : std::uint32_t {
    skip_triangles = d3d12::RAYTRACING_PIPELINE_FLAG_SKIP_TRIANGLES,
    skip_procedural_primitives = d3d12::RAYTRACING_PIPELINE_FLAG_SKIP_PROCEDURAL_PRIMITIVES,
};
NameTable<PipelineFlag> get_name_table(PipelineFlag);

enum class BuildFlag : std::uint32_t {
    allow_update = d3d12::RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_UPDATE,
    allow_compaction = d3d12::RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_COMPACTION,
    prefer_fast_trace = d3d12::RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PREFER_FAST_TRACE,
    prefer_fast_build = d3d12::RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_PREFER_FAST_BUILD,
    minimize_memory = d3d12::RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_MINIMIZE_MEMORY,
};
NameTable<BuildFlag> get_name_table(BuildFlag);

template <>
inline constexpr bool is_flag<RayFlag> = true;
template <>
inline constexpr bool is_flag<InstanceFlag> = true;
template <>
inline constexpr bool is_flag<GeometryFlag> = true;
template <>
inline constexpr bool is_flag<PipelineFlag> = true;
template <>
inline constexpr bool is_flag<BuildFlag> = true;

using RayFlags = FlagSet<RayFlag>;
using InstanceFlags = FlagSet<InstanceFlag>;
using GeometryFlags = FlagSet<GeometryFlag>;
using PipelineFlags = FlagSet<PipelineFlag>;
using BuildFlags = FlagSet<BuildFlag>;

inline constexpr InstanceFlags micromap_instance_flags = InstanceFlag::force_omm_2_state | InstanceFlag::disable_omms;

inline constexpr std::uint16_t hit_kind_front_face = d3d12::HIT_KIND_TRIANGLE_FRONT_FACE;
inline constexpr std::uint16_t hit_kind_back_face = d3d12::HIT_KIND_TRIANGLE_BACK_FACE;

/// Returns the ray flags that a pipeline adds to each ray. Both enums use the same values.
constexpr RayFlags as_ray_flags(PipelineFlags flags) {
    return RayFlags::from_bits(flags.bits());
}

/// Returns a subset of `flags` whose members are mutually exclusive, or an empty set if the combination is legal.
RayFlags find_flag_conflict(RayFlags flags);
InstanceFlags find_flag_conflict(InstanceFlags flags);

/// Tier 1.2 adds the micromap flags.
enum class RaytracingTier : std::uint8_t { tier_1_1, tier_1_2 };

/// Return every legal combination in ascending order, without the coherence hint. The list of tier 1.1 is a prefix of
/// the list of tier 1.2.
std::span<const RayFlags> get_legal_ray_flags(RaytracingTier tier = RaytracingTier::tier_1_1);
std::span<const InstanceFlags> get_legal_instance_flags(RaytracingTier tier = RaytracingTier::tier_1_1);
std::span<const GeometryFlags> get_legal_geometry_flags();

}  // namespace rayfuzz
