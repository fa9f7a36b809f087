// Chooses the properties of a case that are fixed when its shaders are compiled.
#pragma once

#include "generators/choices.h"
#include "scene/capabilities.h"
#include "scene/feature_groups.h"

namespace rayfuzz {

/// Returns the features that change the compiled program.
Features get_program_features();
Features get_program_features(const Program& program);

/// Returns one of a few programs without transformations, and removes from `features` those that it does not use.
Program choose_base_program(Choices& choices, const Capabilities& capabilities, Features& features);

/// Returns a program of the generated features of `capabilities` with which a case can satisfy `filter`. It does not
/// have all features of a set in `avoided`, unless they are required.
Program choose_program(Choices& choices, const Capabilities& capabilities, const FeatureFilter& filter,
                       std::span<const Features> avoided);

}  // namespace rayfuzz
