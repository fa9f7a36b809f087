#include "targets/reference/faults.h"

#include "scene/traits.h"
#include "targets/reference/fault_conditions.h"

namespace rayfuzz::reference {
namespace {

using enum Effect;

bool has_action(SiteRef site, Action action) {
    return site.ray->actions.has(action);
}

bool does_previous_instance_match(SiteRef site, bool (*test)(const Instance&)) {
    return site.id.instance > 0 && test(site.scene->instances[site.id.instance - 1]);
}

bool does_any_blas_match(SiteRef site, bool (*test)(const Blas&)) {
    return std::ranges::any_of(site.scene->blas, test);
}

// clang-format off
constexpr auto traversal_faults = std::to_array<Fault>({
    // Intersection and any-hit behaviour
    {"rejected_report_keeps_attributes", 1, 3, attributes_overwritten, [](SiteRef site) { return site.verdict == AnyHit::ignore; }},
    {"scribble_reaches_committed_hit", 1, 3, attributes_overwritten, [](SiteRef site) { return site.verdict != AnyHit::ignore && has_action(site, Action::scribble); }},
    {"rejected_report_keeps_hit_kind", 1, 3, hit_kind_overwritten, [](SiteRef site) { return site.verdict == AnyHit::ignore; }},
    {"report_after_first_hit", 1, 3, search_goes_on, [](SiteRef site) { return is_box(site) && has_ray_flag(site, RayFlag::accept_first_hit_and_end_search); }},
    {"end_search_in_box_goes_on", 1, 2, search_goes_on, [](SiteRef site) { return is_box(site) && site.verdict == AnyHit::end_search; }},
    {"end_search_goes_on", 1, 1, search_goes_on, [](SiteRef site) { return !is_box(site) && site.verdict == AnyHit::end_search; }},
    {"second_report_result_inverted", 1, 3, result_inverted, [](SiteRef site) { return site.report > 0; }},
    {"ignored_report_returns_true", 1, 3, result_inverted, [](SiteRef site) { return site.verdict == AnyHit::ignore; }},
    {"ignore_loses_payload", 1, 2, payload_write_lost, [](SiteRef site) { return site.verdict == AnyHit::ignore; }},
    {"end_search_loses_payload", 1, 2, payload_write_lost, [](SiteRef site) { return site.verdict == AnyHit::end_search; }},
    {"ignored_hit_commits", 1, 1, ignored_hit_commits, is_any_site},
    {"opaque_box_keeps_bound", 1, 2, bound_not_lowered, is_opaque},
    {"bound_stale_after_report", 1, 2, bound_shown_stale, is_any_site},
    // Inactive, empty and tiny inputs
    {"inactive_primitive_not_counted", 2, 2, primitive_index_shifted, [](SiteRef site) { return count_inactive_before(site) > 0; }},
    {"lone_active_triangle_lost", 2, 2, lost, [](SiteRef site) { return !is_box(site) && site.geometry->size() == 2 && count_inactive_before(site) == 1; }},
    {"null_instance_not_counted", 2, 2, instance_index_shifted, [](SiteRef site) { return does_previous_instance_match(site, [](const Instance& i) { return !i.blas; }); }},
    {"lost_after_zero_mask_instance", 2, 2, lost, [](SiteRef site) { return does_previous_instance_match(site, [](const Instance& i) { return i.mask == 0; }); }},
    {"empty_geometry_not_counted", 2, 2, geometry_index_zero, [](SiteRef site) { return site.id.geometry == 1 && site.blas->geometries[0].size() == 0; }},
    {"one_primitive_blas_lost", 2, 1, lost, [](SiteRef site) { return site.blas->geometries.size() == 1 && site.geometry->size() == 1 && !is_box(site); }},
    {"large_build_loses_leaves", 2, 1, lost, [](SiteRef site) { return site.geometry->size() > 1024 && site.id.primitive % 2 == 1; }},
    {"wide_tlas_loses_instances", 2, 1, lost, [](SiteRef site) { return site.id.instance >= 16; }},
    {"crash", 2, 1, crash, [](SiteRef site) { return does_any_blas_match(site, [](const Blas& blas) { return blas.geometries.empty(); }); }},
    {"hang", 2, 1, hang, [](SiteRef site) { return site.ray->null_tlas; }},
    {"runaway_allocation", 2, 1, exhaust_memory, [](SiteRef site) { return site.scene->instances.empty(); }},
    // Program shape
    {"nested_trace_clobbers_attributes", 3, 3, barycentrics_swapped, [](SiteRef site) {
        const std::size_t next = site.ray_index + 1;
        return site.stage == Stage::closest_hit && next < site.scene->rays.size() && site.scene->rays[next].actions.has(Action::nested); }},
    {"callable_skipped_in_nested_ray", 3, 3, callable_skipped, [](SiteRef site) { return has_action(site, Action::nested); }},
    {"large_payload_lost_in_box", 3, 3, payload_write_lost, [](SiteRef site) { return site.scene->program.deep && is_box(site); }},
    {"restarted_query_skips_triangles", 3, 2, lost, [](SiteRef site) { return has_action(site, Action::restart) && !is_box(site); }, Api::query},
    {"query_abort_goes_on", 3, 1, search_goes_on, [](SiteRef site) { return site.verdict == AnyHit::end_search; }, Api::query},
    // Build history
    {"refit_keeps_old_boxes", 4, 2, stale_position, [](SiteRef site) { return is_box(site) && site.blas->build.has_update(); }},
    {"update_copy_drops_opacity", 4, 3, opacity_cull_ignored, [](SiteRef site) { return has_step(site.blas->build, BuildStep::update_copy); }},
    {"update_of_compacted_tlas", 4, 2, lost, [](SiteRef site) { return has_steps_in_order(site.scene->tlas_build, BuildStep::compact, BuildStep::update); }},
    {"clone_drops_no_duplicate", 4, 3, duplicated, [](SiteRef site) { return has_step(site.blas->build, BuildStep::clone) && !is_box(site); }},
    {"serialize_drops_instance_mask", 4, 2, mask_ignored, [](SiteRef site) { return has_step(site.scene->tlas_build, BuildStep::serialize); }},
    {"dirty_scratch_fast_build", 4, 3, lost, [](SiteRef site) { return site.blas->build.dirty_memory && site.blas->build.flags.has(BuildFlag::prefer_fast_build) && site.id.primitive > 0; }},
    {"crash_updating_empty_geometry", 4, 2, crash, [](SiteRef site) {
        return does_any_blas_match(site, [](const Blas& blas) { return blas.build.has_update() && !blas.geometries.empty() && blas.geometries[0].size() == 0; }); }},
    // Identity
    {"geometry_index_zero", 5, 1, geometry_index_zero, is_any_site},
    {"box_index_off_by_one", 5, 2, primitive_index_shifted, [](SiteRef site) { return is_box(site) && site.id.primitive > 0; }},
    {"instance_id_has_16_bits", 5, 1, instance_id_truncated, is_any_site},
    {"object_ray_wrong_in_closest_hit", 5, 3, object_ray_in_world_space, [](SiteRef site) { return site.stage == Stage::closest_hit; }},
    {"matrices_swapped_in_any_hit", 5, 3, matrices_swapped, [](SiteRef site) { return site.stage == Stage::any_hit; }},
    {"hit_kind_has_6_bits", 5, 2, hit_kind_truncated, is_box},
    // Ray extents
    {"triangle_hit_at_tmax", 6, 1, closed_at_tmax, is_any_site},
    {"triangle_hit_at_tmin", 6, 1, closed_at_tmin, is_any_site},
    {"report_dropped_at_tmax", 6, 2, open_at_tmax, is_any_site},
    {"report_dropped_at_tmin", 6, 2, open_at_tmin, is_any_site},
    {"query_t_shifted_by_tmin", 6, 3, t_shifted_by_tmin, [](SiteRef site) { return is_box(site) && site.stage == Stage::closest_hit; }, Api::query},
    {"any_hit_beyond_committed", 6, 2, bound_ignored, [](SiteRef site) { return !is_box(site); }},
    {"miss_sees_wrong_tmax", 6, 2, miss_sees_zero_bound, [](SiteRef site) { return site.ray->tmax < infinity; }},
    // Flags
    {"first_hit_goes_on", 7, 1, search_goes_on, [](SiteRef site) { return !is_box(site) && has_ray_flag(site, RayFlag::accept_first_hit_and_end_search); }},
    {"cull_non_opaque_spares_boxes", 7, 2, opacity_cull_ignored, [](SiteRef site) { return is_box(site) && has_ray_flag(site, RayFlag::cull_non_opaque); }},
    {"instance_beats_ray_opacity", 7, 2, opacity_flipped, [](SiteRef site) { return has_ray_flag(site, RayFlag::force_non_opaque) && site.instance->flags.has(InstanceFlag::force_opaque); }},
    {"cull_disable_cancels_skip", 7, 2, skip_ignored, [](SiteRef site) { return site.instance->flags.has(InstanceFlag::triangle_cull_disable); }},
    {"closest_hit_not_skipped", 7, 1, closest_hit_not_skipped, is_any_site},
    {"template_flags_dropped", 7, 1, constant_flags_dropped, is_any_site, Api::query},
    {"pipeline_skip_dropped", 7, 1, pipeline_flags_dropped, is_any_site},
    {"pipeline_flags_read_back", 7, 2, pipeline_flags_shown, is_any_site},
    {"no_duplicate_ignored", 7, 1, duplicated, [](SiteRef site) { return !is_box(site); }},
    {"forced_box_skips_any_hit", 7, 3, any_hit_skipped, [](SiteRef site) { return is_box(site) && is_opaque(site) && site.instance->flags.has(InstanceFlag::force_non_opaque); }},
    {"hint_drops_back_faces", 7, 3, facing_flipped, [](SiteRef site) { return has_ray_flag(site, RayFlag::coherent_rays_hint) && has_ray_flag(site, RayFlag::cull_back_facing_triangles) && is_opaque(site); }},
    // Pipeline and table layout
    {"multiplier_keeps_high_bits", 8, 3, record_shifted, [](SiteRef site) { return site.ray->multiplier > 15 && site.id.geometry > 0; }},
    {"padded_records_misread", 8, 3, record_shifted, [](SiteRef site) { return site.scene->dispatch.record_padding > 0 && site.scene->dispatch.indirect; }},
    {"miss_index_has_8_bits", 8, 2, miss_index_truncated, is_any_site},
    {"null_group_loses_triangle", 8, 1, lost, [](SiteRef site) { return !is_box(site) && site.geometry->null_hit_group; }},
    {"library_drops_any_hit", 8, 3, any_hit_skipped, [](SiteRef site) { return site.scene->program.library && !site.geometry->closest_hit; }},
    // Neighbouring rays
    {"flags_of_previous_lane", 9, 2, previous_lanes_flags, is_any_site},
    {"tlas_of_previous_lane", 9, 2, previous_lanes_tlas, is_any_site},
    {"order_depends_on_lane", 9, 2, order_depends_on_lane, is_any_site},
    {"grid_drops_odd_rays", 9, 2, never_launched, [](SiteRef site) { return site.scene->dispatch.dimensions == 3 && site.ray_index % 2 == 1; }},
    // Geometry input
    {"fourth_component_used", 10, 3, lost, [](SiteRef site) { return site.geometry->layout.junk && site.geometry->transform && get_vertex_encoding(site.geometry->layout.vertex_format).components == 4; }},
    {"index_offset_ignored", 10, 2, lost, [](SiteRef site) { return site.geometry->layout.index_format == IndexFormat::uint16 && site.geometry->layout.offset > 0; }},
    {"box_stride_ignored", 10, 3, lost, [](SiteRef site) { return is_box(site) && site.geometry->layout.padding > 0 && site.id.primitive > 0; }},
    // Numeric edges
    {"shared_edge_hit_twice", 11, 1, edge_hit_twice, is_any_site},
    {"shared_edge_leaks", 11, 1, edge_missed, is_any_site},
    {"negative_zero_misses_boxes", 11, 2, lost, [](SiteRef site) { return is_box(site) && traits::has_negative_zero(site.ray->direction); }},
    {"degenerate_triangle_hit", 11, 1, degenerate_hit, is_any_site},
    {"huge_scene_lost", 11, 1, lost, [](SiteRef site) { return get_max_norm(site.ray->direction) > 0x1p14F; }},
    // Facing and masks
    {"mirrored_instance_flips_facing", 12, 1, facing_flipped, is_mirrored},
    {"mirrored_geometry_keeps_facing", 12, 1, facing_flipped, [](SiteRef site) { return site.geometry->transform && site.geometry->transform->determinant() < 0; }},
    {"counterclockwise_lost_when_mirrored", 12, 3, facing_flipped, [](SiteRef site) {
        return is_mirrored(site) && site.instance->flags.has(InstanceFlag::triangle_front_counterclockwise) && has_ray_flag(site, RayFlag::cull_front_facing_triangles); }},
    {"mask_lost_for_boxes", 12, 2, mask_ignored, is_box},
    {"mask_ignored_with_high_bits", 12, 2, mask_ignored, [](SiteRef site) { return site.ray->mask > 0xFF; }},
    {"forced_mirrored_mask_lost", 12, 3, mask_ignored, [](SiteRef site) { return is_mirrored(site) && site.instance->flags.has(InstanceFlag::force_opaque); }},
    {"shadow_ray_ignores_tmin", 6, 3, closed_at_tmin, [](SiteRef site) { return has_ray_flag(site, RayFlag::accept_first_hit_and_end_search) && is_opaque(site); }},
    {"compacted_half_floats_lost", 10, 3, lost, [](SiteRef site) { return has_step(site.blas->build, BuildStep::compact) && get_vertex_encoding(site.geometry->layout.vertex_format).bits == 16 && site.geometry->layout.index_format != IndexFormat::none; }},
    {"query_box_opacity_forced", 7, 3, opacity_flipped, [](SiteRef site) { return is_box(site) && has_ray_flag(site, RayFlag::force_opaque) && site.instance->flags.has(InstanceFlag::force_non_opaque); }, Api::query},
    {"deep_indirect_drops_rays", 9, 3, never_launched, [](SiteRef site) { return site.scene->dispatch.indirect && site.scene->dispatch.dimensions == 2 && site.scene->program.deep; }},
    {"updated_mirror_flips_facing", 4, 3, facing_flipped, [](SiteRef site) { return site.scene->tlas_build.has_update() && is_mirrored(site) && site.instance->flags.has(InstanceFlag::triangle_cull_disable); }},
});
// clang-format on

}  // namespace

std::span<const Fault> get_planted_faults() {
    static const auto faults = [] {
        std::vector all(traversal_faults.begin(), traversal_faults.end());
        std::ranges::copy(get_micromap_and_position_faults(), std::back_inserter(all));
        std::ranges::copy(get_program_faults(), std::back_inserter(all));
        return all;
    }();
    return faults;
}

}  // namespace rayfuzz::reference
