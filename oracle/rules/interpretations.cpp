#include "oracle/rules/interpretations.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/names.h"

namespace rayfuzz {
namespace {

using enum Ambiguity;

constexpr std::string_view vulkan_traversal = "Vulkan specification, Ray Traversal";
constexpr std::string_view instance_page =
    "D3D12DDI_RAYTRACING_INSTANCE_FLAGS 열거형(d3d12umddi.h), the Korean driver reference";
constexpr std::string_view ray_page = "D3D12_RAY_FLAGS, the Traditional Chinese Xbox Series X|S reference";
constexpr std::string_view instance_flags = "D3D12_RAYTRACING_INSTANCE_FLAGS";

constexpr std::string_view micromap_trace = "Opacity micromaps and TraceRay";
constexpr std::string_view triangle_intersection = "Fixed function ray-triangle intersection specification";

constexpr std::array<AmbiguityDescription, ambiguity_count> ambiguity_descriptions = {{
    {.ambiguity = missing_any_hit,
     .title = "Is geometry without an any-hit shader opaque for the opacity culls?",
     .interpretations = {{{"flags_only", "The culls use the geometry and instance flags only.", "Ray flags"},
                          {"counts_as_opaque", "Geometry with no any-hit shader is opaque, for the culls too.",
                           "TraceRay control flow"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "flags_only. Ray flags defines both culls by the geometry and instance flags. Note 3 of TraceRay "
               "control flow decides only whether any-hit runs."},
    {.ambiguity = culled_box_shader,
     .title = "Does a masked or culled box run its intersection shader?",
     .interpretations = {{{"never_runs", "Culling drops the primitive before any shader.", "Ray flags"},
                          {"runs", "The shader may run; the intersections that it reports are ignored.",
                           "Instance masking"}}},
     .status = AmbiguityStatus::partly_settled,
     .ruling = "never_runs for masks (D3D12_RAYTRACING_INSTANCE_DESC), for skip flags (Ray flags), in queries and in "
               "Vulkan. DXR leaves it open for the opacity culls of a pipeline.",
     .open_in_dxr = true},
    {.ambiguity = procedural_tie,
     .title = "Is a report at exactly the committed t accepted?",
     .interpretations = {{{"accepted", "The interval is closed, so it replaces the committed hit.", "Ray extents"},
                          {"rejected", "It is not the closest so far, so it is dropped.", "TraceRay control flow"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "accepted, by Ray extents and ReportHit. Vulkan explicitly lets an implementation drop the hit, but "
               "only after any-hit has run.",
     .open_in_vulkan = true},
    {.ambiguity = no_duplicate_unit,
     .title = "What does NO_DUPLICATE_ANYHIT_INVOCATION count for a box with several reports?",
     .interpretations = {{{"intersections", "Any-hit runs once for each report.", "Minor intersection shader details"},
                          {"primitives", "Any-hit runs once for the primitive.", "Preservation of triangle set"}}},
     .status = AmbiguityStatus::settled,
     .ruling =
         "intersections, by Minor intersection shader details. Vulkan contradicts itself, so both are accepted there.",
     .open_in_vulkan = true},
    {.ambiguity = no_duplicate_rerun,
     .title = "May an intersection shader run again under NO_DUPLICATE_ANYHIT_INVOCATION?",
     .interpretations = {{{"reruns", "It may, and its repeated reports reach no any-hit.",
                           "Minor intersection shader details"},
                          {"never", "It may not: each report of a non-opaque box must reach any-hit, yet only once.",
                           "TraceRay control flow"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "reruns, by Minor intersection shader details. The result of a repeated ReportHit() is unspecified."},
    {.ambiguity = no_duplicate_query,
     .title = "Does NO_DUPLICATE_ANYHIT_INVOCATION cover the triangle candidates of a ray query?",
     .interpretations = {{{"covers", "Observable duplication is invalid once the flag is set.",
                           "Preservation of triangle set"},
                          {"any_hit_only", "The flag is about any-hit shaders, which a query lacks.",
                           "D3D12_RAYTRACING_GEOMETRY_FLAGS"}}},
     .status = AmbiguityStatus::settled,
     .ruling =
         "covers. Preservation of triangle set forbids observable duplicates, and neither of its exceptions applies."},
    {.ambiguity = nan_position,
     .title = "Is a triangle inactive if only its second or third vertex has a NaN x?",
     .interpretations = {{{"inactive", "A NaN x in any vertex deactivates it.", "Inactive primitives and instances"},
                          {"undefined", "A NaN is undefined unless the very first coordinate is one, so it may be hit.",
                           "Inactive primitives and instances"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "inactive. Inactive primitives and instances names the x component of any vertex, and its first "
               "coordinate is that x."},
    {.ambiguity = null_group_on_box,
     .title = "What does a box with a null hit group do?",
     .interpretations = {{{"nothing", "No shader runs, so nothing is hit.", "Shader identifier"},
                          {"opaque_hit", "A null hit group counts as opaque geometry, so the box is hit.",
                           "Hit groups"}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR. In Vulkan no shader runs and the box is not hit.",
     .open_in_dxr = true},
    {.ambiguity = second_commit,
     .title = "Under ACCEPT_FIRST_HIT_AND_END_SEARCH, does a query's second commit for one box count?",
     .interpretations = {{{"counts", "A candidate may be committed several times.",
                           "RayQuery CommitProceduralPrimitiveHit"},
                          {"ignored", "Traversal completes at the first committed hit.", "Ray flags"}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR and in Vulkan.",
     .open_in_dxr = true,
     .open_in_vulkan = true},
    {.ambiguity = shader_after_end,
     .title = "Does an intersection shader continue after one of its reports ended the search?",
     .interpretations = {{{"stops", "It stops inside ReportHit().", "AcceptHitAndEndSearch"},
                          {"resumes", "Traversal ends, but nothing says that the shader does.", vulkan_traversal,
                           false}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in Vulkan. DXR requires stops (Intersection shader). Neither lets a later report be accepted.",
     .open_in_vulkan = true},
    {.ambiguity = winding_hit_kind,
     .title = "Does FRONT_COUNTERCLOCKWISE change HitKind(), or only culling?",
     .interpretations = {{{"flips", "The flag reverses front and back, wherever they are used.", instance_flags},
                          {"culling_only", "HitKind() does not mention the flag, so it keeps the default winding.",
                           "HitKind"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "flips. D3D12_RAYTRACING_INSTANCE_FLAGS reverses the facing itself, which HitKind() reports."},
    {.ambiguity = accepted_repeat,
     .title = "May any-hit run again for the triangle that it has just accepted?",
     .interpretations = {{{"excluded", "Its t is now TMax, and the interval is open.", "Ray extents"},
                          {"repeats", "Any-hit may repeat for any intersection unless the geometry forbids it.",
                           "D3D12_RAYTRACING_GEOMETRY_FLAGS"}}},
     .status = AmbiguityStatus::partly_settled,
     .ruling =
         "excluded in DXR queries (RayQuery CommitNonOpaqueTriangleHit). It is open in DXR pipelines and in Vulkan.",
     .open_in_dxr = true,
     .open_in_vulkan = true},
    {.ambiguity = late_distance_test,
     .title = "May any-hit run for a triangle at or beyond the committed hit?",
     .interpretations = {{{"never", "The distance test comes before any-hit.", "TraceRay control flow"},
                          {"may", "Candidates are unordered, and distance is tested again after confirmation.",
                           vulkan_traversal, false}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in Vulkan. DXR requires never (TraceRay control flow). Termination stops the traversal in both.",
     .open_in_vulkan = true},
    {.ambiguity = shared_edge,
     .title = "Is a shared edge or vertex hit exactly once?",
     .interpretations = {{{"exactly_once", "It must be.", triangle_intersection},
                          {"best_effort", "It should be, but need not.", vulkan_traversal, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling =
         "exactly_once. DXR requires it. Vulkan says should, and notes that watertightness is expected and tested."},
    {.ambiguity = silhouette,
     .title = "How often is a shared edge hit where the surface folds back?",
     .interpretations = {{{"zero_or_two", "Both triangles lie on one side, so the edge rule takes both or neither.",
                           "Top-left rule"},
                          {"exactly_once", "An edge of a manifold is hit exactly once.", triangle_intersection}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR and in Vulkan.",
     .open_in_dxr = true,
     .open_in_vulkan = true},

    {.ambiguity = page_enum_values,
     .title = "Which instance flag has the value 4?",
     .interpretations = {{{"force_opaque", "FORCE_OPAQUE is 0x4.", instance_flags},
                          {"force_non_opaque", "The enum lists no values, so C numbers FORCE_NON_OPAQUE as 4.",
                           instance_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "force_opaque. The reference page is wrong."},
    {.ambiguity = page_winding,
     .title = "Is a triangle that appears counterclockwise a front face by default?",
     .interpretations = {{{"back", "Clockwise is front, and counterclockwise is back.", instance_flags},
                          {"front", "The sentence has lost its \"back facing\", so counterclockwise is front too.",
                           instance_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "back. The reference page is wrong."},
    {.ambiguity = page_cull_disable,
     .title = "What does TRIANGLE_CULL_DISABLE disable?",
     .interpretations = {{{"face_culls", "The two face culls only.", instance_flags},
                          {"all_culls", "Culling for the instance, without qualification.", instance_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "face_culls. The reference page is wrong."},
    {.ambiguity = page_force_override,
     .title = "Does a ray's force flag override the opposite force flag of an instance?",
     .interpretations = {{{"ray_wins", "The ray's flag wins.", instance_flags},
                          {"instance_wins",
                           "The overriding flag is named as an instance flag, so no ray flag overrides it.",
                           instance_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "ray_wins. The reference page is wrong."},
    {.ambiguity = page_cull_front,
     .title = "Can CULL_FRONT_FACING_TRIANGLES be used?",
     .interpretations = {{{"culls", "It culls front faces, and excludes CULL_BACK_FACING_TRIANGLES.", "Ray flags"},
                          {"unusable", "It excludes itself, so it can never take effect.", ray_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "culls. The reference page is wrong."},
    {.ambiguity = page_missing_skips,
     .title = "Do the ray flags 0x100 and 0x200 exist?",
     .interpretations = {{{"skip", "They skip triangles and procedural primitives.", "Ray flags"},
                          {"dropped", "They are not listed, so they are dropped like any unknown bit.", ray_page,
                           false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "skip. The reference page is incomplete."},
    {.ambiguity = page_hint_readback,
     .title = "Does RayFlags() show the coherence hint 0x1000?",
     .interpretations = {{{"hidden", "Only defined flags are propagated, and this is none.", "TraceRay"},
                          {"visible", "It is a defined ray flag, as it is on an Xbox.", ray_page, false}}},
     .status = AmbiguityStatus::not_a_spec_question,
     .ruling = "0x1000 is an unknown flag, so the behaviour is undefined (TraceRay). Both are accepted under DXR.",
     .open_in_dxr = true},

    {.ambiguity = omm_face_cull,
     .title = "Do the face culls apply to triangles with a micromap?",
     .interpretations = {{{"culls", "They apply to every triangle.", vulkan_traversal, false},
                          {"exempt",
                           "They have no effect on a geometry type other than TRIANGLES, such as OMM_TRIANGLES.",
                           "Ray flags"}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR. Vulkan has one triangle type, so it requires culls.",
     .open_in_dxr = true},
    {.ambiguity = omm_opacity_cull,
     .title = "Which opacity do CULL_OPAQUE and CULL_NON_OPAQUE test for a triangle with a micromap?",
     .interpretations =
         {{{"state", "That of the micro-triangle, because the geometry's flag is ignored.", micromap_trace},
           {"geometry_flag", "That of the geometry and instance flags, which define both culls.", "Ray flags"}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR. Vulkan requires state (Ray Opacity Culling).",
     .open_in_dxr = true},
    {.ambiguity = omm_query_force,
     .title = "Do the force flags change a query's hit on an unknown micro-triangle?",
     .interpretations = {{{"forced", "They change opaque and unknown hits.", micromap_trace},
                          {"candidate", "They change only opaque hits, so an unknown hit is always a candidate.",
                           "Opacity micromaps and TraceRayInline"}}},
     .status = AmbiguityStatus::settled,
     .ruling = "forced. Ray flags applies FORCE_OPAQUE to all intersections, in queries too. The section on queries "
               "omits unknown hits, but does not exempt them."},
    {.ambiguity = omm_bit_order,
     .title = "Which bits of a byte hold its first micro-triangle?",
     .interpretations = {{{"lowest_first", "A byte is filled from its least significant bit.",
                           "Vulkan specification, Micromaps", false},
                          {"highest_first",
                           "No order is stated, so a byte may be filled from its most significant bit.",
                           "Opacity micromap encoding"}}},
     .status = AmbiguityStatus::open,
     .ruling = "Open in DXR, but no application can encode a micromap for both orders. So only a pin allows "
               "highest_first. Vulkan requires lowest_first."},
}};

static_assert(std::ranges::is_sorted(ambiguity_descriptions, {}, &AmbiguityDescription::ambiguity));

}  // namespace

const AmbiguityDescription& get_description(Ambiguity ambiguity) {
    return ambiguity_descriptions[static_cast<std::size_t>(ambiguity)];
}

void Pins::add(std::string_view pin) {
    const std::size_t equals = pin.find('=');
    const std::string_view name = pin.substr(0, equals);
    const std::optional<Ambiguity> ambiguity = find_by_name<Ambiguity>(name);
    if (!ambiguity)
        throw InputError(
            fmt::format("unknown question \"{}\"{}", name, format_suggestion(name, get_all_names<Ambiguity>())));
    const AmbiguityDescription& description = get_description(*ambiguity);
    const std::string interpretation = equals == std::string_view::npos ? "" : to_lower(pin.substr(equals + 1));
    for (const InterpretationKind kind : {InterpretationKind::usual, InterpretationKind::other}) {
        if (description.get_interpretation(kind).name != interpretation) continue;
        add(*ambiguity, kind);
        return;
    }
    throw InputError(fmt::format("write {0}={1} or {0}={2}", name, description.interpretations[0].name,
                                 description.interpretations[1].name));
}

void Pins::add(Ambiguity ambiguity, InterpretationKind kind) {
    (kind == InterpretationKind::usual ? usual : other).add(ambiguity);
    (kind == InterpretationKind::usual ? other : usual).remove(ambiguity);
}

AllowedInterpretations::AllowedInterpretations(const Recording& recording, const Pins& pins) {
    for (const AmbiguityDescription& description : ambiguity_descriptions) {
        if (recording.profile == Profile::dxr ? description.open_in_dxr : description.open_in_vulkan)
            other_.add(description.ambiguity);
    }
    if (!recording.watertight) other_.add(shared_edge);
    usual_ = usual_ - pins.other;
    other_ = (other_ - pins.usual) | pins.other;
}

AllowedInterpretations AllowedInterpretations::with_pin(Ambiguity ambiguity, InterpretationKind kind) const {
    AllowedInterpretations result = *this;
    (kind == InterpretationKind::usual ? result.usual_ : result.other_).add(ambiguity);
    (kind == InterpretationKind::usual ? result.other_ : result.usual_).remove(ambiguity);
    return result;
}

AllowedInterpretations AllowedInterpretations::with_usual_pins() const {
    AllowedInterpretations result = *this;
    result.other_ = other_ - usual_;
    return result;
}

}  // namespace rayfuzz
