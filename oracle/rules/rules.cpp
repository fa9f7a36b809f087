#include "oracle/rules/rules.h"

#include <algorithm>
#include <array>

#include "base/names.h"

namespace rayfuzz {
namespace {

using enum Rule;

constexpr std::array<RuleDescription, rule_count> rule_descriptions = {{
    {flags_ray_valid, "flags.ray-valid", "Ray flags",
     "A ray has at most one opacity flag, at most one of the face culls and SKIP_TRIANGLES, and at most one skip.", ""},
    {flags_instance, "flags.instance", "D3D12_RAYTRACING_INSTANCE_FLAGS",
     "An instance cannot be forced both opaque and non-opaque.", ""},
    {flags_geometry, "flags.geometry", "D3D12_RAYTRACING_GEOMETRY_FLAGS",
     "A geometry may be OPAQUE, NO_DUPLICATE_ANYHIT_INVOCATION or both.", ""},
    {flags_query, "flags.query", "RayQuery TraceRayInline",
     "Template and dynamic flags are ORed, the union must be valid, and a query cannot skip the closest hit shader.",
     ""},
    {ray_valid, "ray.valid", "Ray extents", "0 <= TMin <= TMax, and no part of a ray is NaN.", ""},
    {table_bounds, "table.bounds", "Out of bounds shader table indexing",
     "Indexing past the end of a shader table is undefined.", ""},
    {as_build, "as.build", "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS",
     "A build prefers fast tracing or fast building, not both.", ""},
    {as_update, "as.update", "Acceleration structure update constraints",
     "An update needs ALLOW_UPDATE, and may move primitives but not activate them.", ""},
    {as_copy, "as.copy", "D3D12_RAYTRACING_ACCELERATION_STRUCTURE_COPY_MODE",
     "Cloning, compacting and deserializing preserve function; compacting needs ALLOW_COMPACTION.", ""},
    {format_vertex, "format.vertex", "D3D12_RAYTRACING_GEOMETRY_TRIANGLES_DESC",
     "Vertices use one of thirteen formats; a missing z is 0 and a fourth component is ignored.", ""},
    {format_index, "format.index", "Geometry and acceleration structures",
     "A BLAS holds triangle lists or boxes, not both.", ""},
    {omm_data, "omm.data", "D3D12_RAYTRACING_OPACITY_MICROMAP_DESC",
     "A micromap has a level N from 0 to 12 and 4^N states. Only the 4-state format has the unknown states.", ""},
    {omm_linkage, "omm.linkage", "D3D12_RAYTRACING_GEOMETRY_OMM_LINKAGE_DESC",
     "Only triangles link to micromaps. An index fits its format and names an entry of the array, and a special index "
     "needs an index buffer.",
     ""},
    {input_unspecified, "input.unspecified", "System limits and fixed function behaviors",
     "Input on which the spec is silent may only be run as a probe.", ""},

    {flags_ray, "flags.ray", "Ray flags",
     "SKIP_TRIANGLES and SKIP_PROCEDURAL_PRIMITIVES cull every primitive of that kind, and no instance flag overrules "
     "them.",
     "A skipped primitive is hit"},
    {flags_pipeline, "flags.pipeline", "D3D12_RAYTRACING_PIPELINE_FLAGS",
     "A pipeline's skip flags are added to each of its TraceRay calls, and the union must be valid.",
     "A primitive that the pipeline skips is hit"},
    {mask_and, "mask.and", "Instance masking",
     "An instance is visible only if its mask and the low 8 bits of the ray's have a bit in common.",
     "A masked-out instance is hit"},
    {facing_cull, "facing.cull", "D3D12_RAYTRACING_INSTANCE_FLAGS",
     "The face culls drop triangles by their object-space winding, which FRONT_COUNTERCLOCKWISE reverses, unless the "
     "instance disables culling.",
     "A culled face is hit"},
    {opacity_cull, "opacity.cull", "Ray flags",
     "CULL_OPAQUE and CULL_NON_OPAQUE drop triangles and boxes by the opacity that their geometry and instance flags "
     "give them.",
     "A primitive culled by its opacity is hit"},
    {opacity_geometry, "opacity.geometry", "D3D12_RAYTRACING_GEOMETRY_FLAGS",
     "Unless a force flag applies, the geometry's OPAQUE flag decides whether any-hit runs.",
     "Opacity does not follow the geometry"},
    {opacity_instance, "opacity.instance", "D3D12_RAYTRACING_INSTANCE_FLAGS",
     "An instance's force flag overrides the geometry's opacity.", "Opacity does not follow the instance"},
    {opacity_ray_overrides_instance, "opacity.ray-overrides-instance", "Ray flags",
     "A ray's force flag overrides the opacity of both instance and geometry.", "Opacity does not follow the ray"},
    {opacity_commit, "opacity.commit", "TraceRay control flow",
     "A hit whose hit group has no any-hit shader commits directly.", "Any-hit runs for a group that has none"},
    {omm_state, "omm.state", "Opacity micromaps and TraceRay",
     "The state of the micro-triangle replaces the geometry's OPAQUE flag, and both unknown states are non-opaque. "
     "The force flags apply afterwards.",
     "Opacity does not follow the micromap"},
    {omm_transparent, "omm.transparent", "Opacity micromaps and TraceRay",
     "A hit on a transparent micro-triangle is dropped, and no force flag restores it.",
     "A transparent micro-triangle is hit"},
    {omm_two_state, "omm.2-state", "Opacity micromap encoding",
     "With FORCE_OMM_2_STATE on the ray or the instance, unknown transparent is transparent and unknown opaque is "
     "opaque.",
     "A micro-triangle that 2-state mode makes transparent is hit"},
    {omm_disable, "omm.disable", "D3D12_RAYTRACING_INSTANCE_FLAGS",
     "Under DISABLE_OMMS, micromaps and special indices have no effect, and the geometry's OPAQUE flag applies.",
     "A disabled micromap has an effect"},
    {shader_null, "shader.null", "Shader identifier",
     "A null shader identifier runs nothing; a triangle with one still commits.", "A shader runs for a null record"},
    {extent_triangle, "extent.triangle", "Ray extents",
     "A triangle is hit only if TMin < t < TMax. A logged t obeys this exactly.",
     "A triangle is hit outside the open ray interval"},
    {extent_procedural, "extent.procedural", "Ray extents", "A reported hit counts only if TMin <= t <= TMax.",
     "A report outside the ray interval is taken"},
    {prim_inactive, "prim.inactive", "Inactive primitives and instances",
     "A primitive with a NaN x, or an instance with no BLAS, is never hit but keeps its index.",
     "An inactive primitive is hit"},
    {prim_degenerate, "prim.degenerate", "Degenerate primitives and instances",
     "A triangle that forms a point or a line is never hit.", "A degenerate triangle is hit"},

    {flags_readback, "flags.readback", "RayFlags",
     "RayFlags() returns the flags that the ray was traced with, and not those of the pipeline.",
     "RayFlags() is wrong"},
    {facing_hitkind, "facing.hitkind", "HitKind",
     "HitKind() is 254 for a front face, 255 for a back face, and for a procedural hit the reported value from 0 to "
     "127.",
     "HitKind() is wrong"},
    {ray_param, "ray.param", "RayTCurrent",
     "A hit's t is its position along the unnormalized direction, the same in world and object space and in every "
     "shader that sees the hit; in a miss shader RayTCurrent() is TMax.",
     "A hit's t is wrong"},
    {tri_barycentrics, "tri.barycentrics", "Intersection attributes structure",
     "The barycentrics are the weights of the second and third vertex, in input order.", "Barycentrics are wrong"},
    {table_hit, "table.hit", "Hit group table indexing",
     "The hit record is the instance's contribution, plus 4 bits of the ray's, plus 4 bits of the multiplier times the "
     "geometry index.",
     "The wrong hit record is used"},
    {table_miss, "table.miss", "Miss shader table indexing", "The miss record is the low 16 bits of the miss index.",
     "The wrong miss record is used"},
    {value_ids, "value.ids", "Primitive/object space system values",
     "The instance, geometry and primitive indices name a primitive of the scene.",
     "An index names nothing in the scene"},
    {value_instance_id, "value.instance-id", "InstanceID",
     "InstanceID() is the 24-bit value of the instance that was hit.", "InstanceID() is wrong"},
    {value_builtin, "value.builtin", "System value intrinsics",
     "The ray and matrix built-ins describe the ray as traced and the instance that was hit.",
     "A ray or matrix built-in is wrong"},
    {value_payload, "value.payload", "Any hit shader",
     "Every write to the payload persists, also before IgnoreHit() or AcceptHitAndEndSearch().",
     "A payload write is lost"},
    {value_position, "value.position", "TriangleObjectPositions",
     "Position fetch returns the vertices of the hit triangle in input order, after the geometry transform and the "
     "last "
     "update, and without the instance transform.",
     "A fetched vertex position is wrong"},
    {value_program, "value.program", "Shaders",
     "A shader computes what its source specifies, and its values survive every call, so no self-check of a generated "
     "program fails.",
     "A shader computes a wrong value"},
    {report_attributes, "report.attributes", "ReportHit",
     "Any-hit and closest hit receive the attributes that were reported with their hit.",
     "Procedural hit attributes are wrong"},
    {report_result, "report.result", "ReportHit",
     "ReportHit() returns true if the hit was accepted, and false if it was out of range or ignored.",
     "ReportHit() returns the wrong answer"},
    {report_t_current, "report.t-current", "RayTCurrent",
     "After ReportHit(), RayTCurrent() is the reported t if the hit was accepted, and otherwise unchanged.",
     "RayTCurrent() is wrong after a report"},
    {query_opacity, "query.opacity", "RayQuery CandidateProceduralPrimitiveNonOpaque",
     "A candidate box's opacity follows the geometry, instance and ray flags.", "A candidate's opacity is wrong"},

    {trace_sound, "trace.sound", "TraceRay control flow",
     "Shaders run only for primitives that the ray meets, and any-hit only for non-opaque ones.",
     "A hit appears that should not"},
    {trace_bound, "trace.bound", "TraceRay control flow",
     "A hit goes to any-hit, or commits, only if it is the closest so far.", "A hit beyond the committed one is taken"},
    {trace_silent, "trace.silent", "RayTCurrent",
     "The ray's upper bound is TMax or the t of the committed hit, and never rises.", "The ray's upper bound is wrong"},
    {trace_report, "trace.report", "ReportHit",
     "A report within the ray interval goes to any-hit if it is non-opaque, and otherwise commits.",
     "A report is mishandled"},
    {trace_closest, "trace.closest", "Closest hit shaders",
     "Unless the search ends early, the nearest acceptable hit wins, and the ray misses only if there is none.",
     "The nearest hit does not win"},
    {trace_complete, "trace.complete", "TraceRay control flow",
     "Every triangle before the final hit is enumerated, and every box that the ray enters at or before it.",
     "A primitive is never enumerated"},
    {trace_duplicate, "trace.duplicate", "D3D12_RAYTRACING_GEOMETRY_FLAGS",
     "Under NO_DUPLICATE_ANYHIT_INVOCATION, any-hit runs at most once for an intersection.", "Any-hit runs twice"},
    {trace_tie, "trace.tie", "Ray extents",
     "At the same t as the committed hit, a triangle is not a hit and a report is.", "A tie is broken the wrong way"},
    {trace_first, "trace.first", "Ray flags",
     "ACCEPT_FIRST_HIT_AND_END_SEARCH ends the search at the first hit that commits.",
     "The search goes on after the first hit"},
    {trace_stop, "trace.stop", "AcceptHitAndEndSearch",
     "AcceptHitAndEndSearch() commits the hit and stops the search, a running intersection shader included.",
     "The search goes on after it was ended"},
    {trace_serial, "trace.serial", "Closest hit shaders",
     "At most one closest hit or miss shader runs, after all others.", "A shader runs after the final one"},
    {end_shader, "end.shader", "TraceRay control flow",
     "A ray that committed a hit runs closest hit unless told to skip it; any other ray runs miss.",
     "The wrong final shader runs"},
    {tri_watertight, "tri.watertight", "Fixed function ray-triangle intersection specification",
     "A ray through a shared edge or vertex hits exactly one of the triangles there.",
     "A shared edge is hit twice or not at all"},
    {query_commit, "query.commit", "RayQuery CommitProceduralPrimitiveHit",
     "A procedural hit that the shader commits within the ray interval becomes the committed hit.",
     "A procedural commit is mishandled"},
    {query_control, "query.control", "RayQuery Abort",
     "An aborted query yields no more candidates, commits nothing more, and keeps its committed hit.",
     "A query goes on after Abort()"},
    {trace_repeat, "trace.repeat", "Determinism based on fixed acceleration structure build input",
     "The same input gives the same events in the same order, also for identical rays in one dispatch.",
     "Equivalent inputs give different results"},

    {target_crash, "target.crash", "System limits and fixed function behaviors",
     "Valid input does not crash the implementation, lose the device or exhaust memory.", "Crash"},
    {target_hang, "target.hang", "System limits and fixed function behaviors", "Work on valid input finishes.", "Hang"},
}};

static_assert(std::ranges::is_sorted(rule_descriptions, {}, &RuleDescription::rule));
static_assert(rule_descriptions.back().rule == target_hang, "one row for each rule, in order");

}  // namespace

const RuleDescription& get_description(Rule rule) {
    return rule_descriptions[static_cast<std::size_t>(rule)];
}

std::optional<Rule> find_rule_by_id(std::string_view id) {
    const auto* row = std::ranges::find(rule_descriptions, to_lower(id), &RuleDescription::id);
    return row == rule_descriptions.end() ? std::nullopt : std::optional(row->rule);
}

std::string get_spec_link(std::string_view section) {
    std::string anchor = to_lower(section);
    std::erase(anchor, '/');
    std::ranges::replace(anchor, ' ', '-');
    return "https://microsoft.github.io/DirectX-Specs/d3d/Raytracing.html#" + anchor;
}

Rules get_checked_rules() {
    Rules rules;
    for (const RuleDescription& row : rule_descriptions) {
        if (row.rule >= flags_ray && row.rule <= trace_repeat) rules.add(row.rule);
    }
    return rules;
}

}  // namespace rayfuzz
