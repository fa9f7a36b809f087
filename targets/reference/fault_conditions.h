// The tables of planted faults, and the conditions that they share.
#pragma once

#include "targets/reference/faults.h"

namespace rayfuzz::reference {

/// Faults in DXR 1.2's micromaps and position fetch.
std::span<const Fault> get_micromap_and_position_faults();
/// Faults that need a transformation of the shader program.
std::span<const Fault> get_program_faults();

using SiteRef = const FaultSite&;

inline bool is_any_site(SiteRef /*site*/) {
    return true;
}
inline bool is_box(SiteRef site) {
    return site.geometry->kind == PrimitiveKind::box;
}
inline bool has_ray_flag(SiteRef site, RayFlag flag) {
    return (site.ray->flags | site.scene->program.constant_flags).has(flag);
}
inline bool is_opaque(SiteRef site) {
    return site.geometry->flags.has(GeometryFlag::opaque);
}
inline bool is_mirrored(SiteRef site) {
    return site.instance->transform.determinant() < 0;
}
inline bool has_step(const Build& build, BuildStep step) {
    return std::ranges::count(build.steps, step) > 0;
}

inline bool has_steps_in_order(const Build& build, BuildStep first, BuildStep then) {
    const auto found = std::ranges::find(build.steps, first);
    return found != build.steps.end() && std::find(found + 1, build.steps.end(), then) != build.steps.end();
}

inline std::ptrdiff_t count_inactive_before(SiteRef site) {
    const std::size_t count = std::min<std::size_t>(site.id.primitive, 64);
    return is_box(site)
               ? std::ranges::count_if(std::span(site.geometry->boxes).first(count), &Box::is_inactive)
               : std::ranges::count_if(std::span(site.geometry->triangles).first(count), &Triangle::is_inactive);
}

}  // namespace rayfuzz::reference
