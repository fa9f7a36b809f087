// Opens targets by name.
#pragma once

#include "targets/target.h"

namespace rayfuzz {

struct TargetKind {
    std::string_view name;
    std::string_view summary;
    /// Null if this build leaves the target out.
    std::unique_ptr<Target> (*open)(std::string_view options);
};

std::span<const TargetKind> get_target_kinds();

/// Returns the NAME of a `spec` of the form "NAME[:OPTIONS]".
std::string_view get_target_name(std::string_view spec);

/// Throws InputError for an unknown name or option, and TargetError if the target cannot run here.
std::unique_ptr<Target> open_target(std::string_view spec);

}  // namespace rayfuzz
