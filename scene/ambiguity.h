// Specification passages that have two interpretations. oracle/rules/interpretations.cpp gives the sources.
#pragma once

#include <cstdint>

#include "base/enum_set.h"
#include "base/name_table.h"

namespace rayfuzz {

enum class Ambiguity : std::uint8_t {
    missing_any_hit,
    culled_box_shader,
    procedural_tie,
    no_duplicate_unit,
    no_duplicate_rerun,
    no_duplicate_query,
    nan_position,
    null_group_on_box,
    second_commit,
    shader_after_end,
    winding_hit_kind,
    accepted_repeat,
    late_distance_test,
    shared_edge,
    silhouette,
    // Literal interpretations of reference pages that contradict the specification.
    page_enum_values,
    page_winding,
    page_cull_disable,
    page_force_override,
    page_cull_front,
    page_missing_skips,
    page_hint_readback,
    // Opacity micromaps
    omm_face_cull,
    omm_opacity_cull,
    omm_query_force,
    omm_bit_order,
};
NameTable<Ambiguity> get_name_table(Ambiguity);

inline constexpr std::size_t ambiguity_count = static_cast<std::size_t>(Ambiguity::omm_bit_order) + 1;

using Ambiguities = EnumSet<Ambiguity, ambiguity_count>;

}  // namespace rayfuzz
