// The sweep tests every legal combination of ray, instance and geometry flags on a front face, a back face and a box,
// with and without mirrored instance and geometry transforms, and with each any-hit verdict. On a target with
// micromaps, each face also has each of the four opacity states, and the micromap flags are included.
#pragma once

#include "scene/capabilities.h"

namespace rayfuzz {

std::size_t get_sweep_size();

/// Omits the rays whose flags `capabilities` does not support.
Case generate_sweep_case(std::size_t index, const Capabilities& capabilities);

}  // namespace rayfuzz
