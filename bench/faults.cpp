#include "targets/reference/faults.h"

#include <fmt/format.h>

#include "base/names.h"
#include "bench/bench.h"

namespace rayfuzz::bench {

void measure_fault_detection(bool is_guided, const std::string& filter) {
    fmt::print(
        "| Fault | Dimension | Conditions | Found after (s) | Rays | Primitives | Needs "
        "|\n|---|--:|--:|--:|--:|--:|---|\n");
    std::vector<double> times;
    int missed = 0;
    for (const reference::Fault& fault : reference::get_planted_faults()) {
        if (fault.name.find(filter) == std::string_view::npos) continue;
        const Run run = run_rayfuzz_campaign({is_guided ? "guided" : "fuzz", "--target",
                                              fmt::format("reference:fault={}", fault.name), "--seed", "1", "--time",
                                              "30", "--no-corpus", "--fail-fast"});
        fmt::print("| {} | {} | {} | ", fault.name, fault.dimension, fault.condition_count);
        if (run.findings.empty()) {
            ++missed;
            fmt::print("not in 30 | | | |\n");
            continue;
        }
        const Finding& smallest = *std::ranges::min_element(run.findings, {}, [](const Finding& finding) {
            return std::pair(!finding.minimized, finding.get_scene().get_primitive_count());
        });
        times.push_back(run.findings[0].first_seen_seconds);
        std::string trigger;
        for (const Feature feature : remove_implied_features(smallest.signature.trigger).values())
            trigger += fmt::format("{} ", get_name(feature));
        fmt::print("{:.2f} | {} | {} | {}|\n", times.back(), smallest.get_scene().rays.size(),
                   smallest.get_scene().get_primitive_count(), trigger);
        std::fflush(stdout);
    }
    std::ranges::sort(times);
    if (!times.empty())
        fmt::print("\n{} found and {} missed. Median {:.2f} s, longest {:.2f} s.\n", times.size(), missed,
                   times[times.size() / 2], times.back());
}

}  // namespace rayfuzz::bench
