// Rewrites for languages whose entry points receive the payload as a parameter. They leave the module unchecked.
#pragma once

#include <functional>
#include <map>

#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// Removes the selected globals, and passes each as a parameter to the functions that use it. Returns the globals that
/// each entry point uses, by the entry point's name. The caller declares them there as parameters or local variables.
std::map<std::string, std::vector<Global>> pass_globals_as_parameters(
    Module& module, const std::function<bool(const Global&)>& is_selected);

/// Replaces each `ignore_hit` and `end_search` outside an entry point by a return to the entry point, which then makes
/// the call. Otherwise a payload that was passed as a parameter would not be copied back.
void move_exits_to_entry_points(Module& module);

}  // namespace rayfuzz::shaders
