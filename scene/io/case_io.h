// Case files. The readers throw InputError.
#pragma once

#include <filesystem>

#include "base/json_fwd.h"
#include "scene/case.h"

namespace rayfuzz {

/// Returns the cases listed in "preceded_by", followed by the document's own case. Every case is validated.
Batch read_batch(const JsonNode& document);
Batch load_batch(const std::filesystem::path& path);
RayFlags read_ray_flags(const JsonNode& node);

Json batch_to_json(std::span<const Case> batch);
Json case_to_json(const Case& scene);

}  // namespace rayfuzz
