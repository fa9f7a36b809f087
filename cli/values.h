// The values of options. Each parser throws InputError.
#pragma once

#include "base/clock.h"
#include "execution/batch.h"

namespace rayfuzz::cli {

/// "90", "90s", "1.5m", "8h" or "1h30m".
Seconds parse_time(std::string_view text, bool may_be_zero);
std::uint64_t parse_count(std::string_view text, std::uint64_t min_value, std::uint64_t max_value);
Shard parse_shard(std::string_view text);
Rule parse_rule(std::string_view text);

}  // namespace rayfuzz::cli
