// A ray in the object space of an instance, with the per-axis error of a single-precision transformation.
#pragma once

#include "oracle/geometry/prepared_scene.h"

namespace rayfuzz {

class ObjectRay {
public:
    ObjectRay(const Ray& ray, const PreparedInstance& instance)
        : ObjectRay(ray.origin.as<double>(), ray.direction.as<double>(), instance) {}

    RAYFUZZ_INLINE ObjectRay(DVec3 world_origin, DVec3 world_direction, const PreparedInstance& instance)
        : origin(instance.to_object.point(world_origin)),
          direction(instance.to_object.direction(world_direction)),
          origin_error(get_error(abs_components(world_origin) + instance.translation_magnitude, instance)),
          direction_error(get_error(abs_components(world_direction), instance)),
          relative_error(instance.relative_error),
          length(get_max_norm(direction)) {
        const double reciprocal = 1 / length;
        const auto get_weight = [&](double component) {
            return std::abs(component) >= 0.875 * length ? reciprocal : 0;
        };
        depth_weights_ = {get_weight(direction.x), get_weight(direction.y), get_weight(direction.z)};
    }

    /// Returns the largest difference in t that corresponds to the per-axis `distance` on a dominant axis of the
    /// direction. Watertight tests measure depth along that axis. If two axes are nearly equal, either may be used.
    double get_depth(DVec3 distance) const {
        const DVec3 depths = multiply_components(distance, depth_weights_);
        return std::max(std::max(depths.x, depths.y), depths.z);
    }

    DVec3 origin, direction;
    DVec3 origin_error, direction_error;
    double relative_error;
    double length;  ///< The maximum norm of `direction`.

private:
    RAYFUZZ_INLINE static DVec3 get_error(DVec3 magnitude, const PreparedInstance& instance) {
        const double minimum = instance.axis_coupling * get_max_norm(magnitude);
        return instance.error_matrix.direction(max(magnitude, {minimum, minimum, minimum}));
    }

    DVec3 depth_weights_;
};

using ObjectRays = PacketArray<ObjectRay, double>;

}  // namespace rayfuzz
