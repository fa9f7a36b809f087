#include "oracle/rules/surface_properties.h"

namespace rayfuzz {

SurfaceProperties get_surface_properties(InstanceFlags instance, std::optional<Tristate> clockwise, Opacity opacity,
                                         const AllowedInterpretations& interpretations) {
    SurfaceProperties surface{
        .opacity = opacity,
        .culling_flags = clockwise ? RayFlag::skip_triangles : RayFlag::skip_procedural_primitives,
        .force_flags = RayFlag::force_opaque | RayFlag::force_non_opaque};
    if (instance.has(InstanceFlag::force_opaque | InstanceFlag::force_non_opaque)) {
        surface.opacity = {
            instance.has(InstanceFlag::force_opaque) && !interpretations.requires_other(Ambiguity::page_enum_values),
            Rule::opacity_instance};
        if (interpretations.requires_other(Ambiguity::page_force_override)) surface.force_flags = {};
    }

    // A ray cannot have both a force flag and an opacity cull.
    const bool has_cull_disable = instance.has(InstanceFlag::triangle_cull_disable);
    if (!has_cull_disable || !interpretations.requires_other(Ambiguity::page_cull_disable))
        surface.culling_flags |= surface.opacity.opaque ? RayFlag::cull_opaque : RayFlag::cull_non_opaque;

    if (!clockwise || clockwise == Tristate::maybe) return surface;
    const bool is_front_by_default =
        clockwise == Tristate::yes || interpretations.requires_other(Ambiguity::page_winding);
    const bool is_front = is_front_by_default != instance.has(InstanceFlag::triangle_front_counterclockwise);
    const bool reports_front =
        interpretations.requires_other(Ambiguity::winding_hit_kind) ? is_front_by_default : is_front;
    surface.hit_kind = reports_front ? hit_kind_front_face : hit_kind_back_face;
    if (!has_cull_disable)
        surface.culling_flags |= is_front ? RayFlag::cull_front_facing_triangles : RayFlag::cull_back_facing_triangles;
    return surface;
}

}  // namespace rayfuzz
