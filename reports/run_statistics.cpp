#include "reports/run_statistics.h"

#include <fmt/ranges.h>

#include "base/names.h"
#include "reports/render.h"

namespace rayfuzz {

std::vector<std::string> format_time_shares(const TargetRun& target) {
    Seconds total{};
    for (const auto& [activity, time] : target.times) total += time;
    std::vector<std::string> shares;
    for (const Activity activity : get_all_values<Activity>()) {
        const auto time = target.times.find(activity);
        shares.push_back(
            fmt::format("{:.0f}%", time == target.times.end() || total <= Seconds(0) ? 0 : 100 * time->second / total));
    }
    return shares;
}

std::vector<std::string> describe_untested(const TargetRun& target) {
    std::vector<std::string> phrases;
    for (const HeldBackTrigger& held_back : target.held_back) {
        std::vector<std::string_view> names;
        for (const Feature feature : remove_implied_features(held_back.trigger).values())
            names.push_back(get_name(feature));
        phrases.push_back(fmt::format("held back {} from {} of {} scenes", fmt::join(names, " with "),
                                      format_count(held_back.scene_count),
                                      format_count(target.counters.scenes + target.scenes_compiled_only)));
    }
    if (target.scenes_compiled_only > 0)
        phrases.push_back(fmt::format("compiled the programs of {} scenes and executed none of them",
                                      format_count(target.scenes_compiled_only)));
    if (target.failures_not_triaged > 0)
        phrases.push_back(fmt::format("did not triage {} failures that had the trigger of a finding",
                                      format_count(target.failures_not_triaged)));
    return phrases;
}

}  // namespace rayfuzz
