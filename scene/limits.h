// Input past these limits is refused. docs/formats.md lists them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rayfuzz::limits {

inline constexpr std::size_t primitives = 1'000'000;
inline constexpr std::size_t instances = 1'000'000;
inline constexpr std::size_t rays = 1'000'000;
inline constexpr std::size_t events = 4'000'000;  ///< In one trace.
inline constexpr std::size_t reports = 16;        ///< In one box.
inline constexpr std::size_t build_steps = 8;
/// A larger table has the feature `large_contribution`, which only targets that store no table support.
inline constexpr std::size_t hit_records = 2'000'000;
inline constexpr std::uint32_t instance_contribution = 0xFFFFFF;
inline constexpr std::uint32_t miss_records = 260;  ///< Enough to need a ninth bit.
inline constexpr std::uint32_t padding = 64;
inline constexpr std::uint32_t micromap_base = 100'000;  ///< Enough to need a 17th bit.
/// The encoded size of the micromap arrays of one case, including 8 bytes for the descriptor of each entry.
inline constexpr std::size_t micromap_bytes = std::size_t{64} << 20;

}  // namespace rayfuzz::limits
