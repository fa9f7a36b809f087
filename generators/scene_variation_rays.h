// Aims rays at geometry of any size and position, which the lattice of the other generators does not fit.
#pragma once

#include "generators/aim_targets.h"

namespace rayfuzz {

class MeshRayAimer {
public:
    /// `scene` and `context` must outlive the object.
    MeshRayAimer(GeneratorContext& context, const Case& scene);

    /// Sets the origin and the direction of `ray`, so that it starts outside the scene and passes through a primitive.
    void aim_from_outside(Ray& ray);

    /// Replaces the origin, direction and extents of `ray`. A default extent stays, and so does the direction of an
    /// axis-parallel ray, so that the ray gains no feature.
    void aim_anywhere(Ray& ray);

private:
    AimTarget choose_target();
    Vec3 choose_direction(const AimTarget& target);
    float choose_fraction();

    GeneratorContext& context_;
    const Case& scene_;
    std::vector<const Instance*> visible_instances_;
    /// For each BLAS and each of its geometries, the number of primitives up to the end of that geometry.
    std::vector<std::vector<std::uint32_t>> geometry_ends_;
    float diameter_ = 1;  ///< An upper bound on the distance between two points of the scene.
};

/// Returns `count` rays with default flags and extents that start outside `scene`. They depend only on the arguments.
std::vector<Ray> generate_outside_rays(const Case& scene, std::size_t count);

}  // namespace rayfuzz
