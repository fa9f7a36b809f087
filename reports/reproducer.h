// Standalone programs that reproduce a bug without rayfuzz.
#pragma once

#include "platform/files.h"
#include "reports/events.h"
#include "shaders/specialization/specialize.h"

namespace rayfuzz {

/// Returns the files under repro/ for the API of the target. Returns no files for a probe, for an OptiX target, or for
/// a case that is too large to be read as source code. Of `failure`, only the call or the compiler that failed is used.
Files render_reproducer_files(const RayComparison& comparison, const TargetDescription& target_description,
                              std::string_view title, const Failure& failure = {},
                              shaders::SpecializationLevel level = shaders::SpecializationLevel::full);

/// Returns the level at which the reproducer of `finding` was verified, or else the one that is likeliest to suffice.
shaders::SpecializationLevel select_specialization_level(const Finding& finding);

/// Returns the features that a reproducer omits even if its case has them.
Features get_unsupported_reproducer_features(Profile profile);

/// Returns the value of the option `key` in `spec`, which has the form "NAME[:OPTIONS]", or an empty string.
std::string find_target_option(std::string_view spec, std::string_view key);

}  // namespace rayfuzz
