// The parts that the sentences of an explanation share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "oracle/geometry/candidate.h"

namespace rayfuzz {

/// Returns a phrase such as "triangle 3 of geometry 0 in instance 1".
inline std::string format_primitive_phrase(PrimitiveId id, bool is_box) {
    return fmt::format("{} {} of geometry {} in instance {}", is_box ? "AABB" : "triangle", id.primitive, id.geometry,
                       id.instance);
}

inline std::string format_candidate_phrase(const Candidate& hit) {
    const std::string primitive = format_primitive_phrase(hit.id, hit.kind != Candidate::Kind::triangle);
    return hit.kind == Candidate::Kind::report ? fmt::format("report {} of {}", hit.report, primitive) : primitive;
}

/// Returns a phrase such as "1 more hit" or "2 more hits".
inline std::string format_counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} more {}{}", count, noun, count == 1 ? "" : "s");
}

/// Reduces `items` to the `max_count` with the smallest keys, in order. Returns how many it removed.
template <class Item>
std::size_t keep_smallest(std::vector<Item>& items, std::size_t max_count, const auto& get_key) {
    const std::size_t removed_count = items.size() - std::min(items.size(), max_count);
    const auto end = items.end() - static_cast<std::ptrdiff_t>(removed_count);
    std::ranges::partial_sort(items, end, {}, get_key);
    items.erase(end, items.end());
    return removed_count;
}

}  // namespace rayfuzz
