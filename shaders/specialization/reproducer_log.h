// The log of a reproducer has the layout of the fuzzer's, but its shaders write each word by name.
#pragma once

#include "scene/trace.h"
#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// Replaces `store_event` by a function that writes the indices of an event and its `fields` to the buffer `events`.
void use_reproducer_log(Module& module, Fields fields);

/// Removes each store of a constant zero to the log, which the host has zeroed.
void remove_zero_stores(Module& module);

/// Returns the fields that some ray of `scene` logs in some stage.
Fields get_all_logged_fields(const Case& scene, Api api);

}  // namespace rayfuzz::shaders
