#include "ambiguities/spec_passage.h"

#include "oracle/rules/interpretations.h"

namespace rayfuzz {

std::string_view get_proposed_wording(Ambiguity ambiguity) {
    using enum Ambiguity;
    switch (ambiguity) {
        case culled_box_shader:
            return "The intersection shader is not invoked for a procedural primitive that a ray flag culls.";
        case null_group_on_box: return "A procedural primitive whose hit group is NULL generates no intersections.";
        case second_commit:
            return "With RAY_FLAG_ACCEPT_FIRST_HIT_AND_END_SEARCH, the search ends at the next call of Proceed() after "
                   "a commit. Until then, further commits for the same candidate take effect.";
        case shader_after_end:
            return "If a reported intersection terminates the ray, the intersection shader that reported it does not "
                   "resume.";
        case accepted_repeat:
            return "Once a triangle has been committed, the any hit shader is not invoked for it again on the same "
                   "ray.";
        case late_distance_test:
            return "A triangle candidate is not confirmed unless its t is less than that of the current closest hit.";
        case silhouette:
            return "Where both triangles of an edge lie on the same side of it, from the point of view of the ray, "
                   "either both or neither are intersected.";
        case omm_face_cull:
            return "The face culling flags apply to geometries of type D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES and "
                   "D3D12_RAYTRACING_GEOMETRY_TYPE_OMM_TRIANGLES.";
        case omm_opacity_cull:
            return "For a triangle with an enabled opacity micromap, RAY_FLAG_CULL_OPAQUE and RAY_FLAG_CULL_NON_OPAQUE "
                   "use the state of the micro-triangle in place of the geometry flag.";
        default: return get_description(ambiguity).get_interpretation(InterpretationKind::usual).statement;
    }
}

}  // namespace rayfuzz
