// Checks a recorded execution. It accepts exactly the traces that the specification allows.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "oracle/coverage_counters.h"
#include "oracle/rules/interpretations.h"

namespace rayfuzz {

struct Violation {
    std::uint32_t ray = 0;
    /// The index of the first event that no legal history explains, or the event count if an event is missing.
    std::uint32_t event = 0;
    Rule rule = Rule::trace_sound;
    bool is_precision = false;  ///< The trace would be legal with larger rounding errors.
    std::string message;
};

/// Reuses its buffers across cases, so that checking a legal ray rarely allocates.
class Checker {
public:
    enum class ViolationFilter : std::uint8_t { all, first_of_each_rule };

    /// Both strategies give the same verdicts. `exhaustive` uses neither a BVH nor the direct pass, and exists to test
    /// them.
    enum class Strategy : std::uint8_t { fastest, exhaustive };

    explicit Checker(const Pins& pins = {}, Strategy strategy = Strategy::fastest);
    Checker(Checker&& other) noexcept;
    Checker& operator=(Checker&& other) noexcept;
    ~Checker();

    /// Returns the first violation of each ray, and adds the coverage to `counters`. `scene` must be valid, and a probe
    /// is never checked. Throws InputError if `trace` cannot belong to `scene`, or if a ray has more than
    /// `max_candidates_per_ray`.
    std::vector<Violation> check(const Case& scene, const Trace& trace, CoverageCounters& counters,
                                 ViolationFilter filter = ViolationFilter::all);

private:
    struct Implementation;
    std::unique_ptr<Implementation> implementation_;
};

std::vector<Violation> check(const Case& scene, const Trace& trace, const Pins& pins = {});

}  // namespace rayfuzz
