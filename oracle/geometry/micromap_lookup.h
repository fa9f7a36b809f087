// Maps the barycentrics of a hit to the states of the micro-triangles that an implementation may select.
#pragma once

#include <array>

#include "base/enum_set.h"
#include "scene/micromap.h"

namespace rayfuzz {

using OpacityStates = EnumSet<OpacityState, 4>;

/// Which end of a byte holds its first micro-triangle. Cases are encoded with `lowest_first`.
enum class BitOrder : std::uint8_t { lowest_first, highest_first };

/// Returns the states of all micro-triangles whose barycentrics are within `error` of `barycentrics`. If there are more
/// than a few hundred, it returns every state of the format, so the time does not depend on their number.
OpacityStates find_opacity_states(const MicromapLinkage& linkage, MicromapIndex index,
                                  std::array<float, 2> barycentrics, float error,
                                  BitOrder bit_order = BitOrder::lowest_first);

}  // namespace rayfuzz
