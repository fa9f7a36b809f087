// The golden test of every name table. A failure here means that users' stored files would no longer open.
#include <fmt/ranges.h>
#include <gtest/gtest.h>
#include <magic_enum/magic_enum.hpp>

#include "ambiguities/matrix.h"
#include "ambiguities/separation.h"
#include "base/names.h"
#include "campaign/run.h"
#include "execution/failure.h"
#include "generators/relations.h"
#include "oracle/rules/classify.h"
#include "scene/ambiguity.h"
#include "scene/case.h"
#include "scene/features.h"
#include "scene/flags.h"
#include "scene/trace.h"
#include "scene/vertex_format.h"
#include "triage/finding.h"
#include "triage/signature.h"

template <rayfuzz::Flag Enum>
struct magic_enum::customize::enum_range<Enum> {
    static constexpr bool is_flags = true;
};

namespace rayfuzz::test {
namespace {

/// Expects one row for each enumerator, in order, and that the table starts with `released_names`.
template <class Enum>
void expect_names(std::string_view released_names) {
    constexpr auto declared = magic_enum::enum_values<Enum>();
    // The features of the transformation types have no enumerators.
    const std::vector<Enum> enumerators = [&] {
        if constexpr (std::is_same_v<Enum, Feature>)
            return Features::all().values();
        else
            return std::vector(declared.begin(), declared.end());
    }();
    EXPECT_EQ(get_all_values<Enum>(), enumerators) << released_names;
    for (const Enum value : enumerators) EXPECT_EQ(parse_name<Enum>(to_upper(get_name(value))), value);
    const std::string names = fmt::format("{} ", fmt::join(get_all_names<Enum>(), " "));
    EXPECT_EQ(names.substr(0, released_names.size() + 1), fmt::format("{} ", released_names));
}

TEST(NameTables, CoverEveryEnumeratorAndKeepTheReleasedNames) {
    expect_names<AnyHit>("accept ignore end_search none");
    expect_names<IndexFormat>("none uint16 uint32");
    expect_names<OpacityState>("transparent opaque unknown_transparent unknown_opaque");
    expect_names<MicromapIndexFormat>("none uint8 uint16 uint32");
    expect_names<BuildStep>("update update_copy compact clone serialize");
    expect_names<Read>("ray_flags instance_id record attributes payload t_current report_result t_after_report");
    expect_names<Action>("nested call scribble restart");
    expect_names<Builtin>(
        "none t_min world_ray_origin world_ray_direction object_ray_origin object_ray_direction object_to_world_0 "
        "object_to_world_1 object_to_world_2 object_to_world_3 world_to_object_0 world_to_object_1 world_to_object_2 "
        "world_to_object_3");
    expect_names<RayFlag>(
        "force_opaque force_non_opaque accept_first_hit_and_end_search skip_closest_hit_shader "
        "cull_back_facing_triangles cull_front_facing_triangles cull_opaque cull_non_opaque skip_triangles "
        "skip_procedural_primitives force_omm_2_state coherent_rays_hint");
    expect_names<InstanceFlag>("triangle_cull_disable triangle_front_counterclockwise force_opaque force_non_opaque");
    expect_names<GeometryFlag>("opaque no_duplicate_anyhit_invocation");
    expect_names<PipelineFlag>("skip_triangles skip_procedural_primitives");
    expect_names<BuildFlag>("allow_update allow_compaction prefer_fast_trace prefer_fast_build minimize_memory");
    expect_names<VertexFormat>(
        "r32g32b32_float r32g32_float r16g16b16a16_float r16g16_float r16g16b16a16_snorm r16g16_snorm "
        "r16g16b16a16_unorm r16g16_unorm r10g10b10a2_unorm r8g8b8a8_unorm r8g8_unorm r8g8b8a8_snorm r8g8_snorm");
    expect_names<Feature>(
        "triangles boxes several_primitives several_geometries several_instances several_rays ignore_hit "
        "opaque_geometry oblique_ray reports_along force_opaque force_non_opaque accept_first_hit skip_closest_hit "
        "cull_back cull_front cull_opaque cull_non_opaque skip_triangles skip_procedural coherence_hint "
        "instance_cull_disable instance_counterclockwise instance_force_opaque instance_force_non_opaque no_duplicate "
        "pipeline_skip_triangles pipeline_skip_procedural constant_flags masks end_search several_reports "
        "report_hit_kind no_any_hit partial_any_hit no_closest_hit null_hit_group null_miss null_instance "
        "zero_mask_instance inactive_primitive late_nan degenerate_primitive inverted_box empty_geometry empty_blas "
        "empty_tlas null_tlas dozens_of_primitives thousands_of_primitives dozens_of_instances shared_edges "
        "negative_zero extreme_scale instance_transform mirrored_instance geometry_transform mirrored_geometry tmin "
        "tmax table_offsets zero_multiplier miss_index high_bits record_gap record_padding dispatch_grid "
        "indirect_dispatch deep_program library shared_intersection nested_trace callable scribbled_attributes "
        "restarted_query abandoned_query reads_ray_flags reads_instance_id reads_record reads_attributes reads_payload "
        "reads_t_current reads_report_result reads_t_after_report reads_world_ray reads_object_ray reads_matrices "
        "build_flags update update_copy compact clone serialize dirty_memory vertex_format indices buffer_padding "
        "junk_padding neighbours");
    expect_names<Ambiguity>(
        "missing_any_hit culled_box_shader procedural_tie no_duplicate_unit no_duplicate_rerun no_duplicate_query "
        "nan_position null_group_on_box second_commit shader_after_end winding_hit_kind accepted_repeat "
        "late_distance_test shared_edge silhouette page_enum_values page_winding page_cull_disable page_force_override "
        "page_cull_front page_missing_skips page_hint_readback omm_face_cull omm_opacity_cull omm_query_force "
        "omm_bit_order");
    expect_names<Stage>("intersection any_hit closest_hit miss report done");
    expect_names<Field>("t hit_kind t_current record instance_id ray_flags attributes payload builtin accepted opaque");
    expect_names<Profile>("dxr vulkan");
    expect_names<Api>("pipeline query");
    expect_names<Relation>("repeat inactive_primitive masked_instance compaction coherence_hint winding");
    expect_names<AmbiguityStatus>("open partly_settled settled not_a_spec_question");
    expect_names<Disposition>("culled accepted any_hit");
    expect_names<Rule>(
        "flags_ray_valid flags_instance flags_geometry flags_query ray_valid table_bounds as_build as_update as_copy "
        "format_vertex format_index omm_data omm_linkage input_unspecified flags_ray flags_pipeline mask_and "
        "facing_cull opacity_cull "
        "opacity_geometry opacity_instance opacity_ray_overrides_instance opacity_commit omm_state omm_transparent "
        "omm_two_state omm_disable shader_null extent_triangle "
        "extent_procedural prim_inactive prim_degenerate flags_readback facing_hitkind ray_param tri_barycentrics "
        "table_hit table_miss value_ids value_instance_id value_builtin value_payload value_position value_program "
        "report_attributes report_result "
        "report_t_current query_opacity trace_sound trace_bound trace_silent trace_report trace_closest trace_complete "
        "trace_duplicate trace_tie trace_first trace_stop trace_serial end_shader tri_watertight query_commit "
        "query_control trace_repeat target_crash target_hang");
    expect_names<FailureKind>("wrong_result precision crash hang");
    expect_names<Reproducibility>("always sometimes never");
    expect_names<Source>("generated corpus");
    expect_names<CrossCheckResult::Verdict>("agrees_with_oracle fails_alike fails_otherwise cannot_run");
    expect_names<Symptom>(
        "wrong_instance_index wrong_geometry_index wrong_primitive_index wrong_value lost_hit extra_invocation "
        "wrong_history crash hang");
    expect_names<BuildComparison>("not_compared shared regression");
    expect_names<PrimitiveKind>("triangle aabb");
    expect_names<EntryState>("reproduced gone not_seen");
    expect_names<Activity>("generating compiling building tracing checking replaying triage other");
    expect_names<Mode>("fuzz sweep guided merge");
    expect_names<ObservedInterpretation>("usual other either neither inconsistent cannot_run");
    expect_names<Discovery::Type>("shared_violation divergence silence unused_freedom");
    expect_names<Freedom>(
        "traversal_order rounding enlarged_aabb distant_aabb repeated_intersection repeated_any_hit "
        "unrepeatable_order barycentric_range");
}

}  // namespace
}  // namespace rayfuzz::test
