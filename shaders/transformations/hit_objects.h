// What the rules for hit objects share.
#pragma once

#include "shaders/transformations/sites.h"

namespace rayfuzz::shaders {

/// A program uses either the NV or the EXT extension, and the first call that only one of them has decides which.
bool can_use_ext_hit_objects(const RuleContext& context);
bool can_use_nv_hit_objects(const RuleContext& context);

/// Returns a `uint` expression that is 1 for a hit, 2 for a miss and 4 for a NOP.
std::string format_hit_object_state(const std::string& object);

/// Replaces each primary TraceRay by a trace into a hit object and its invocation.
void trace_with_hit_objects(RuleContext& context);

}  // namespace rayfuzz::shaders
