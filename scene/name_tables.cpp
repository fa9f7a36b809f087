// These names are stored in users' files, so a released name never changes.
#include <array>

#include "scene/ambiguity.h"
#include "scene/case.h"
#include "scene/features.h"
#include "scene/flags.h"
#include "scene/trace.h"
#include "scene/vertex_format.h"

namespace rayfuzz {

NameTable<AnyHit> get_name_table(AnyHit /*tag*/) {
    using enum AnyHit;
    static constexpr auto table = std::to_array<NamedValue<AnyHit>>({
        {accept, "accept"},
        {ignore, "ignore"},
        {end_search, "end_search"},
        {none, "none"},
    });
    return table;
}

NameTable<IndexFormat> get_name_table(IndexFormat /*tag*/) {
    using enum IndexFormat;
    static constexpr auto table = std::to_array<NamedValue<IndexFormat>>({
        {none, "none"},
        {uint16, "uint16"},
        {uint32, "uint32"},
    });
    return table;
}

NameTable<OpacityState> get_name_table(OpacityState /*tag*/) {
    using enum OpacityState;
    static constexpr auto table = std::to_array<NamedValue<OpacityState>>({
        {transparent, "transparent"},
        {opaque, "opaque"},
        {unknown_transparent, "unknown_transparent"},
        {unknown_opaque, "unknown_opaque"},
    });
    return table;
}

NameTable<MicromapIndexFormat> get_name_table(MicromapIndexFormat /*tag*/) {
    using enum MicromapIndexFormat;
    static constexpr auto table = std::to_array<NamedValue<MicromapIndexFormat>>({
        {none, "none"},
        {uint8, "uint8"},
        {uint16, "uint16"},
        {uint32, "uint32"},
    });
    return table;
}

NameTable<BuildStep> get_name_table(BuildStep /*tag*/) {
    using enum BuildStep;
    static constexpr auto table = std::to_array<NamedValue<BuildStep>>({
        {update, "update"},
        {update_copy, "update_copy"},
        {compact, "compact"},
        {clone, "clone"},
        {serialize, "serialize"},
    });
    return table;
}

NameTable<Read> get_name_table(Read /*tag*/) {
    using enum Read;
    static constexpr auto table = std::to_array<NamedValue<Read>>({
        {ray_flags, "ray_flags"},
        {instance_id, "instance_id"},
        {record, "record"},
        {attributes, "attributes"},
        {payload, "payload"},
        {t_current, "t_current"},
        {report_result, "report_result"},
        {t_after_report, "t_after_report"},
    });
    return table;
}

NameTable<Action> get_name_table(Action /*tag*/) {
    using enum Action;
    static constexpr auto table = std::to_array<NamedValue<Action>>({
        {nested, "nested"},
        {call, "call"},
        {scribble, "scribble"},
        {restart, "restart"},
    });
    return table;
}

NameTable<Builtin> get_name_table(Builtin /*tag*/) {
    using enum Builtin;
    static constexpr auto table = std::to_array<NamedValue<Builtin>>({
        {none, "none"},
        {t_min, "t_min"},
        {world_ray_origin, "world_ray_origin"},
        {world_ray_direction, "world_ray_direction"},
        {object_ray_origin, "object_ray_origin"},
        {object_ray_direction, "object_ray_direction"},
        {object_to_world_0, "object_to_world_0"},
        {object_to_world_1, "object_to_world_1"},
        {object_to_world_2, "object_to_world_2"},
        {object_to_world_3, "object_to_world_3"},
        {world_to_object_0, "world_to_object_0"},
        {world_to_object_1, "world_to_object_1"},
        {world_to_object_2, "world_to_object_2"},
        {world_to_object_3, "world_to_object_3"},
        {triangle_vertex_0, "triangle_vertex_0"},
        {triangle_vertex_1, "triangle_vertex_1"},
        {triangle_vertex_2, "triangle_vertex_2"},
    });
    return table;
}

NameTable<RayFlag> get_name_table(RayFlag /*tag*/) {
    using enum RayFlag;
    static constexpr auto table = std::to_array<NamedValue<RayFlag>>({
        {force_opaque, "force_opaque"},
        {force_non_opaque, "force_non_opaque"},
        {accept_first_hit_and_end_search, "accept_first_hit_and_end_search"},
        {skip_closest_hit_shader, "skip_closest_hit_shader"},
        {cull_back_facing_triangles, "cull_back_facing_triangles"},
        {cull_front_facing_triangles, "cull_front_facing_triangles"},
        {cull_opaque, "cull_opaque"},
        {cull_non_opaque, "cull_non_opaque"},
        {skip_triangles, "skip_triangles"},
        {skip_procedural_primitives, "skip_procedural_primitives"},
        {force_omm_2_state, "force_omm_2_state"},
        {coherent_rays_hint, "coherent_rays_hint"},
    });
    return table;
}

NameTable<InstanceFlag> get_name_table(InstanceFlag /*tag*/) {
    using enum InstanceFlag;
    static constexpr auto table = std::to_array<NamedValue<InstanceFlag>>({
        {triangle_cull_disable, "triangle_cull_disable"},
        {triangle_front_counterclockwise, "triangle_front_counterclockwise"},
        {force_opaque, "force_opaque"},
        {force_non_opaque, "force_non_opaque"},
        {force_omm_2_state, "force_omm_2_state"},
        {disable_omms, "disable_omms"},
    });
    return table;
}

NameTable<GeometryFlag> get_name_table(GeometryFlag /*tag*/) {
    using enum GeometryFlag;
    static constexpr auto table = std::to_array<NamedValue<GeometryFlag>>({
        {opaque, "opaque"},
        {no_duplicate_anyhit_invocation, "no_duplicate_anyhit_invocation"},
    });
    return table;
}

NameTable<PipelineFlag> get_name_table(PipelineFlag /*tag*/) {
    using enum PipelineFlag;
    static constexpr auto table = std::to_array<NamedValue<PipelineFlag>>({
        {skip_triangles, "skip_triangles"},
        {skip_procedural_primitives, "skip_procedural_primitives"},
    });
    return table;
}

NameTable<BuildFlag> get_name_table(BuildFlag /*tag*/) {
    using enum BuildFlag;
    static constexpr auto table = std::to_array<NamedValue<BuildFlag>>({
        {allow_update, "allow_update"},
        {allow_compaction, "allow_compaction"},
        {prefer_fast_trace, "prefer_fast_trace"},
        {prefer_fast_build, "prefer_fast_build"},
        {minimize_memory, "minimize_memory"},
    });
    return table;
}

NameTable<VertexFormat> get_name_table(VertexFormat /*tag*/) {
    using enum VertexFormat;
    static constexpr auto table = std::to_array<NamedValue<VertexFormat>>({
        {r32g32b32_float, "r32g32b32_float"},
        {r32g32_float, "r32g32_float"},
        {r16g16b16a16_float, "r16g16b16a16_float"},
        {r16g16_float, "r16g16_float"},
        {r16g16b16a16_snorm, "r16g16b16a16_snorm"},
        {r16g16_snorm, "r16g16_snorm"},
        {r16g16b16a16_unorm, "r16g16b16a16_unorm"},
        {r16g16_unorm, "r16g16_unorm"},
        {r10g10b10a2_unorm, "r10g10b10a2_unorm"},
        {r8g8b8a8_unorm, "r8g8b8a8_unorm"},
        {r8g8_unorm, "r8g8_unorm"},
        {r8g8b8a8_snorm, "r8g8b8a8_snorm"},
        {r8g8_snorm, "r8g8_snorm"},
    });
    return table;
}

NameTable<Feature> get_name_table(Feature /*tag*/) {
    using enum Feature;
    static constexpr auto scene_features = std::to_array<NamedValue<Feature>>({
        {triangles, "triangles"},
        {boxes, "boxes"},
        {several_primitives, "several_primitives"},
        {several_geometries, "several_geometries"},
        {several_instances, "several_instances"},
        {several_rays, "several_rays"},
        {ignore_hit, "ignore_hit"},
        {opaque_geometry, "opaque_geometry"},
        {oblique_ray, "oblique_ray"},
        {reports_along, "reports_along"},
        {force_opaque, "force_opaque"},
        {force_non_opaque, "force_non_opaque"},
        {accept_first_hit, "accept_first_hit"},
        {skip_closest_hit, "skip_closest_hit"},
        {cull_back, "cull_back"},
        {cull_front, "cull_front"},
        {cull_opaque, "cull_opaque"},
        {cull_non_opaque, "cull_non_opaque"},
        {skip_triangles, "skip_triangles"},
        {skip_procedural, "skip_procedural"},
        {coherence_hint, "coherence_hint"},
        {instance_cull_disable, "instance_cull_disable"},
        {instance_counterclockwise, "instance_counterclockwise"},
        {instance_force_opaque, "instance_force_opaque"},
        {instance_force_non_opaque, "instance_force_non_opaque"},
        {no_duplicate, "no_duplicate"},
        {pipeline_skip_triangles, "pipeline_skip_triangles"},
        {pipeline_skip_procedural, "pipeline_skip_procedural"},
        {constant_flags, "constant_flags"},
        {masks, "masks"},
        {end_search, "end_search"},
        {several_reports, "several_reports"},
        {report_hit_kind, "report_hit_kind"},
        {no_any_hit, "no_any_hit"},
        {partial_any_hit, "partial_any_hit"},
        {no_closest_hit, "no_closest_hit"},
        {null_hit_group, "null_hit_group"},
        {null_miss, "null_miss"},
        {null_instance, "null_instance"},
        {zero_mask_instance, "zero_mask_instance"},
        {inactive_primitive, "inactive_primitive"},
        {late_nan, "late_nan"},
        {degenerate_primitive, "degenerate_primitive"},
        {inverted_box, "inverted_box"},
        {empty_geometry, "empty_geometry"},
        {empty_blas, "empty_blas"},
        {empty_tlas, "empty_tlas"},
        {null_tlas, "null_tlas"},
        {dozens_of_primitives, "dozens_of_primitives"},
        {thousands_of_primitives, "thousands_of_primitives"},
        {dozens_of_instances, "dozens_of_instances"},
        {shared_edges, "shared_edges"},
        {negative_zero, "negative_zero"},
        {extreme_scale, "extreme_scale"},
        {instance_transform, "instance_transform"},
        {mirrored_instance, "mirrored_instance"},
        {geometry_transform, "geometry_transform"},
        {mirrored_geometry, "mirrored_geometry"},
        {tmin, "tmin"},
        {tmax, "tmax"},
        {table_offsets, "table_offsets"},
        {zero_multiplier, "zero_multiplier"},
        {miss_index, "miss_index"},
        {high_bits, "high_bits"},
        {record_gap, "record_gap"},
        {record_padding, "record_padding"},
        {dispatch_grid, "dispatch_grid"},
        {indirect_dispatch, "indirect_dispatch"},
        {deep_program, "deep_program"},
        {library, "library"},
        {shared_intersection, "shared_intersection"},
        {nested_trace, "nested_trace"},
        {callable, "callable"},
        {scribbled_attributes, "scribbled_attributes"},
        {restarted_query, "restarted_query"},
        {abandoned_query, "abandoned_query"},
        {reads_ray_flags, "reads_ray_flags"},
        {reads_instance_id, "reads_instance_id"},
        {reads_record, "reads_record"},
        {reads_attributes, "reads_attributes"},
        {reads_payload, "reads_payload"},
        {reads_t_current, "reads_t_current"},
        {reads_report_result, "reads_report_result"},
        {reads_t_after_report, "reads_t_after_report"},
        {reads_world_ray, "reads_world_ray"},
        {reads_object_ray, "reads_object_ray"},
        {reads_matrices, "reads_matrices"},
        {build_flags, "build_flags"},
        {update, "update"},
        {update_copy, "update_copy"},
        {compact, "compact"},
        {clone, "clone"},
        {serialize, "serialize"},
        {dirty_memory, "dirty_memory"},
        {vertex_format, "vertex_format"},
        {indices, "indices"},
        {buffer_padding, "buffer_padding"},
        {junk_padding, "junk_padding"},
        {neighbours, "neighbours"},
        {nan_geometry_transform, "nan_geometry_transform"},
        {singular_geometry_transform, "singular_geometry_transform"},
        {large_contribution, "large_contribution"},
        {non_manifold_edges, "non_manifold_edges"},
        {cross_geometry_edges, "cross_geometry_edges"},
        {mixed_format_edges, "mixed_format_edges"},
        {identical_rays, "identical_rays"},
        {mixed_scales, "mixed_scales"},
        {position_fetch, "position_fetch"},
        {force_omm_2_state, "force_omm_2_state"},
        {instance_force_omm_2_state, "instance_force_omm_2_state"},
        {instance_disable_omms, "instance_disable_omms"},
        {micromaps, "micromaps"},
        {micromap_special_index, "micromap_special_index"},
        {micromap_unknown_state, "micromap_unknown_state"},
        {micromap_2_state_format, "micromap_2_state_format"},
        {micromap_subdivision, "micromap_subdivision"},
        {micromap_high_level, "micromap_high_level"},
        {micromap_no_indices, "micromap_no_indices"},
        {micromap_8_bit_indices, "micromap_8_bit_indices"},
        {micromap_16_bit_indices, "micromap_16_bit_indices"},
        {micromap_base, "micromap_base"},
        {micromap_shared_array, "micromap_shared_array"},
        {micromap_linkage_update, "micromap_linkage_update"},
        {micromap_build_flags, "micromap_build_flags"},
        {micromap_compact, "micromap_compact"},
        {micromap_clone, "micromap_clone"},
        {micromap_serialize, "micromap_serialize"},
    });
    static const auto table = [] {
        std::vector rows(scene_features.begin(), scene_features.end());
        for (const auto& [type, name] : get_name_table(TransformationType{})) rows.push_back({get_feature(type), name});
        return rows;
    }();
    return table;
}

NameTable<Ambiguity> get_name_table(Ambiguity /*tag*/) {
    using enum Ambiguity;
    static constexpr auto table = std::to_array<NamedValue<Ambiguity>>({
        {missing_any_hit, "missing_any_hit"},
        {culled_box_shader, "culled_box_shader"},
        {procedural_tie, "procedural_tie"},
        {no_duplicate_unit, "no_duplicate_unit"},
        {no_duplicate_rerun, "no_duplicate_rerun"},
        {no_duplicate_query, "no_duplicate_query"},
        {nan_position, "nan_position"},
        {null_group_on_box, "null_group_on_box"},
        {second_commit, "second_commit"},
        {shader_after_end, "shader_after_end"},
        {winding_hit_kind, "winding_hit_kind"},
        {accepted_repeat, "accepted_repeat"},
        {late_distance_test, "late_distance_test"},
        {shared_edge, "shared_edge"},
        {silhouette, "silhouette"},
        {page_enum_values, "page_enum_values"},
        {page_winding, "page_winding"},
        {page_cull_disable, "page_cull_disable"},
        {page_force_override, "page_force_override"},
        {page_cull_front, "page_cull_front"},
        {page_missing_skips, "page_missing_skips"},
        {page_hint_readback, "page_hint_readback"},
        {omm_face_cull, "omm_face_cull"},
        {omm_opacity_cull, "omm_opacity_cull"},
        {omm_query_force, "omm_query_force"},
        {omm_bit_order, "omm_bit_order"},
    });
    return table;
}

NameTable<Stage> get_name_table(Stage /*tag*/) {
    using enum Stage;
    static constexpr auto table = std::to_array<NamedValue<Stage>>({
        {intersection, "intersection"},
        {any_hit, "any_hit"},
        {closest_hit, "closest_hit"},
        {miss, "miss"},
        {report, "report"},
        {done, "done"},
        {self_check, "self_check"},
    });
    return table;
}

NameTable<Field> get_name_table(Field /*tag*/) {
    using enum Field;
    static constexpr auto table = std::to_array<NamedValue<Field>>({
        {t, "t"},
        {hit_kind, "hit_kind"},
        {t_current, "t_current"},
        {record, "record"},
        {instance_id, "instance_id"},
        {ray_flags, "ray_flags"},
        {attributes, "attributes"},
        {payload, "payload"},
        {builtin, "builtin"},
        {accepted, "accepted"},
        {opaque, "opaque"},
    });
    return table;
}

NameTable<Profile> get_name_table(Profile /*tag*/) {
    using enum Profile;
    static constexpr auto table = std::to_array<NamedValue<Profile>>({
        {dxr, "dxr"},
        {vulkan, "vulkan"},
    });
    return table;
}

NameTable<Api> get_name_table(Api /*tag*/) {
    using enum Api;
    static constexpr auto table = std::to_array<NamedValue<Api>>({
        {pipeline, "pipeline"},
        {query, "query"},
    });
    return table;
}

NameTable<PrimitiveKind> get_name_table(PrimitiveKind /*tag*/) {
    using enum PrimitiveKind;
    static constexpr auto table = std::to_array<NamedValue<PrimitiveKind>>({
        {triangle, "triangle"},
        {box, "aabb"},
    });
    return table;
}

}  // namespace rayfuzz
