// Discovers ambiguities by differential testing on generated cases.
#pragma once

#include "ambiguities/matrix.h"
#include "execution/worker.h"

namespace rayfuzz {

struct ComparisonConfig {
    std::uint64_t seed = 0;
    Seconds time{};
    Ambiguities listed;             ///< A divergence that one of these explains is not reported.
    std::vector<Features> avoided;  ///< The triggers of the targets' known crashes and hangs.
};

/// Finds rays on which `workers` are all legal but differ. Adds those that a stated freedom explains to
/// `matrix.explained_ray_counts`, and one discovery for each minimized trigger of the others. `workers` must use the
/// same API, and nothing is found unless two of them are independent implementations.
void compare_targets(std::span<Worker* const> workers, const ComparisonConfig& config, AmbiguityMatrix& matrix);

}  // namespace rayfuzz
