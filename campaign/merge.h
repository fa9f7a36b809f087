#pragma once

#include "campaign/run.h"

namespace rayfuzz {

/// Throws InputError if two of the runs are the same shard, or are shards of one campaign with different seeds.
Run merge_runs(std::vector<Run> runs);

}  // namespace rayfuzz
