#include "targets/reference/chooser.h"

#include <algorithm>

namespace rayfuzz::reference {

std::uint32_t RandomChooser::hash_key(Key key) const {
    std::uint64_t bits = (std::uint64_t{seed_} << 32 | key) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 29) * 0xD6E8FEB86659FD93;
    return static_cast<std::uint32_t>(bits >> 32);
}

void RandomChooser::choose_next_visit(std::span<Visit> visits, std::size_t index) {
    if (index > 0) return;
    std::ranges::sort(visits, {}, [&](const Visit& visit) {
        const std::uint32_t rank = hash_key(visit.key);
        return std::uint64_t{rank} << 32 | (rank % 2 == 0 ? visit.candidate_index : ~visit.candidate_index);
    });
}

std::uint32_t ExhaustiveChooser::choose_repeat_count(Key /*key*/) {
    const std::uint32_t count = choose_index(max_repeat_count_ - repeat_count_ + 1);
    repeat_count_ += count;
    return count;
}

// The remaining visits stay sorted by candidate, so that the repeats of one candidate count as a single option.
void ExhaustiveChooser::choose_next_visit(std::span<Visit> visits, std::size_t index) {
    const std::span remaining = visits.subspan(index);
    const auto is_new_candidate = [](const Visit& a, const Visit& b) { return a.candidate_index != b.candidate_index; };
    std::uint32_t option_count = 1;
    for (std::size_t i = 1; i < remaining.size(); ++i)
        option_count += is_new_candidate(remaining[i - 1], remaining[i]) ? 1 : 0;
    auto chosen = remaining.begin();
    for (std::uint32_t skipped_count = choose_index(option_count); skipped_count > 0; --skipped_count)
        chosen = std::adjacent_find(chosen, remaining.end(), is_new_candidate) + 1;
    std::rotate(remaining.begin(), chosen, chosen + 1);
}

std::uint32_t ExhaustiveChooser::choose_index(std::uint32_t option_count) {
    if (depth_ == path_.size()) path_.push_back({0, option_count});
    return path_[depth_++].index;
}

bool ExhaustiveChooser::advance() {
    depth_ = 0;
    repeat_count_ = 0;
    while (!path_.empty() && ++path_.back().index == path_.back().option_count) path_.pop_back();
    return !path_.empty();
}

}  // namespace rayfuzz::reference
