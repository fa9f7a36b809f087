// The reference has no shaders, so each of these faults imitates what a miscompiled transformation would log.
#include "targets/reference/fault_conditions.h"

namespace rayfuzz::reference {
namespace {

using enum Effect;
using Type = TransformationType;

template <Stage Expected>
bool is_in_stage(SiteRef site) {
    return site.stage == Expected;
}

/// Returns the largest size among the transformations of `type`, or nullopt if the program has none.
std::optional<std::uint32_t> get_transformation_size(SiteRef site, Type type) {
    std::optional<std::uint32_t> size;
    for (const Transformation& transformation : site.scene->program.transformations) {
        if (transformation.type == type) size = std::max(size.value_or(0), transformation.size);
    }
    return size;
}

constexpr Api pipeline = Api::pipeline;
constexpr Api query = Api::query;

// clang-format off
constexpr auto program_faults = std::to_array<Fault>({
    // Data
    {"partial_store_writes_whole_vector", 3, 2, self_check_fails, is_in_stage<Stage::any_hit>, pipeline, Type::payload_partial_write},
    {"wide_attributes_overlap_committed", 1, 3, attributes_overwritten, [](SiteRef site) { return site.verdict == AnyHit::ignore; }, pipeline, Type::attribute_fields},
    {"payload_with_64_bit_field_misaligned", 3, 3, self_check_fails, [](SiteRef site) { return site.stage == Stage::miss && get_transformation_size(site, Type::payload_fields); }, pipeline, Type::data_64_bit},
    // Liveness
    {"any_hit_overwrites_intersection_array", 3, 3, self_check_fails, [](SiteRef site) { return site.stage == Stage::any_hit && is_box(site); }, pipeline, Type::live_array},
    {"spill_slots_overflow", 3, 2, self_check_fails, [](SiteRef site) { return site.stage == Stage::closest_hit && get_transformation_size(site, Type::register_pressure) >= 8U; }, pipeline, Type::register_pressure},
    {"late_object_ray_in_world_space", 3, 3, object_ray_in_world_space, is_in_stage<Stage::closest_hit>, pipeline, Type::late_builtins},
    // Control flow
    {"exit_from_loop_loses_payload", 1, 3, payload_write_lost, [](SiteRef site) { return site.verdict == AnyHit::ignore; }, pipeline, Type::nested_exit},
    {"merged_call_sites_share_flags", 9, 2, previous_lanes_flags, is_any_site, pipeline, Type::divergent_call_sites},
    {"call_in_loop_in_function_crashes", 3, 2, crash, [](SiteRef site) { return get_transformation_size(site, Type::call_in_function).has_value(); }, pipeline, Type::call_in_loop},
    // Queries
    {"query_array_shares_bound", 3, 2, bound_ignored, is_any_site, query, Type::query_array},
    {"query_stack_overlaps_shared_memory", 3, 2, self_check_fails, [](SiteRef site) { return site.stage == Stage::any_hit && site.id.instance > 0; }, query, Type::shared_memory},
    {"abort_lost_in_copied_query", 3, 2, search_goes_on, [](SiteRef site) { return site.verdict == AnyHit::end_search; }, query, Type::query_parameter},
    // Constants
    {"literal_mask_folded_away", 12, 2, mask_ignored, is_any_site, pipeline, Type::literal_argument},
    {"specialization_drops_constant_flags", 7, 2, constant_flags_dropped, is_any_site, query, Type::specialization_constant},
    // Pipelines
    {"nested_library_shifts_groups", 8, 2, any_hit_skipped, is_box, pipeline, Type::nested_libraries},
    {"explicit_stack_omits_callable", 8, 3, callable_skipped, is_any_site, pipeline, Type::explicit_stack_size},
    // Hit objects
    {"invoke_ignores_skip_flag", 14, 2, closest_hit_not_skipped, is_any_site, pipeline, Type::hit_object_trace},
    {"hit_object_loses_any_hit_payload", 14, 2, payload_write_lost, is_any_site, pipeline, Type::hit_object_trace},
    {"reorder_swaps_barycentrics", 14, 2, barycentrics_swapped, is_in_stage<Stage::closest_hit>, pipeline, Type::reorder_by_hit_object},
    {"reorder_truncates_miss_index", 14, 3, miss_index_truncated, is_any_site, pipeline, Type::reorder_by_hint},
    {"accessor_swaps_instance_id_and_index", 14, 2, self_check_fails, [](SiteRef site) { return site.stage == Stage::closest_hit && site.instance->id != site.id.instance; }, pipeline, Type::hit_object_accessors},
    {"made_miss_loses_tmax", 14, 3, miss_sees_zero_bound, [](SiteRef site) { return site.ray->tmax < infinity; }, pipeline, Type::hit_object_made_miss},
    {"nop_invokes_miss_shader", 14, 1, self_check_fails, is_in_stage<Stage::miss>, pipeline, Type::hit_object_nop},
    {"second_invoke_loses_hit_kind", 14, 3, hit_kind_truncated, [](SiteRef site) { return site.stage == Stage::closest_hit && is_box(site); }, pipeline, Type::hit_object_invoked_twice},
    {"query_hit_object_loses_geometry_index", 14, 2, geometry_index_zero, is_in_stage<Stage::closest_hit>, pipeline, Type::hit_object_from_query},
    {"table_index_setter_off_by_one", 14, 2, record_shifted, is_in_stage<Stage::closest_hit>, pipeline, Type::hit_object_table_index},
});
// clang-format on

}  // namespace

std::span<const Fault> get_program_faults() {
    return program_faults;
}

}  // namespace rayfuzz::reference
