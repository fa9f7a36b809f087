#include "cli/terminal.h"

#include <iostream>

#include <fmt/ranges.h>
#include <indicators/progress_bar.hpp>
#include <spdlog/spdlog.h>

#include "platform/process.h"
#include "reports/finding_report.h"
#include "reports/render.h"
#include "reports/run_statistics.h"
#include "triage/finding_io.h"

namespace rayfuzz::cli {
namespace {

void print_coverage_gaps(const TargetRun& target) {
    constexpr std::size_t max_count = 12;
    const auto print = [&](std::string_view what, const Json& missed) {
        auto names = missed.get<std::vector<std::string>>();
        if (names.size() > max_count) names = {fmt::format("{} of them, listed in summary.json", names.size())};
        if (!names.empty())
            fmt::print("  {} {}: {}\n", to_printable(target.target_description.name), what, fmt::join(names, ", "));
    };
    print("missed the rules", rules_to_json(target.rules_possible - target.counters.rules));
    print("missed the features", names_to_json((target.features_possible - target.counters.features).values()));
    std::vector<Ambiguity> mixed = Ambiguities::all().values();
    std::erase_if(mixed, [&](Ambiguity ambiguity) {
        return get_observed_interpretation(target.counters, ambiguity) != "inconsistent";
    });
    print("is inconsistent, following each reading on some rays, of", names_to_json(mixed));
}

void print_required_features(const Run& run) {
    Features required;
    for (const Features alternatives : run.filter.required) required |= alternatives;
    if (required.empty()) return;
    Table table{{"rays checked with"}};
    for (const TargetRun& target : run.targets) table[0].push_back(target.target_description.name);
    for (const Feature feature : required.values()) {
        table.push_back({std::string(get_name(feature))});
        for (const TargetRun& target : run.targets)
            table.back().push_back(format_count(target.counters.rays_by_feature[static_cast<std::size_t>(feature)]));
    }
    fmt::print("\n");
    print_table(table);
}

void print_targets(const Run& run) {
    Table counts{{"target", "driver", "scenes", "skipped", "replayed", "programs", "rays checked", "undecided"}};
    Table coverage{{"coverage", "flag combinations", "rules", "features"}};
    for (const TargetRun& target : run.targets) {
        const CoverageCounters& counters = target.counters;
        const auto share = [](auto met, auto possible) {
            return fmt::format("{} of {}", (met & possible).size(), possible.size());
        };
        counts.push_back({target.target_description.name,
                          target.target_description.driver.empty() ? target.target_description.device
                                                                   : target.target_description.driver,
                          format_count(counters.scenes), format_count(target.scenes_skipped),
                          format_count(target.replayed), format_count(target.programs_compiled),
                          format_count(counters.rays_checked),
                          format_percent(counters.rays_undecided, counters.rays_checked)});
        coverage.push_back({target.target_description.name,
                            fmt::format("{} of {}", format_count(counters.combinations.count()),
                                        format_count(target.combinations_possible)),
                            share(counters.rules, target.rules_possible),
                            share(counters.features, target.features_possible)});
    }
    print_table(counts);
    fmt::print("\n");
    print_table(coverage);
    if (run.mode != Mode::sweep) std::ranges::for_each(run.targets, print_coverage_gaps);
    print_required_features(run);

    Table times{{"time spent"}};
    for (const Activity activity : get_all_values<Activity>()) times[0].emplace_back(get_name(activity));
    for (const TargetRun& target : run.targets) {
        times.push_back(format_time_shares(target));
        times.back().insert(times.back().begin(), target.target_description.name);
    }
    fmt::print("\n");
    print_table(times);
    for (const TargetRun& target : run.targets) {
        for (const std::string& sentence : describe_untested(target))
            fmt::print("  {} {}\n", to_printable(target.target_description.name), sentence);
    }
}

double get_progress_fraction(const Run& run) {
    double share = run.time_limit ? run.seconds / *run.time_limit : 0;
    if (run.scene_limit)
        share = std::max(share, static_cast<double>(run.targets[0].counters.scenes) * run.shard.count /
                                    static_cast<double>(*run.scene_limit));
    return std::min(share, 0.99);
}

}  // namespace

void print_table(const Table& rows, std::string_view indent) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    for (const auto& row : rows) {
        std::string line(indent);
        for (std::size_t i = 0; i < row.size(); ++i) line += fmt::format("{:{}}  ", to_printable(row[i]), widths[i]);
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

void print_failure(const Failure& failure) {
    const RuleDescription& rule = get_description(failure.rule);
    fmt::print("{}{}{}: {}\n  {} {}\n", failure.is_fatal() ? "" : fmt::format("ray {}: ", failure.ray), rule.id,
               failure.kind == FailureKind::precision ? " (precision)" : "", to_printable(failure.message),
               rule.statement, get_spec_link(rule.section));
}

Json failure_to_json(const Failure& failure) {
    return {{"ray", failure.ray},
            {"rule", get_description(failure.rule).id},
            {"message", failure.message},
            {"kind", get_name(failure.kind)},
            {"event", failure.event}};
}

void print_summary(const Run& run, const std::filesystem::path& directory) {
    if (is_stderr_terminal()) fmt::print(stderr, "\r\033[K");
    print_targets(run);
    fmt::print("\n");
    for (const Finding& finding : run.findings) {
        fmt::print("{:<6}{}: {}\n      {}, reproduces {}/{}{}, {}\n", finding.known ? "known" : "NEW",
                   to_printable(finding.target_description.name), to_printable(format_title(finding)),
                   get_description(finding.signature.rule).id, finding.rate.failed, finding.rate.runs,
                   finding.signature.reproducibility == Reproducibility::always ? "" : " (flaky)",
                   (directory / "findings" / finding.id / "report.md").string());
        if (!finding.known && !finding.related_ids.empty())
            fmt::print("      possibly related to {}\n",
                       to_printable(fmt::format("{}", fmt::join(finding.related_ids, ", "))));
        for (const CrossCheckResult& cross_check : finding.cross_checks) {
            if (&cross_check == finding.cross_checks.data()) fmt::print("     ");
            fmt::print(" {} {}{}", to_printable(cross_check.target), replace_underscores(get_name(cross_check.verdict)),
                       &cross_check == &finding.cross_checks.back() ? "\n" : ";");
        }
    }
    for (const EntryResult& entry : run.entry_results) {
        if (entry.state != EntryState::reproduced)
            fmt::print("{} {} ({})\n",
                       entry.state == EntryState::gone ? "gone " : "not seen:", to_printable(entry.title),
                       to_printable(entry.id));
    }
    for (const std::string& warning : run.warnings) fmt::print("Warning: {}.\n", to_printable(warning));
    for (const TargetRun& target : run.targets) {
        if (target.could_not_run())
            fmt::print("{} could not run: {}\n", to_printable(target.target_description.name),
                       target.error.empty() ? "it checked nothing" : to_printable(target.error));
    }
    fmt::print("{}{} new and {} known findings in {:.1f} s{}{}. Report: {}\n", run.findings.empty() ? "" : "\n",
               run.count_new_findings(), run.findings.size() - run.count_new_findings(), run.seconds,
               run.mode == Mode::sweep ? "" : fmt::format(", seed {}", run.seed), run.complete ? "" : ", incomplete",
               (directory / "index.html").string());
}

std::function<void(const Run&)> make_progress_display() {
    const auto status = [](const Run& run) {
        std::uint64_t rays = 0;
        for (const TargetRun& target : run.targets) rays += target.counters.rays_checked;
        return fmt::format("{:.0f} s, {} rays, {} new and {} known findings", run.seconds, format_count(rays),
                           run.count_new_findings(), run.findings.size() - run.count_new_findings());
    };
    if (!is_stderr_terminal()) {
        return [=, due = 60.0](const Run& run) mutable {
            if (run.seconds < due) return;
            spdlog::info("{}", status(run));
            due = run.seconds + 60;
        };
    }
    const auto bar = std::make_shared<indicators::ProgressBar>(indicators::option::BarWidth{20},
                                                               indicators::option::Stream{std::cerr});
    return [=](const Run& run) {
        bar->set_option(indicators::option::PostfixText{status(run)});
        bar->set_progress(static_cast<std::size_t>(100 * get_progress_fraction(run)));
    };
}

}  // namespace rayfuzz::cli
