#include "ambiguities/matrix_builder.h"

#include <set>

#include <spdlog/spdlog.h>

#include "ambiguities/compare.h"
#include "ambiguities/discoveries.h"
#include "ambiguities/freedom_sampling.h"
#include "ambiguities/probes.h"
#include "base/names.h"
#include "campaign/campaign.h"

namespace rayfuzz {
namespace {

MatrixColumn run_separating_cases(Worker& worker, const std::map<Ambiguity, Case>& cases) {
    const TargetInfo& info = worker.get_info();
    MatrixColumn column{worker.get_description(), info.implementation, !info.adapter_ambiguities.empty()};
    for (const auto& [ambiguity, scene] : cases) {
        // A case is skipped if it requires the query API or a feature that the target ignores.
        const Features ignored = get_features(scene) & info.capabilities.ignored_features;
        if (info.capabilities.obstacle(scene) || !ignored.empty() ||
            (get_ambiguity_api(ambiguity) == Api::query && info.capabilities.recording.api != Api::query))
            continue;
        const ExecutionResult result = worker.run_cases({&scene, 1});
        MatrixCell& cell = column.cells[static_cast<std::size_t>(ambiguity)];
        cell.observed = result.is_fatal() ? ObservedInterpretation::neither
                                          : observe_interpretation(ambiguity, scene, result.traces[0]);
        cell.is_adapter_choice = info.adapter_ambiguities.has(ambiguity);
        cell.violates_ruling =
            cell.observed == ObservedInterpretation::other && !check(scene, result.traces[0]).empty();
    }
    return column;
}

void add_sampled_counts(MatrixColumn& column, const CoverageCounters& counters) {
    for (std::size_t q = 0; q < ambiguity_count; ++q) {
        MatrixCell& cell = column.cells[q];
        cell.rays = counters.interpretations[q];
        if (cell.rays[0] > 0) cell.add(ObservedInterpretation::usual);
        if (cell.rays[1] > 0) cell.add(ObservedInterpretation::other);
    }
}

std::optional<Discovery> find_shared_violation(const Finding& finding, std::vector<Worker>& workers,
                                               Ambiguities listed) {
    if (finding.failure.is_fatal() || finding.batch.size() > 1 ||
        finding.signature.reproducibility != Reproducibility::always)
        return std::nullopt;
    Discovery discovery{Discovery::Type::shared_violation, finding.signature.get_id("shared"),
                        "Independent implementations agree against the oracle: " + finding.signature.get_title(),
                        finding.recording.api, finding.get_scene()};
    const RuleDescription& rule = get_description(finding.failure.rule);
    discovery.passage = {std::string(rule.section), std::string(rule.statement),
                         "Implementations need not follow this rule for input like the case above."};
    std::set<std::string> implementations;
    for (Worker& worker : workers) {
        if (worker.get_info().capabilities.obstacle(finding.get_scene())) continue;
        const ExecutionResult observed = worker.run_cases(finding.batch);
        const bool failed = !observed.get_failures().empty();
        // The rejected interpretation of a listed ambiguity is shown in the matrix instead.
        const auto explains_failure = [&](Ambiguity ambiguity) {
            return observe_interpretation(ambiguity, finding.get_scene(), observed.traces[0]) ==
                   ObservedInterpretation::other;
        };
        if (failed && !observed.is_fatal() && std::ranges::any_of(listed.values(), explains_failure))
            return std::nullopt;
        if (failed && has_same_rule(observed.get_failures()[0], finding.failure) &&
            observed.get_failures()[0].event == finding.failure.event)
            implementations.insert(worker.get_info().implementation);
        discovery.behaviours.push_back({format_target_label(worker.get_description()),
                                        failed ? observed.get_failures()[0].message : "agrees with the oracle"});
    }
    return implementations.size() > 1 ? std::optional(discovery) : std::nullopt;
}

Run run_sampling_campaign(const std::vector<Worker>& workers, const MatrixConfig& config) {
    Run run{.seed = config.seed, .time_limit = config.time.count() / 3};
    CampaignConfig campaign_config{.job_count = config.jobs};
    for (const Worker& worker : workers)
        run.targets.push_back(make_target_run(campaign_config.workers.targets.emplace_back(worker.get_settings())));
    NullRunStorage storage;
    run_campaign(run, std::move(campaign_config), storage);
    return run;
}

/// Gives a third of the time each to a fuzzing campaign, to sampling the freedoms and to comparing the targets.
void search_generated_cases(AmbiguityMatrix& matrix, std::vector<Worker>& workers, const MatrixConfig& config) {
    const Ambiguities listed = Ambiguities::all() - config.hidden;
    const Run run = run_sampling_campaign(workers, config);
    ComparisonConfig comparison{config.seed, config.time / 6, listed};
    for (std::size_t i = 0; i < workers.size(); ++i) add_sampled_counts(matrix.columns[i], run.targets[i].counters);
    for (const Finding& finding : run.findings) {
        // A case with a wrong result is merely skipped, but a crash or hang costs a restart.
        if (finding.failure.is_fatal())
            std::ranges::copy(finding.signature.get_trigger_sets(), std::back_inserter(comparison.avoided));
        const std::optional<Discovery> shared = find_shared_violation(finding, workers, listed);
        if (shared && std::ranges::count(matrix.discoveries, shared->id, &Discovery::id) == 0)
            matrix.discoveries.push_back(*shared);
    }
    for (std::size_t i = 0; i < workers.size(); ++i) {
        matrix.columns[i].freedom_usage = sample_freedom_usage(
            workers[i], config.seed, comparison.avoided, config.time / (3.0 * static_cast<double>(workers.size())));
    }
    for (const Api api : {Api::pipeline, Api::query}) {
        std::vector<Worker*> same_api_workers;
        for (Worker& worker : workers) {
            if (worker.get_info().capabilities.recording.api == api) same_api_workers.push_back(&worker);
        }
        compare_targets(same_api_workers, comparison, matrix);
    }
}

}  // namespace

AmbiguityMatrix build_ambiguity_matrix(std::vector<Worker>& workers, const MatrixConfig& config) {
    AmbiguityMatrix matrix;
    const Ambiguities listed = Ambiguities::all() - config.hidden;
    for (const Ambiguity ambiguity : listed.values()) {
        if (const std::optional<Case> scene =
                config.derive ? derive_separating_case(ambiguity) : get_shipped_separating_case(ambiguity))
            matrix.cases[ambiguity] = *scene;
        else
            spdlog::warn("no case separates the interpretations of {}", get_name(ambiguity));
    }
    for (Worker& worker : workers) {
        matrix.columns.push_back(run_separating_cases(worker, matrix.cases));
        matrix.columns.back().probe_answers = run_probes(worker);
    }
    if (config.time > Seconds(0)) search_generated_cases(matrix, workers, config);
    update_derived_discoveries(matrix);
    return matrix;
}

}  // namespace rayfuzz
