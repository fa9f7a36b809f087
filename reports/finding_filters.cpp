#include "reports/finding_filters.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/json.h"
#include "base/names.h"

namespace rayfuzz {
namespace {

constexpr std::array<std::string_view, 3> filter_names{"target", "state", "feature"};

struct FilterOption {
    std::string_view filter;
    std::string label;
    std::string key;  ///< Must be valid in a CSS identifier, so it is never text from a user or a driver.

    std::string get_class() const { return fmt::format("{}-{}", filter, key); }
    friend auto operator<=>(const FilterOption&, const FilterOption&) = default;
};

FilterOption get_target_option(const Run& run, const TargetDescription& description) {
    const auto target = std::ranges::find(run.targets, description, &TargetRun::target_description);
    // A merged run can have the same target on several drivers.
    const bool is_name_unique = std::ranges::none_of(run.targets, [&](const TargetRun& other) {
        return other.target_description.name == description.name && other.target_description != description;
    });
    return {"target",
            is_name_unique ? description.name
                           : fmt::format("{}: {}, {}", description.name, description.device, description.driver),
            std::to_string(target - run.targets.begin())};
}

/// An unminimized case has many features that the bug does not need, so only the trigger counts for it.
Features get_filtered_features(const Finding& finding) {
    return finding.signature.trigger | (finding.minimized ? get_features(finding.batch) : Features{});
}

std::vector<FilterOption> get_matching_options(const Run& run, const Finding& finding) {
    std::vector<FilterOption> options{get_target_option(run, finding.target_description)};
    const auto add_option = [&](std::string_view filter, std::string_view name) {
        options.push_back({filter, std::string(name), std::string(name)});
    };
    add_option("state", finding.known ? "known" : "new");
    if (finding.comparison != BuildComparison::not_compared) add_option("state", get_name(finding.comparison));
    if (finding.signature.reproducibility != Reproducibility::always) add_option("state", "flaky");
    for (const Feature feature : get_filtered_features(finding).values()) add_option("feature", get_name(feature));
    return options;
}

}  // namespace

std::string get_filter_classes(const Run& run, const Finding& finding) {
    std::vector<std::string> classes;
    for (const FilterOption& option : get_matching_options(run, finding)) classes.push_back(option.get_class());
    return fmt::format("{}", fmt::join(classes, " "));
}

Json make_filter_views(const Run& run) {
    std::map<FilterOption, std::size_t> finding_counts;
    for (const Finding& finding : run.findings) {
        for (const FilterOption& option : get_matching_options(run, finding)) ++finding_counts[option];
    }
    return to_json_array(filter_names, [&](std::string_view filter) {
        Json options = Json::array();
        for (const auto& [option, count] : finding_counts) {
            if (option.filter == filter)
                options.push_back({{"class", option.get_class()}, {"label", option.label}, {"count", count}});
        }
        return Json{{"label", filter}, {"options", options}};
    });
}

}  // namespace rayfuzz
