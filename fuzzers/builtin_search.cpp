// The search for toolchains that have no RapidCheck package, such as MinGW.
#include "base/json.h"
#include "fuzzers/property_search.h"
#include "generators/generate.h"
#include "generators/reduction_steps.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

/// Returns a reduction of `scene` that still fails. Its JSON text is shorter, so that shrinking terminates.
std::optional<Case> find_smaller_counterexample(const CaseProperty& property, const Case& scene, std::uint64_t seed) {
    const std::size_t size = format_json_line(case_to_json(scene)).size();
    for (const ReductionStep& step : get_reduction_steps(scene)) {
        std::optional<Case> smaller = apply_reduction_step(step, scene);
        if (smaller && format_json_line(case_to_json(*smaller)).size() < size &&
            property(*smaller, seed) == PropertyOutcome::fails)
            return smaller;
    }
    return std::nullopt;
}

}  // namespace

void search_counterexample(const CaseProperty& property, const Capabilities& capabilities, std::uint64_t seed,
                           int case_count) {
    constexpr std::uint64_t max_attempts_per_case = 10;
    const std::uint64_t max_attempt_count = max_attempts_per_case * static_cast<std::uint64_t>(case_count);
    std::array<std::uint8_t, 2048> bytes{};
    for (std::uint64_t attempt = 0; case_count > 0 && attempt < max_attempt_count; ++attempt) {
        const std::uint64_t case_seed = mix_hash(seed, attempt);
        for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(mix_hash(~case_seed, i));
        std::optional<Case> scene = generate_case_from_bytes(bytes, capabilities);
        const PropertyOutcome outcome = property(*scene, case_seed);
        if (outcome == PropertyOutcome::holds) --case_count;
        if (outcome != PropertyOutcome::fails) continue;
        while (scene) scene = find_smaller_counterexample(property, *scene, case_seed);
        return;
    }
}

}  // namespace rayfuzz
