#include "fuzzers/libfuzzer/guidance.h"

#include "base/hash.h"

// libFuzzer reads the bytes of this section as further counters, and clears them before each input.
#ifdef _WIN32
#pragma section(".data$__libfuzzer_extra_counters", read, write)
#define RAYFUZZ_EXTRA_COUNTERS __declspec(allocate(".data$__libfuzzer_extra_counters"))
#else
#include "platform/posix/loaded_libraries.h"
#define RAYFUZZ_EXTRA_COUNTERS __attribute__((section("__libfuzzer_extra_counters"), used, no_sanitize("address")))
#endif

namespace rayfuzz {
namespace {

constexpr std::size_t combination_counter_count = 4096;

RAYFUZZ_EXTRA_COUNTERS std::array<std::uint8_t, rule_count * feature_count + combination_counter_count> extra_counters;

}  // namespace

std::string find_instrumented_library() {
#ifdef _WIN32
    return "";
#else
    return find_library_with_symbol("__sanitizer_cov_8bit_counters_init").value_or("").filename().string();
#endif
}

// An input reaches hundreds of counters, and libFuzzer would spend a sixth of the time finding that they are not new.
void report_oracle_coverage(const CoverageCounters& counters) {
    static std::array<Features, rule_count> reported_features;
    static std::bitset<combination_counter_count> reported_combinations;
    for (std::size_t rule = 0; rule < rule_count; ++rule) {
        if (!counters.rules.has(static_cast<Rule>(rule)) || reported_features[rule].includes(counters.features))
            continue;
        for (const Feature feature : (counters.features - reported_features[rule]).values())
            extra_counters[rule * feature_count + static_cast<std::size_t>(feature)] = 1;
        reported_features[rule] |= counters.features;
    }
    counters.combinations.for_each_index([](std::size_t combination) {
        const std::size_t index = mix_hash(combination) % combination_counter_count;
        if (!reported_combinations[index]) extra_counters[rule_count * feature_count + index] = 1;
        reported_combinations[index] = true;
    });
}

}  // namespace rayfuzz
