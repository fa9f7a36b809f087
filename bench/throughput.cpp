#include <fmt/format.h>

#include "bench/bench.h"
#include "campaign/corpus.h"
#include "execution/worker.h"
#include "platform/process.h"
#include "targets/registry.h"

namespace rayfuzz::bench {
namespace {

constexpr std::uint64_t seed = 1;

struct Stopwatch {
    Seconds total{};

    void time(const auto& work) {
        const Instant start = now();
        work();
        total += now() - start;
    }
};

/// Lavapipe's known bugs would crash this process, so their triggers are avoided, as in a campaign.
std::vector<Features> get_known_triggers(const std::string& name, const TargetInfo& info) {
    std::vector<Features> avoided;
    const std::string_view driver = info.driver;
    for (const BaselineEntry& known :
         get_shipped_baseline(driver.substr(std::min(driver.find("llvmpipe"), driver.size())))) {
        if (name.ends_with("query") == known.target.ends_with("query"))
            std::ranges::copy(known.signature.get_trigger_sets(), std::back_inserter(avoided));
    }
    return avoided;
}

void measure_target(const std::string& name) {
    constexpr Seconds min_duration{1.5};
    const std::unique_ptr<Target> target = open_target(name);
    const TargetInfo& info = target->info();
    BatchRequest request{.seed = seed, .range = {0, info.batch_scene_count}, .avoided = get_known_triggers(name, info)};
    Worker worker({name});
    Checker checker;
    std::vector<Trace> traces;
    Stopwatch generating, bare, checking, end_to_end;
    PhaseTimes phases;
    double rays = 0;
    // Each batch is run bare and through a worker in turn, so that both see the same machine load. The first round only
    // compiles pipelines.
    for (const bool warm : {false, true}) {
        generating = bare = checking = end_to_end = {};
        target->take_statistics();
        rays = 0;
        const std::uint64_t end = warm ? request.range.first : UINT64_MAX;
        for (request.range.first = 0; request.range.first < end && (warm || bare.total < min_duration);
             request.range.first += request.range.count) {
            Batch cases;
            generating.time([&] { cases = generate_batch(request, info.capabilities); });
            traces.resize(cases.size());
            bare.time([&] { target->run(cases, traces); });
            checking.time(
                [&] { rays += static_cast<double>(check_traces(checker, cases, traces).counters.rays_checked); });
            end_to_end.time([&] { worker.run_request(request); });
        }
        phases = target->take_statistics().times;
    }
    const auto get_nanoseconds_per_ray = [&](Seconds time) { return 1e9 * time.count() / rays; };
    fmt::print("| {} | {:.2f} | {:.2f} | {:.2f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} | {:.0f} |\n", name,
               rays / bare.total.count() / 1e6, rays / end_to_end.total.count() / 1e6, bare.total / end_to_end.total,
               get_nanoseconds_per_ray(generating.total), get_nanoseconds_per_ray(phases.pack),
               get_nanoseconds_per_ray(phases.build), get_nanoseconds_per_ray(phases.trace),
               get_nanoseconds_per_ray(checking.total));
}

}  // namespace

void measure_throughput(const std::vector<std::string>& targets) {
    retain_freed_memory();
    fmt::print(
        "One job. Rates in million rays a second, and phases in nanoseconds a ray.\n\n"
        "| Target | Bare | End to end | Ratio | Generate | Pack | Build | Trace | Check "
        "|\n|---|--:|--:|--:|--:|--:|--:|--:|--:|\n");
    // Each driver gets a process of its own.
    for (const std::string& name : targets) run_in_forked_process([&] { measure_target(name); });
    fmt::print("\n| `rayfuzz fuzz --time 20` | Jobs | Million checked rays/s | Scenes/s |\n|---|--:|--:|--:|\n");
    const auto cores = count_usable_cores();
    for (const unsigned jobs : {1U, cores}) {
        const Run run = run_rayfuzz_campaign({"fuzz", "--target", targets[0], "--seed", std::to_string(seed), "--time",
                                              "20", "--jobs", std::to_string(jobs), "--no-corpus"});
        const CoverageCounters& counters = run.targets[0].counters;
        fmt::print("| {} | {} | {:.2f} | {:.0f} |\n", targets[0], jobs,
                   static_cast<double>(counters.rays_checked) / run.seconds / 1e6,
                   static_cast<double>(counters.scenes) / run.seconds);
    }
}

}  // namespace rayfuzz::bench
