// A feature is a kind of input that a case can contain. Generators enable features, targets support them, and the
// trigger of a finding lists them. Their names are stored in baselines.
#pragma once

#include <span>
#include <string_view>

#include "base/enum_set.h"
#include "base/name_table.h"
#include "scene/case.h"

namespace rayfuzz {

enum class Feature : std::uint8_t {
    // Ordinary features: needed to observe a bug, but rarely its cause
    triangles,
    boxes,
    several_primitives,
    several_geometries,
    several_instances,
    several_rays,
    ignore_hit,
    opaque_geometry,
    oblique_ray,
    reports_along,
    // Ray flags
    force_opaque,
    force_non_opaque,
    accept_first_hit,
    skip_closest_hit,
    cull_back,
    cull_front,
    cull_opaque,
    cull_non_opaque,
    skip_triangles,
    skip_procedural,
    coherence_hint,
    // Other flags
    instance_cull_disable,
    instance_counterclockwise,
    instance_force_opaque,
    instance_force_non_opaque,
    no_duplicate,
    pipeline_skip_triangles,
    pipeline_skip_procedural,
    constant_flags,
    masks,
    // Shaders
    end_search,
    several_reports,
    report_hit_kind,
    no_any_hit,
    partial_any_hit,
    no_closest_hit,
    null_hit_group,
    null_miss,
    // Inactive, degenerate and empty input
    null_instance,
    zero_mask_instance,
    inactive_primitive,
    late_nan,
    degenerate_primitive,
    inverted_box,
    empty_geometry,
    empty_blas,
    empty_tlas,
    null_tlas,
    // Size and numbers
    dozens_of_primitives,
    thousands_of_primitives,
    dozens_of_instances,
    shared_edges,
    negative_zero,
    extreme_scale,
    // Transforms and extents
    instance_transform,
    mirrored_instance,
    geometry_transform,
    mirrored_geometry,
    tmin,
    tmax,
    // Tables and dispatch
    table_offsets,
    zero_multiplier,
    miss_index,
    high_bits,
    record_gap,
    record_padding,
    dispatch_grid,
    indirect_dispatch,
    // Program shape
    deep_program,
    library,
    shared_intersection,
    nested_trace,
    callable,
    scribbled_attributes,
    restarted_query,
    abandoned_query,
    // What shaders read
    reads_ray_flags,
    reads_instance_id,
    reads_record,
    reads_attributes,
    reads_payload,
    reads_t_current,
    reads_report_result,
    reads_t_after_report,
    reads_world_ray,
    reads_object_ray,
    reads_matrices,
    // Builds
    build_flags,
    update,
    update_copy,
    compact,
    clone,
    serialize,
    dirty_memory,
    // Geometry input
    vertex_format,
    indices,
    buffer_padding,
    junk_padding,
    /// Other scenes in the same batch.
    neighbours,
    // Added after runner protocol 1. A target receives these only if it lists them in `Capabilities::supported`.
    nan_geometry_transform,
    singular_geometry_transform,
    large_contribution,
    non_manifold_edges,
    cross_geometry_edges,
    mixed_format_edges,
    identical_rays,
    mixed_scales,
    // DXR 1.2
    position_fetch,
    force_omm_2_state,
    instance_force_omm_2_state,
    instance_disable_omms,
    micromaps,
    micromap_special_index,
    micromap_unknown_state,
    micromap_2_state_format,
    micromap_subdivision,
    micromap_high_level,
    micromap_no_indices,
    micromap_8_bit_indices,
    micromap_16_bit_indices,
    micromap_base,
    micromap_shared_array,
    micromap_linkage_update,
    micromap_build_flags,
    micromap_compact,
    micromap_clone,
    micromap_serialize,
    /// This value and those after it correspond to the values of TransformationType.
    first_transformation,
};
NameTable<Feature> get_name_table(Feature);

inline constexpr std::size_t feature_count =
    static_cast<std::size_t>(Feature::first_transformation) + transformation_type_count;
static_assert(feature_count <= 256);

constexpr Feature get_feature(TransformationType type) {
    return static_cast<Feature>(static_cast<unsigned>(Feature::first_transformation) + static_cast<unsigned>(type));
}

constexpr std::optional<TransformationType> get_transformation_type(Feature feature) {
    if (feature < Feature::first_transformation) return std::nullopt;
    return static_cast<TransformationType>(static_cast<unsigned>(feature) -
                                           static_cast<unsigned>(Feature::first_transformation));
}

/// Returns the feature of a ray that reads `builtin`, which must not be `none`.
constexpr Feature get_feature(Builtin builtin) {
    if (is_position_fetch(builtin)) return Feature::position_fetch;
    if (builtin >= Builtin::object_to_world_0) return Feature::reads_matrices;
    return builtin >= Builtin::object_ray_origin ? Feature::reads_object_ray : Feature::reads_world_ray;
}

using Features = EnumSet<Feature, feature_count>;

/// Returns the features of all transformation types.
Features get_transformation_features();

/// Returns `micromaps`, the features of linkages and arrays, and the three micromap flags.
Features get_micromap_features();

/// Pairs of a feature and a feature that it requires.
std::span<const std::pair<Feature, Feature>> get_prerequisites();

/// Returns `features` without those that are a prerequisite of another member.
Features remove_implied_features(Features features);

/// Returns the features that nearly every case has. They are excluded from triggers.
Features ordinary_features();

/// Returns a noun phrase for reports, such as "an instance with no BLAS".
std::string_view get_description(Feature feature);

/// Returns the features of `scene`, with `rays` in place of its own rays.
Features get_features(const Case& scene, std::span<const Ray> rays);
Features get_features(const Case& scene);
Features get_features(std::span<const Case> batch);

/// Removes `feature` from `scene` if resetting values or erasing parts can do so. The result may be invalid.
void remove_feature(Case& scene, Feature feature);

}  // namespace rayfuzz
