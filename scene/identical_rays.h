#pragma once

#include <optional>
#include <span>
#include <vector>

#include "scene/case.h"

namespace rayfuzz {

/// Returns for each of `rays` the index of the nearest earlier ray whose members are all bitwise identical, if any.
std::vector<std::optional<std::uint32_t>> find_identical_rays(std::span<const Ray> rays);

}  // namespace rayfuzz
