// The order in which a back end tries the system's devices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace rayfuzz::gpu {

/// In order of preference.
enum class AdapterKind : std::uint8_t { discrete, integrated, software };

/// Returns the indices of `kinds` in order of preference. Adapters of one kind keep the system's order.
std::vector<std::size_t> rank_adapters(std::span<const AdapterKind> kinds);

}  // namespace rayfuzz::gpu
