#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/enum_set.h"
#include "base/name_table.h"

namespace rayfuzz {

enum class Rule : std::uint8_t {
    // Input validity
    flags_ray_valid,
    flags_instance,
    flags_geometry,
    flags_query,
    ray_valid,
    table_bounds,
    as_build,
    as_update,
    as_copy,
    format_vertex,
    format_index,
    omm_data,
    omm_linkage,
    input_unspecified,
    // Hit classification
    flags_ray,
    flags_pipeline,
    mask_and,
    facing_cull,
    opacity_cull,
    opacity_geometry,
    opacity_instance,
    opacity_ray_overrides_instance,
    opacity_commit,
    omm_state,
    omm_transparent,
    omm_two_state,
    omm_disable,
    shader_null,
    extent_triangle,
    extent_procedural,
    prim_inactive,
    prim_degenerate,
    // Values visible to shaders
    flags_readback,
    facing_hitkind,
    ray_param,
    tri_barycentrics,
    table_hit,
    table_miss,
    value_ids,
    value_instance_id,
    value_builtin,
    value_payload,
    value_position,
    value_program,
    report_attributes,
    report_result,
    report_t_current,
    query_opacity,
    // Legal histories
    trace_sound,
    trace_bound,
    trace_silent,
    trace_report,
    trace_closest,
    trace_complete,
    trace_duplicate,
    trace_tie,
    trace_first,
    trace_stop,
    trace_serial,
    end_shader,
    tri_watertight,
    query_commit,
    query_control,
    trace_repeat,
    // Fatal failures
    target_crash,
    target_hang,
};
/// These names appear in finding ids. Files and messages use `RuleDescription::id`.
NameTable<Rule> get_name_table(Rule);

inline constexpr std::size_t rule_count = static_cast<std::size_t>(Rule::target_hang) + 1;
using Rules = EnumSet<Rule, rule_count>;

struct RuleDescription {
    Rule rule;
    std::string_view id;
    std::string_view section;  ///< A heading of the DXR functional spec.
    std::string_view statement;
    std::string_view symptom;  ///< The title of a finding that violates the rule. Empty for input rules.
};

const RuleDescription& get_description(Rule rule);
std::optional<Rule> find_rule_by_id(std::string_view id);
std::string get_spec_link(std::string_view section);

/// Returns the rules for which `check` can report a violation.
Rules get_checked_rules();

/// Returns whether `rule` constrains a single logged value, as opposed to the set or order of hits.
constexpr bool is_value_rule(Rule rule) {
    return rule >= Rule::flags_readback && rule <= Rule::query_opacity;
}

}  // namespace rayfuzz
