// The reference traverser's mapping from barycentrics to a micro-triangle. It shares nothing with the oracle's.
#pragma once

#include <array>
#include <cstdint>

namespace rayfuzz::reference {

/// Returns the curve index of the micro-triangle that contains the point with `barycentrics`. Only a planted fault sets
/// `flips_middle_child` to false.
std::uint32_t find_micro_triangle(std::array<float, 2> barycentrics, std::uint32_t level,
                                  bool flips_middle_child = true);

}  // namespace rayfuzz::reference
