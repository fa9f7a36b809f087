// What `guided` and rayfuzz-libfuzzer exchange. A round is one run of rayfuzz-libfuzzer.
#pragma once

#include "base/serialization.h"
#include "oracle/coverage_counters.h"

namespace rayfuzz {

/// Holds the name of the RoundRecord's shared memory. If it is set, stdin has the encoded RoundSettings.
inline constexpr const char* round_record_variable = "RAYFUZZ_ROUND_RECORD";

/// A failure of one of `rules` in a case with all of `trigger` may be this known bug, which only triage can tell.
struct KnownFailure {
    Features trigger;
    Rules rules;
};

struct RoundSettings {
    Pins pins;
    std::vector<KnownFailure> known_failures;
    std::vector<Features> avoided;  ///< The triggers of known bugs.
    /// The members of `avoided` that are let through for some inputs, so that other bugs behind them are found.
    std::vector<Features> revisited;

    /// Returns the trigger that is let through for `input`, if any.
    std::optional<Features> get_revisited_trigger(std::span<const std::uint8_t> input) const;
    Case generate_case(std::span<const std::uint8_t> input, const Capabilities& capabilities) const;
};

auto tie_members(Is<RoundSettings> auto& s) {
    return std::tie(s.pins, s.known_failures, s.avoided, s.revisited);
}

class RecordedInput {
public:
    static constexpr std::size_t max_size = 2048;

    /// Keeps the first `max_size` bytes of `input`.
    void assign(std::span<const std::uint8_t> input);
    void reset() { is_present_ = 0; }
    std::optional<std::span<const std::uint8_t>> get_bytes() const;

private:
    std::uint32_t is_present_ = 0, size_ = 0;
    std::array<std::uint8_t, max_size> bytes_{};
};

/// It is in shared memory, so that it survives a crash. All zeros is the initial state.
struct RoundRecord {
    CoverageCounters counters;
    RecordedInput current_input;  ///< Absent between inputs.
    /// The number of inputs whose failures all matched a KnownFailure.
    std::uint64_t suspected_duplicate_count = 0;
    /// A sample of those inputs, in which each rule of each KnownFailure has only a few entries.
    std::array<RecordedInput, 64> suspected_duplicates;
    /// The file name of a loaded library that has coverage instrumentation, padded with zeros.
    std::array<char, 256> instrumented_library{};

    void add_suspected_duplicate(std::span<const std::uint8_t> input, std::size_t known_failure_index, Rule rule);
};

}  // namespace rayfuzz
