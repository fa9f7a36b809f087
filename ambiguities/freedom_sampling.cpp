#include "ambiguities/freedom_sampling.h"

#include "generators/generate.h"
#include "generators/pipeline_config.h"
#include "triage/minimize.h"

namespace rayfuzz {
namespace {

/// Minimizes `usage.example` while it keeps a use of `freedom`, or an opportunity if there was no use.
void minimize_freedom_example(Executor& executor, Freedom freedom, FreedomUsage& usage, Instant deadline) {
    if (!usage.example) return;
    Batch batch{*usage.example};
    minimize(
        batch,
        [&](const Batch& smaller) {
            const ExecutionResult result = executor.run_cases(smaller);
            if (!result.get_failures().empty()) return false;
            const FreedomUsage observed = count_freedom_usage(smaller[0], result.traces[0])[freedom];
            return (usage.use_count > 0 ? observed.use_count : observed.opportunity_count) > 0;
        },
        deadline);
    usage.example = batch[0];
}

}  // namespace

Capabilities restrict_to_base_program(Capabilities capabilities) {
    capabilities.ignored_features |= get_program_features() | get_transformation_features();
    return capabilities;
}

std::map<Freedom, FreedomUsage> sample_freedom_usage(Executor& executor, std::uint64_t seed,
                                                     const std::vector<Features>& avoided, Seconds time) {
    std::map<Freedom, FreedomUsage> totals;
    if (executor.get_info().is_compile_only) return totals;
    const Capabilities capabilities = restrict_to_base_program(executor.get_info().capabilities);
    CaseStream stream(seed, capabilities, avoided);
    std::uint64_t index = 0;
    for (const Instant end = now() + time * 0.75; now() < end;) {
        Batch batch;
        for (std::uint64_t i = 0; i < CaseStream::scenes_per_config; ++i) {
            if (Case scene = stream.at(index++); !capabilities.obstacle(scene)) batch.push_back(std::move(scene));
        }
        if (batch.empty()) continue;
        const ExecutionResult result = executor.run_cases(batch);
        for (std::uint32_t i = 0; i < result.traces.size(); ++i) {
            if (std::ranges::count(result.get_failures(), i, &Failure::scene) > 0) continue;
            for (auto& [freedom, usage] : count_freedom_usage(batch[i], result.traces[i])) {
                FreedomUsage& total = totals[freedom];
                const bool is_first_use = total.use_count == 0 && usage.use_count > 0;
                const bool is_smaller = total.example && (total.use_count == 0 || usage.use_count > 0) &&
                                        batch[i].get_primitive_count() < total.example->get_primitive_count();
                if (!total.example || is_first_use || is_smaller) total.example = batch[i];
                total.add(usage);
            }
        }
    }
    for (auto& [freedom, usage] : totals) {
        // The use of a stated freedom is never reported, so it needs no example.
        if (usage.use_count > 0 && get_description(freedom).is_stated) usage.example.reset();
        minimize_freedom_example(executor, freedom, usage, now() + time / 4);
    }
    return totals;
}

}  // namespace rayfuzz
