// Builds many structures together, and applies their updates and copies in as few submissions as possible.
#pragma once

#include "targets/gpu/arena.h"

namespace rayfuzz::gpu {

struct BuildTask {
    const Build* build = nullptr;
    BuildInput final;
    std::optional<BuildInput> initial;  ///< The input of the first build, if an update follows.
    BuildSizes sizes;
    Structure result;
};

/// Records the commands that produce each task's `result`. Submits them only where a size must be read back.
/// All tasks have the same structure type.
void record_builds(Device& device, Arenas& arenas, std::span<BuildTask> tasks);

}  // namespace rayfuzz::gpu
