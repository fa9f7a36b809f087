// Declares the JSON types for headers that only name them.
#pragma once

#include <nlohmann/json_fwd.hpp>

namespace rayfuzz {

using Json = nlohmann::ordered_json;
class JsonNode;

}  // namespace rayfuzz
