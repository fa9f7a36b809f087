#include "fuzzers/round/round.h"

#include <algorithm>

#include "generators/generate.h"

namespace rayfuzz {

// One trigger at a time is let through, so that a bug behind it is not masked by the other known bugs.
std::optional<Features> RoundSettings::get_revisited_trigger(std::span<const std::uint8_t> input) const {
    constexpr std::size_t inputs_per_revisit = 8;
    if (revisited.empty()) return std::nullopt;
    const std::size_t hash = std::hash<std::string_view>()({reinterpret_cast<const char*>(input.data()), input.size()});
    if (hash % inputs_per_revisit != 0) return std::nullopt;
    return revisited[hash / inputs_per_revisit % revisited.size()];
}

Case RoundSettings::generate_case(std::span<const std::uint8_t> input, const Capabilities& capabilities) const {
    std::vector<Features> triggers = avoided;
    if (const std::optional<Features> trigger = get_revisited_trigger(input)) std::erase(triggers, *trigger);
    return generate_case_from_bytes(input, capabilities, triggers);
}

void RecordedInput::assign(std::span<const std::uint8_t> input) {
    size_ = static_cast<std::uint32_t>(std::min(input.size(), max_size));
    std::copy_n(input.begin(), size_, bytes_.begin());
    is_present_ = 1;
}

// A driver may have corrupted the record, so the size is clamped.
std::optional<std::span<const std::uint8_t>> RecordedInput::get_bytes() const {
    if (is_present_ == 0) return std::nullopt;
    return std::span(bytes_).first(std::min<std::size_t>(size_, max_size));
}

void RoundRecord::add_suspected_duplicate(std::span<const std::uint8_t> input, std::size_t known_failure_index,
                                          Rule rule) {
    constexpr std::uint64_t entries_per_rule = 8;
    const std::uint64_t first_index = mix_hash(known_failure_index, static_cast<std::uint64_t>(rule));
    const std::uint64_t index = first_index + suspected_duplicate_count++ % entries_per_rule;
    suspected_duplicates[index % suspected_duplicates.size()].assign(input);
}

}  // namespace rayfuzz
