#pragma once

#include <optional>
#include <string>

#include "scene/case.h"

namespace rayfuzz {

struct ValidationError {
    std::string location;  ///< The JSON path, such as "rays[2].flags".
    std::string rule;      ///< The id of the violated rule. Empty for a limit of the case format.
    std::string cause;

    std::string message() const;
};

/// Returns the first input in `scene` that the specification forbids or leaves undefined. A probe may contain such
/// input, but must be representable and within scene/limits.h.
std::optional<ValidationError> find_validation_error(const Case& scene);

}  // namespace rayfuzz
