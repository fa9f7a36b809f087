#include "targets/reference/fault_conditions.h"

namespace rayfuzz::reference {
namespace {

using enum Effect;

// The micromap effects are tested only for a triangle that has a linkage.
const MicromapLinkage& get_linkage(SiteRef site) {
    return *site.geometry->linkage;
}
MicromapIndex get_micromap_index(SiteRef site) {
    return site.geometry->triangles[site.id.primitive].micromap;
}
bool has_special_index(SiteRef site) {
    return get_micromap_index(site).is_special();
}
bool has_index_format(SiteRef site, MicromapIndexFormat format) {
    return get_linkage(site).index_format == format;
}
bool has_format(SiteRef site, MicromapFormat format) {
    return !has_special_index(site) && get_linkage(site).get_micromap(get_micromap_index(site)).format == format;
}
bool has_instance_flag(SiteRef site, InstanceFlag flag) {
    return site.instance->flags.has(flag);
}

// clang-format off
constexpr auto micromap_and_position_faults = std::to_array<Fault>({
    // Micromap data
    {"micromap_curve_not_flipped", 13, 2, middle_child_not_flipped, is_any_site},
    {"micromap_follows_back_face", 13, 3, micromap_barycentrics_swapped, is_mirrored},
    {"micro_triangle_index_has_16_bits", 13, 2, micro_triangle_index_truncated, is_any_site},
    {"two_state_bits_reversed", 13, 2, micromap_bits_reversed, [](SiteRef site) { return has_format(site, MicromapFormat::two_state); }},
    {"unknown_special_indices_swapped", 13, 3, unknown_states_swapped, has_special_index},
    {"fast_build_drops_unknown_bit", 13, 3, unknown_bit_lost, [](SiteRef site) { return site.scene->micromap_build.flags.has(BuildFlag::prefer_fast_build); }},
    // Micromap linkage
    {"narrow_special_index_not_extended", 13, 3, micromap_ignored, [](SiteRef site) { return has_special_index(site) && has_index_format(site, MicromapIndexFormat::uint16); }},
    {"micromap_index_sign_extended", 13, 3, micromap_ignored, [](SiteRef site) { return has_index_format(site, MicromapIndexFormat::uint8) && get_micromap_index(site).value > 127; }},
    {"base_added_to_special_index", 13, 3, opacity_state_inverted, [](SiteRef site) { return has_special_index(site) && get_linkage(site).base > 0; }},
    {"base_ignored_without_indices", 13, 3, micromap_of_previous_triangle, [](SiteRef site) { return has_index_format(site, MicromapIndexFormat::none) && get_linkage(site).base > 0; }},
    {"inactive_triangle_shifts_micromaps", 13, 2, micromap_of_previous_triangle, [](SiteRef site) { return count_inactive_before(site) > 0; }},
    {"shared_array_lost_in_second_blas", 13, 3, micromap_ignored, [](SiteRef site) { return get_linkage(site).shared_array && site.instance->blas != 0U; }},
    // Micromap builds
    {"update_keeps_old_linkage", 4, 2, opacity_state_inverted, [](SiteRef site) { return get_linkage(site).updated; }},
    {"compacted_blas_loses_linkage", 4, 2, micromap_ignored, [](SiteRef site) { return has_step(site.blas->build, BuildStep::compact); }},
    {"compacted_array_loses_unknown_bit", 4, 3, unknown_bit_lost, [](SiteRef site) { return has_step(site.scene->micromap_build, BuildStep::compact) && !has_special_index(site); }},
    {"deserialized_clone_of_array_lost", 4, 3, micromap_ignored, [](SiteRef site) { return has_steps_in_order(site.scene->micromap_build, BuildStep::clone, BuildStep::serialize); }},
    // Micromap flags
    {"opaque_flag_beats_micromap", 7, 2, micromap_ignored, is_opaque},
    {"force_opaque_restores_transparent", 7, 2, transparent_hit_kept, [](SiteRef site) { return has_ray_flag(site, RayFlag::force_opaque); }},
    {"instance_two_state_flag_ignored", 7, 2, two_state_flag_ignored, [](SiteRef site) { return !has_ray_flag(site, RayFlag::force_omm_2_state); }},
    {"query_two_state_flag_ignored", 7, 2, two_state_flag_ignored, [](SiteRef site) { return !has_instance_flag(site, InstanceFlag::force_omm_2_state); }, Api::query},
    {"disable_spares_special_indices", 7, 3, disable_omms_ignored, has_special_index},
    {"two_state_flag_beats_disable", 7, 3, disable_omms_ignored, [](SiteRef site) { return has_instance_flag(site, InstanceFlag::force_omm_2_state); }},
    {"transparent_hit_ends_shadow_ray", 7, 2, transparent_hit_kept, [](SiteRef site) { return has_ray_flag(site, RayFlag::accept_first_hit_and_end_search); }},
    // Position fetch
    {"fetch_from_first_geometry", 5, 2, fetch_from_first_geometry, is_any_site},
    {"fetch_skips_geometry_transform", 5, 2, fetch_untransformed, is_any_site},
    {"fetch_in_world_space", 5, 3, fetch_in_world_space, [](SiteRef site) { return site.stage == Stage::closest_hit; }},
    {"fetch_before_update", 4, 2, fetch_initial_position, is_any_site},
    {"fetch_rotates_indexed_vertices", 10, 3, fetch_rotated, [](SiteRef site) { return site.geometry->layout.index_format != IndexFormat::none && site.id.primitive % 2 == 1; }},
    {"fetch_rotates_half_floats", 10, 3, fetch_rotated, [](SiteRef site) { return site.stage == Stage::any_hit && site.geometry->layout.vertex_format == VertexFormat::r16g16b16a16_float; }},
    {"committed_fetch_reads_candidate", 5, 2, fetch_from_last_candidate, is_any_site, Api::query},
});
// clang-format on

}  // namespace

std::span<const Fault> get_micromap_and_position_faults() {
    return micromap_and_position_faults;
}

}  // namespace rayfuzz::reference
