#include "campaign/run.h"

#include <fmt/format.h>

#include "base/input_error.h"

namespace rayfuzz {

void TargetRun::add_held_back(Features trigger, std::uint64_t scene_count) {
    const auto found = std::ranges::find(held_back, trigger, &HeldBackTrigger::trigger);
    (found == held_back.end() ? held_back.emplace_back(HeldBackTrigger{trigger}) : *found).scene_count += scene_count;
}

TargetIndex Run::find_target(const Finding& finding) const {
    const auto target = std::ranges::find(targets, finding.target_description, &TargetRun::target_description);
    if (target == targets.end())
        throw InputError(fmt::format("the finding {} is on a target that the run does not list", finding.id));
    return static_cast<TargetIndex>(target - targets.begin());
}

std::string_view get_observed_interpretation(const CoverageCounters& counters, Ambiguity ambiguity) {
    const auto [usual, other] = counters.interpretations[static_cast<std::size_t>(ambiguity)];
    if (usual > 0 && other > 0) return "inconsistent";
    return usual + other == 0
               ? ""
               : get_description(ambiguity)
                     .get_interpretation(usual > 0 ? InterpretationKind::usual : InterpretationKind::other)
                     .name;
}

}  // namespace rayfuzz
