// Named sets of features, and the selection that --require and --exclude make from them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scene/features.h"

namespace rayfuzz {

struct FeatureGroup {
    std::string_view name;
    Features members;

    friend bool operator==(const FeatureGroup&, const FeatureGroup&) = default;
};

std::span<const FeatureGroup> get_feature_groups();

/// Returns the group `name`, or else the feature `name` as a group of one. Throws InputError for an unknown name.
FeatureGroup parse_feature_group(std::string_view name);

struct FeatureFilter {
    std::vector<Features> required;  ///< A case needs at least one member of each element.
    Features excluded;

    bool empty() const { return required.empty() && excluded.empty(); }
    bool accepts(Features features) const;
    /// Returns whether a case needs a transformation to be accepted.
    bool requires_transformation() const;
};

/// Each element of `required` and `excluded` names a feature or a group. Throws InputError for an unknown name.
FeatureFilter parse_feature_filter(std::span<const std::string> required, std::span<const std::string> excluded);

/// Returns the name of the group that equals `features`, or else their names joined by " or ".
std::string format_alternatives(Features features);

}  // namespace rayfuzz
