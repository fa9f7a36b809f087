#pragma once

#include <functional>

#include "targets/reference/traverser.h"
#include "targets/target.h"

namespace rayfuzz {

/// Returns a target that randomizes every legal choice by `seed`. It is conformant unless `behaviour` has a fault.
std::unique_ptr<Target> make_reference_target(const reference::Behaviour& behaviour = {}, std::uint32_t seed = 0);
std::unique_ptr<Target> open_reference_target(std::string_view options);

/// Calls `visit` with every trace of the ray that has at most `max_repeat_count` repeated enumerations of a primitive,
/// until it returns false. A trace may be visited more than once. Returns whether the enumeration is complete.
/// The number of traces grows factorially with the number of candidates.
bool for_each_legal_trace(const Case& scene, std::size_t ray_index, const reference::Behaviour& behaviour,
                          std::uint32_t max_repeat_count, const std::function<bool(std::span<const Event>)>& visit);

}  // namespace rayfuzz
