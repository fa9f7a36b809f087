// The features that follow from what a device and a shader compiler support.
#pragma once

#include "targets/gpu/device.h"

namespace rayfuzz::gpu {

/// Adds the features after protocol 1 to `capabilities`. `support.shader_features` must be those that the compiler has
/// too. Without a compiler, only the precompiled programs can run.
void add_supported_features(Capabilities& capabilities, const ProgramSupport& support, bool has_compiler);

}  // namespace rayfuzz::gpu
