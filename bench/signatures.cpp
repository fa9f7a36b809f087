// Benchmarks of deduplication and baseline matching, on the planted faults.
#include <random>
#include <regex>

#include <fmt/ranges.h>

#include "base/names.h"
#include "bench/bench.h"
#include "campaign/run_io.h"
#include "platform/temporary_directory.h"
#include "targets/reference/faults.h"

namespace rayfuzz::bench {
namespace {

using reference::Fault;

/// Returns a target with `faults` and the API that `api_of` needs.
std::string format_target(std::string_view faults, const Fault& api_of) {
    return fmt::format("reference:fault={},api={}", faults, get_name(api_of.api));
}

/// Every failure of the planted hang costs a timeout, so a run with it gets ten times as long.
std::vector<std::string> make_fuzz_arguments(const std::string& target, std::uint64_t seed, int seconds) {
    const bool has_hang = std::regex_search(target, std::regex("[=+]hang[,+]"));
    return {"fuzz",
            "--target",
            target,
            "--seed",
            std::to_string(seed),
            "--time",
            std::to_string(has_hang ? 10 * seconds : seconds),
            "--jobs",
            "1"};
}

/// Returns the run that stops at the first new finding, given what `known_option` and `known_value` declare as known.
Run fuzz_until_new_finding(const std::string& target, const std::string& known_option, const std::string& known_value) {
    std::vector<std::string> arguments = make_fuzz_arguments(target, 2, 15);
    arguments.insert(arguments.end(), {"--fail-fast", known_option, known_value});
    return run_rayfuzz_campaign(std::move(arguments));
}

/// Returns whether the run has a new finding whose case passes with only the known fault.
bool reports_second_fault(const Run& run, const std::string& known_target) {
    const TemporaryDirectory directory("rayfuzz-bench");
    return std::ranges::any_of(run.findings, [&](const Finding& finding) {
        if (finding.known) return false;
        write_directory(directory.get_path() / finding.id, serialize_finding(finding));
        return run_rayfuzz({"replay", (directory.get_path() / finding.id / "case.json").string(), "--target",
                            known_target}) == 0;
    });
}

}  // namespace

void measure_deduplication(const std::string& filter) {
    std::map<std::size_t, int> fault_counts;
    for (const Fault& fault : reference::get_planted_faults()) {
        if (fault.name.find(filter) == std::string_view::npos) continue;
        const Run run = run_rayfuzz_campaign(make_fuzz_arguments(format_target(fault.name, fault), 1, 3));
        std::vector<std::string> ids(run.findings.size());
        std::ranges::transform(run.findings, ids.begin(), &Finding::id);
        fmt::print("{}: {}\n", fault.name, fmt::join(ids, " "));
        std::fflush(stdout);
        ++fault_counts[ids.size()];
    }
    for (const auto& [finding_count, fault_count] : fault_counts)
        fmt::print("{} faults gave {} findings.\n", fault_count, finding_count);
}

void measure_fault_pairs(std::size_t pair_count) {
    std::vector<std::pair<const Fault*, const Fault*>> pairs;
    for (const Fault& known : reference::get_planted_faults()) {
        for (const Fault& second : reference::get_planted_faults()) {
            if (&known != &second) pairs.emplace_back(&known, &second);
        }
    }
    const std::size_t total_count = pairs.size();
    std::ranges::shuffle(pairs, std::mt19937(1));  // NOLINT(*-random-generator-seed): every run takes the same sample
    pairs.resize(std::min(pair_count, total_count));

    const TemporaryDirectory directory("rayfuzz-bench");
    std::size_t baseline_count = 0;
    std::size_t against_count = 0;
    for (const auto& [known, second] : pairs) {
        const std::string known_target = format_target(known->name, *second);
        const std::filesystem::path first_run =
            directory.get_path() / fmt::format("{}-{}", known->name, get_name(second->api));
        const std::string baseline = first_run.string() + ".json";
        if (!std::filesystem::exists(baseline)) {
            std::vector<std::string> arguments = make_fuzz_arguments(known_target, 1, 3);
            arguments.insert(arguments.end(), {"--out", first_run.string()});
            run_rayfuzz(std::move(arguments));
            run_rayfuzz({"baseline", first_run.string(), "-o", baseline});
        }
        const std::string target = format_target(fmt::format("{}+{}", known->name, second->name), *second);
        const bool by_baseline =
            reports_second_fault(fuzz_until_new_finding(target, "--baseline", baseline), known_target);
        const bool by_against =
            reports_second_fault(fuzz_until_new_finding(target, "--against", known_target), known_target);
        baseline_count += by_baseline ? 1 : 0;
        against_count += by_against ? 1 : 0;
        if (!by_baseline || !by_against)
            fmt::print("{} hides {} with{}{}\n", known->name, second->name, by_baseline ? "" : " --baseline",
                       by_against ? "" : " --against");
        std::fflush(stdout);
    }
    fmt::print(
        "In {} of {} ordered pairs, the second fault was reported {} times with --baseline and {} times with "
        "--against.\n",
        pairs.size(), total_count, baseline_count, against_count);
}

}  // namespace rayfuzz::bench
