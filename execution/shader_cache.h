#pragma once

#include "platform/child_process.h"

namespace rayfuzz {

/// Without Mesa's shader cache, lavapipe compiles its own build shaders for seconds in every new worker. If the user
/// has disabled that cache, returns the variables that give workers an initially empty one, which is removed when this
/// process exits. Otherwise returns no variables.
Environment get_temporary_shader_cache_environment();

/// Returns `environment` with the disk caches of Mesa, NVIDIA's driver and vkd3d-proton disabled. A compiler bug that
/// depends on the contents of memory passes by chance, and a cache then hides it for that program.
Environment disable_driver_caches(Environment environment);

/// Returns `environment` with a directory in which workers share compiled shaders, unless the user has named one. The
/// directory is removed when this process exits.
Environment add_binary_cache_variable(Environment environment);

}  // namespace rayfuzz
