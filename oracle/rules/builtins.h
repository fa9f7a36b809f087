#pragma once

#include <optional>

#include "oracle/geometry/prepared_scene.h"

namespace rayfuzz {

/// The correct value of a vector built-in, and the bound on the rounding error of each component.
struct ExpectedBuiltin {
    DVec3 value;
    DVec3 error;
};

/// Returns the value of `ray.builtin` in a shader of the primitive `id`, which is null for a miss shader.
/// Returns nothing if that shader cannot read the built-in.
std::optional<ExpectedBuiltin> get_expected_builtin(const PreparedScene& scene, const Ray& ray, const PrimitiveId* id);

}  // namespace rayfuzz
