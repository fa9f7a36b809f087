#include "reports/run_report.h"

#include <fmt/format.h>

#include "reports/finding_filters.h"
#include "reports/finding_report.h"
#include "reports/render.h"
#include "reports/run_statistics.h"
#include "triage/finding_io.h"

namespace rayfuzz {
namespace {

std::vector<const Finding*> get_finding_pointers(const Run& run) {
    std::vector<const Finding*> findings(run.findings.size());
    std::ranges::transform(run.findings, findings.begin(), [](const Finding& finding) { return &finding; });
    return findings;
}

/// Returns one SVG path for each shade of the heat map. A cell stands for one pair of ray flags and instance flags, and
/// its shade shows how many of its twelve combinations were exercised.
Json draw_heat_map(const FlagCombinations& combinations) {
    constexpr std::size_t combinations_per_cell = 12;
    constexpr std::size_t row_count = FlagCombinations::count_per_ray_flags / combinations_per_cell;
    std::array<std::string, 5> paths_by_shade;
    for (std::size_t cell = 0; cell < FlagCombinations::tier_1_1_count / combinations_per_cell; ++cell) {
        std::size_t exercised_count = 0;
        for (std::size_t i = 0; i < combinations_per_cell; ++i)
            exercised_count += combinations.has(cell * combinations_per_cell + i) ? 1 : 0;
        paths_by_shade[exercised_count == combinations_per_cell ? 4 : (exercised_count + 3) / 4] +=
            fmt::format("M{} {}h6v6h-6z", 7 * (cell / row_count), 7 * (cell % row_count));
    }
    return paths_by_shade;
}

Json make_target_view(const Run& run, const TargetRun& target) {
    const CoverageCounters& counters = target.counters;
    const auto count_findings = [&](bool known) {
        return std::ranges::count_if(run.findings, [&](const Finding& finding) {
            return finding.target_description == target.target_description && finding.known == known;
        });
    };
    Json interpretations = Json::array();
    for (const Ambiguity ambiguity : Ambiguities::all().values()) {
        if (const std::string_view observed = get_observed_interpretation(counters, ambiguity); !observed.empty())
            interpretations.push_back(fmt::format("{}: {}", get_name(ambiguity), observed));
    }
    const auto format_ratio = [](auto exercised, auto possible) {
        return fmt::format("{} of {}", (exercised & possible).size(), possible.size());
    };
    return {{"name", target.target_description.name},
            {"device", target.target_description.device},
            {"driver", target.target_description.driver},
            {"error", target.could_not_run() && target.error.empty() ? "it checked nothing" : target.error},
            {"scenes", format_count(counters.scenes)},
            {"skipped", format_count(target.scenes_skipped)},
            {"programs", format_count(target.programs_compiled)},
            {"replayed", target.replayed},
            {"rays", format_count(counters.rays_checked)},
            {"undecided", format_percent(counters.rays_undecided, counters.rays_checked)},
            {"combinations", fmt::format("{} of {}", format_count(counters.combinations.count()),
                                         format_count(target.combinations_possible))},
            {"rules", format_ratio(counters.rules, target.rules_possible)},
            {"rules_missed", rules_to_json(target.rules_possible - counters.rules)},
            {"features", format_ratio(counters.features, target.features_possible)},
            {"features_missed", names_to_json((target.features_possible - counters.features).values())},
            {"interpretations", interpretations},
            {"new", count_findings(false)},
            {"known", count_findings(true)},
            {"time_shares", format_time_shares(target)},
            {"untested", describe_untested(target)},
            {"heat_map", draw_heat_map(counters.combinations)}};
}

/// Plots the number of findings over time. The time axis is logarithmic, because most findings appear in the first
/// seconds.
Json draw_timeline(const Run& run) {
    constexpr double width = 900;
    constexpr double height = 120;
    constexpr double min_seconds = 0.1;
    const auto get_x = [&](double seconds) {
        return std::round(width * std::log(std::max(seconds, min_seconds) / min_seconds) /
                          std::log(std::max(run.seconds, 1.0) / min_seconds));
    };
    std::vector<const Finding*> findings = get_finding_pointers(run);
    std::ranges::sort(findings, {}, &Finding::first_seen_seconds);

    Json view{{"points", Json::array()}, {"ticks", Json::array()}};
    std::string path = fmt::format("M0 {}", height);
    for (double count = 1; const Finding* finding : findings) {
        const double x = std::min(get_x(finding->first_seen_seconds), width);
        const double y = std::round(height * (1 - count++ / static_cast<double>(findings.size())));
        path += fmt::format("H{}V{}", x, y);
        view["points"].push_back({{"x", x},
                                  {"y", y},
                                  {"title", format_title(*finding)},
                                  {"known", finding->known},
                                  {"filter_classes", get_filter_classes(run, *finding)}});
    }
    view["path"] = path + fmt::format("H{}", width);
    for (int power = 0; min_seconds * std::pow(10, power) <= std::max(run.seconds, 1.0); ++power) {
        view["ticks"].push_back({{"x", get_x(min_seconds * std::pow(10, power))},
                                 {"label", fmt::format("{:g} s", min_seconds * std::pow(10, power))}});
    }
    return view;
}

/// Returns the result of the finding's case on each target of the run.
Json get_target_results(const Run& run, const Finding& finding) {
    return to_json_array(run.targets, [&](const TargetRun& target) -> std::string {
        if (target.target_description == finding.target_description) return "found_here";
        const auto cross_check =
            std::ranges::find(finding.cross_checks, target.target_description.name, &CrossCheckResult::target);
        return cross_check == finding.cross_checks.end() ? "not_tried" : std::string(get_name(cross_check->verdict));
    });
}

/// Returns a row for each feature that a target checked or could have generated, with the checked rays of each target.
Json make_feature_rows(const Run& run) {
    Json rows = Json::array();
    for (const Feature feature : Features::all().values()) {
        const Json counts = to_json_array(run.targets, [&](const TargetRun& target) {
            const std::uint64_t count = target.counters.rays_by_feature[static_cast<std::size_t>(feature)];
            // A run of an earlier version has the features, but not their counts.
            const bool is_missed = (target.features_possible - target.counters.features).has(feature);
            return count > 0 || is_missed ? format_count(count) : "-";
        });
        if (std::ranges::any_of(counts, [](const Json& count) { return count != "-"; }))
            rows.push_back({{"name", get_name(feature)}, {"counts", counts}});
    }
    return rows;
}

/// Lists the entries that are gone first, since they ask for an update of the baseline.
Json make_baseline_view(const Run& run) {
    Json view = Json::array();
    for (const EntryState state : {EntryState::gone, EntryState::not_seen, EntryState::reproduced}) {
        for (const EntryResult& entry : run.entry_results) {
            if (entry.state == state)
                view.push_back({{"id", entry.id},
                                {"title", entry.title},
                                {"note", entry.note},
                                {"state", replace_underscores(get_name(state))}});
        }
    }
    return view;
}

}  // namespace

Files render_run_report(const Run& run) {
    const auto failed_target_count = std::ranges::count_if(run.targets, &TargetRun::could_not_run);
    std::vector<const Finding*> findings = get_finding_pointers(run);
    std::ranges::stable_sort(
        findings, {}, [](const Finding* finding) { return std::pair(finding->known, finding->signature.get_title()); });

    const Json view{
        {"command", get_name(run.mode)},
        {"version", RAYFUZZ_VERSION},
        {"seed", run.seed},
        {"seconds", fmt::format("{:.1f}", run.seconds)},
        {"complete", run.complete},
        {"warnings", run.warnings},
        {"verdict", run.count_new_findings() > 0 ? "failed"
                    : failed_target_count > 0    ? "no verdict"
                                                 : "nothing new"},
        {"new", run.count_new_findings()},
        {"known", run.findings.size() - run.count_new_findings()},
        {"failed_target_count", failed_target_count},
        {"targets", to_json_array(run.targets, [&](const TargetRun& target) { return make_target_view(run, target); })},
        {"findings",
         to_json_array(findings,
                       [&](const Finding* finding) {
                           Json entry = make_finding_view(*finding);
                           entry["filter_classes"] = get_filter_classes(run, *finding);
                           entry["matrix"] = to_json_array(get_target_results(run, *finding), [](const Json& cell) {
                               return Json{{"style", cell}, {"text", replace_underscores(cell.get<std::string>())}};
                           });
                           return entry;
                       })},
        {"feature_rows", make_feature_rows(run)},
        {"activities", get_all_names<Activity>()},
        {"against", run.reference_target},
        {"baseline_entries", make_baseline_view(run)},
        {"filters", make_filter_views(run)},
        {"timeline", draw_timeline(run)}};
    Files files;
    for (const char* name : {"summary.md", "junit.xml", "index.html"}) files[name] = render_template(name, view);
    return files;
}

}  // namespace rayfuzz
