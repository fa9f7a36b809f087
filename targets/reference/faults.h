// Faults that can be planted in the reference traverser, to measure the detection rate of the fuzzer.
#pragma once

#include <span>
#include <string_view>

#include "scene/trace.h"

namespace rayfuzz::reference {

/// The incorrect behaviour that a fault causes.
enum class Effect : std::uint8_t {
    // Effects on a ray
    crash,
    hang,
    exhaust_memory,
    never_launched,
    previous_lanes_flags,
    previous_lanes_tlas,
    constant_flags_dropped,
    pipeline_flags_dropped,
    pipeline_flags_shown,
    closest_hit_not_skipped,
    miss_index_truncated,
    miss_sees_zero_bound,
    callable_skipped,
    // Effects on a primitive
    lost,
    stale_position,
    mask_ignored,
    skip_ignored,
    opacity_cull_ignored,
    facing_flipped,
    opacity_flipped,
    duplicated,
    order_depends_on_lane,
    bound_ignored,
    closed_at_tmax,
    closed_at_tmin,
    edge_hit_twice,
    edge_missed,
    degenerate_hit,
    ignored_hit_commits,
    search_goes_on,
    payload_write_lost,
    any_hit_skipped,
    // Effects on a triangle that has a micromap linkage
    micromap_ignored,
    micromap_of_previous_triangle,
    micromap_barycentrics_swapped,
    middle_child_not_flipped,
    micro_triangle_index_truncated,
    micromap_bits_reversed,
    opacity_state_inverted,
    unknown_states_swapped,
    unknown_bit_lost,
    two_state_flag_ignored,
    disable_omms_ignored,
    transparent_hit_kept,
    // Effects on a report
    open_at_tmax,
    open_at_tmin,
    bound_not_lowered,
    result_inverted,
    bound_shown_stale,
    attributes_overwritten,
    hit_kind_overwritten,
    // Effects on a logged value
    primitive_index_shifted,
    geometry_index_zero,
    instance_index_shifted,
    instance_id_truncated,
    record_shifted,
    t_shifted_by_tmin,
    barycentrics_swapped,
    object_ray_in_world_space,
    matrices_swapped,
    hit_kind_truncated,
    fetch_from_first_geometry,
    fetch_from_last_candidate,
    fetch_untransformed,
    fetch_in_world_space,
    fetch_initial_position,
    fetch_rotated,
    self_check_fails,
};

/// The traversal state that a fault condition reads. `instance`, `blas` and `geometry` are null until a primitive is
/// selected.
struct FaultSite {
    const Case* scene = nullptr;
    const Ray* ray = nullptr;
    std::size_t ray_index = 0;
    const Instance* instance = nullptr;
    const Blas* blas = nullptr;
    const Geometry* geometry = nullptr;
    PrimitiveId id;
    Stage stage = Stage::miss;
    AnyHit verdict = AnyHit::none;
    std::size_t report = 0;
};

struct Fault {
    std::string_view name;
    std::uint8_t dimension;        ///< The main input dimension, from 1 to 14, as listed in docs/generators.md.
    std::uint8_t condition_count;  ///< The number of conditions that a case must satisfy together to trigger it.
    Effect effect;
    bool (*applies)(const FaultSite&);
    Api api = Api::pipeline;
    std::optional<TransformationType> transformation;  ///< The fault is inactive in a program without it.
};

std::span<const Fault> get_planted_faults();

}  // namespace rayfuzz::reference
