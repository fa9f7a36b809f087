// These names are stored in users' files, so a released name never changes.
#include <array>

#include "oracle/rules/classify.h"

namespace rayfuzz {

NameTable<Disposition> get_name_table(Disposition /*tag*/) {
    using enum Disposition;
    static constexpr auto table = std::to_array<NamedValue<Disposition>>({
        {culled, "culled"},
        {accepted, "accepted"},
        {any_hit, "any_hit"},
    });
    return table;
}

NameTable<AmbiguityStatus> get_name_table(AmbiguityStatus /*tag*/) {
    static constexpr auto table = std::to_array<NamedValue<AmbiguityStatus>>({
        {AmbiguityStatus::open, "open"},
        {AmbiguityStatus::partly_settled, "partly_settled"},
        {AmbiguityStatus::settled, "settled"},
        {AmbiguityStatus::not_a_spec_question, "not_a_spec_question"},
    });
    return table;
}

NameTable<Rule> get_name_table(Rule /*tag*/) {
    using enum Rule;
    static constexpr auto table = std::to_array<NamedValue<Rule>>({
        {flags_ray_valid, "flags_ray_valid"},
        {flags_instance, "flags_instance"},
        {flags_geometry, "flags_geometry"},
        {flags_query, "flags_query"},
        {ray_valid, "ray_valid"},
        {table_bounds, "table_bounds"},
        {as_build, "as_build"},
        {as_update, "as_update"},
        {as_copy, "as_copy"},
        {format_vertex, "format_vertex"},
        {format_index, "format_index"},
        {omm_data, "omm_data"},
        {omm_linkage, "omm_linkage"},
        {input_unspecified, "input_unspecified"},
        {flags_ray, "flags_ray"},
        {flags_pipeline, "flags_pipeline"},
        {mask_and, "mask_and"},
        {facing_cull, "facing_cull"},
        {opacity_cull, "opacity_cull"},
        {opacity_geometry, "opacity_geometry"},
        {opacity_instance, "opacity_instance"},
        {opacity_ray_overrides_instance, "opacity_ray_overrides_instance"},
        {opacity_commit, "opacity_commit"},
        {omm_state, "omm_state"},
        {omm_transparent, "omm_transparent"},
        {omm_two_state, "omm_two_state"},
        {omm_disable, "omm_disable"},
        {shader_null, "shader_null"},
        {extent_triangle, "extent_triangle"},
        {extent_procedural, "extent_procedural"},
        {prim_inactive, "prim_inactive"},
        {prim_degenerate, "prim_degenerate"},
        {flags_readback, "flags_readback"},
        {facing_hitkind, "facing_hitkind"},
        {ray_param, "ray_param"},
        {tri_barycentrics, "tri_barycentrics"},
        {table_hit, "table_hit"},
        {table_miss, "table_miss"},
        {value_ids, "value_ids"},
        {value_instance_id, "value_instance_id"},
        {value_builtin, "value_builtin"},
        {value_payload, "value_payload"},
        {value_position, "value_position"},
        {value_program, "value_program"},
        {report_attributes, "report_attributes"},
        {report_result, "report_result"},
        {report_t_current, "report_t_current"},
        {query_opacity, "query_opacity"},
        {trace_sound, "trace_sound"},
        {trace_bound, "trace_bound"},
        {trace_silent, "trace_silent"},
        {trace_report, "trace_report"},
        {trace_closest, "trace_closest"},
        {trace_complete, "trace_complete"},
        {trace_duplicate, "trace_duplicate"},
        {trace_tie, "trace_tie"},
        {trace_first, "trace_first"},
        {trace_stop, "trace_stop"},
        {trace_serial, "trace_serial"},
        {end_shader, "end_shader"},
        {tri_watertight, "tri_watertight"},
        {query_commit, "query_commit"},
        {query_control, "query_control"},
        {trace_repeat, "trace_repeat"},
        {target_crash, "target_crash"},
        {target_hang, "target_hang"},
    });
    return table;
}

}  // namespace rayfuzz
