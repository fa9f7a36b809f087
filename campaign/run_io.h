// A run as summary.json and findings/.
#pragma once

#include "campaign/run.h"
#include "triage/finding_io.h"

namespace rayfuzz {

Json summary_to_json(const Run& run);
/// Reads an output directory. Throws InputError.
Run load_run(const std::filesystem::path& directory);

}  // namespace rayfuzz
