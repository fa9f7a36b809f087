#include "scene/opt_ins.h"

namespace rayfuzz {

std::vector<BlasOptIns> get_blas_opt_ins(const Case& scene) {
    std::vector<BlasOptIns> opt_ins(scene.blas.size());
    const bool has_position_fetch = uses_position_fetch(scene);
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        for (const Geometry& geometry : scene.blas[b].geometries) {
            opt_ins[b].linkage_update |= geometry.linkage && geometry.linkage->updated;
            opt_ins[b].data_access |= has_position_fetch && geometry.kind == PrimitiveKind::triangle;
        }
    }
    for (const Instance& instance : scene.instances) {
        if (instance.blas && instance.flags.has(InstanceFlag::disable_omms))
            opt_ins[*instance.blas].disable_micromaps = true;
    }
    return opt_ins;
}

bool uses_micromaps(const Case& scene) {
    using std::ranges::any_of;
    const auto has_linkage = [](const Geometry& geometry) { return geometry.linkage.has_value(); };
    return any_of(scene.blas, [&](const Blas& blas) { return any_of(blas.geometries, has_linkage); }) ||
           any_of(scene.instances, [](const Instance& i) { return i.flags.has(micromap_instance_flags); }) ||
           any_of(scene.rays, [](const Ray& ray) { return ray.flags.has(RayFlag::force_omm_2_state); }) ||
           scene.program.constant_flags.has(RayFlag::force_omm_2_state);
}

bool uses_position_fetch(const Case& scene) {
    return std::ranges::any_of(scene.rays, is_position_fetch, &Ray::builtin);
}

}  // namespace rayfuzz
