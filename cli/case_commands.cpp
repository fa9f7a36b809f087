// The commands that run saved cases.
#include <spdlog/spdlog.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "reports/finding_report.h"
#include "reports/ray_diagram.h"
#include "reports/render.h"
#include "reports/reproducer.h"
#include "reports/verification.h"
#include "scene/io/case_io.h"
#include "scene/io/trace_io.h"
#include "triage/triage.h"

namespace rayfuzz::cli {
namespace {

/// Stops at the first run that fails.
ExecutionResult run_until_failure(unsigned attempt_count, Worker& worker, const Batch& batch) {
    ExecutionResult result = worker.run_cases(batch);
    for (unsigned run = 1; run < attempt_count && result.get_failures().empty(); ++run) {
        worker.stop();
        result = worker.run_cases(batch);
    }
    return result;
}

class Replayer {
public:
    explicit Replayer(const Options& options) : options_(options) {}

    void replay(const std::filesystem::path& path, const Batch& batch, Worker& worker) {
        const std::optional<std::string> obstacle = worker.find_obstacle(batch);
        // The shaders are saved first, since the case may crash the target.
        if (!obstacle && !options_.shader_directory.empty()) save_shaders(batch, worker);
        const std::string result = obstacle ? "skipped" : run(path, batch, worker);
        results_.push_back({{"case", path.string()}, {"target", worker.get_spec()}, {"result", result}});
        if (obstacle) results_.back()["reason"] = *obstacle;
        // Compiling is all that a bisection of a compiler's crash needs, and all that `compile_only` asks for.
        else if (result != "compiled" || options_.bisect || worker.get_info().is_compile_only)
            ran_on_.insert(worker.get_spec());
        if (!options_.json)
            fmt::print("{} on {}: {}{}\n", to_printable(path.string()), to_printable(worker.get_spec()), result,
                       obstacle ? ", " + *obstacle : "");
    }

    ExitStatus finish() const {
        if (options_.json) fmt::print("{}", format_json({{"violations", violations_}, {"cases", results_}}));
        const bool ran_on_all = ran_on_.size() == options_.targets.size();
        if (options_.bisect && !is_expected_rule_violated_ && (!violations_.empty() || !ran_on_all))
            return ExitStatus::skip_commit;
        if (!violations_.empty()) return ExitStatus::violation;
        if (!ran_on_all) spdlog::error("a target could run none of the cases");
        return ran_on_all ? ExitStatus::nothing_new : ExitStatus::cannot_run;
    }

private:
    /// With several cases or targets, each run gets a numbered subdirectory. So does each scene of a batch.
    void save_shaders(const Batch& batch, Worker& worker) const {
        std::filesystem::path run_directory = options_.shader_directory;
        if (options_.inputs.size() * options_.targets.size() > 1) run_directory /= std::to_string(results_.size() + 1);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            const std::vector<ShaderSourceFile> sources = worker.get_shader_sources(batch[i]);
            if (sources.empty()) {
                spdlog::warn("{} has no shader sources to save", to_printable(worker.get_spec()));
                return;
            }
            const std::filesystem::path directory =
                batch.size() > 1 ? run_directory / fmt::format("scene-{}", i) : run_directory;
            std::filesystem::create_directories(directory);
            for (const ShaderSourceFile& source : sources) write_file(directory / source.name, source.text);
        }
    }

    std::string run(const std::filesystem::path& path, const Batch& batch, Worker& worker) {
        const ExecutionResult result =
            run_until_failure(options_.repeat.value_or(options_.bisect ? 5 : 1), worker, batch);
        if (result.is_compile_only()) return "compiled";
        if (!options_.trace.empty() && !result.is_fatal())
            write_file(options_.trace, format_json(trace_to_json(result.traces.back())));
        if (batch.back().probe) {
            if (result.is_fatal()) return "observed: " + to_printable(result.get_failures()[0].message);
            for (const Event& event : options_.json ? std::vector<Event>{} : result.traces.back().events)
                fmt::print("  {}\n", format_event(event, result.traces.back().recording.api));
            return "observed";
        }
        std::vector<Failure> failures = result.is_fatal() ? result.get_failures() : std::vector<Failure>{};
        // A campaign keeps one failure of each rule. Here every failing ray is reported.
        for (std::size_t i = 0; i < result.traces.size() && !result.get_failures().empty(); ++i) {
            for (const Violation& violation : rayfuzz::check(batch[i], result.traces[i], options_.pins))
                failures.push_back(make_failure(violation, i, result.traces[i]));
        }
        for (const Failure& failure : failures) {
            is_expected_rule_violated_ |= options_.rule.value_or(failure.rule) == failure.rule;
            violations_.emplace_back(failure_to_json(failure))
                .update({{"case", path.string()}, {"target", worker.get_spec()}});
            if (!options_.json) print_failure(failure);
        }
        return failures.empty() ? "passed" : "failed";
    }

    const Options& options_;
    Json violations_ = Json::array();
    Json results_ = Json::array();
    std::set<std::string> ran_on_;
    bool is_expected_rule_violated_ = false;
};

struct CaseRun {
    Batch batch;
    Worker worker;
    ExecutionResult result;
};

CaseRun run_input_case(const Options& options) {
    CaseRun case_run{load_batch(options.inputs[0]), std::move(start_workers(options)[0])};
    if (case_run.batch.back().probe) throw InputError(options.inputs[0].string() + ": a probe is never checked");
    if (const auto obstacle = case_run.worker.find_obstacle(case_run.batch)) throw TargetError(*obstacle);
    case_run.result = run_until_failure(3, case_run.worker, case_run.batch);
    return case_run;
}

TriageResult triage_case_run(CaseRun& case_run, Minimization minimization) {
    return triage_finding(
        case_run.worker,
        make_finding(case_run.worker, case_run.batch, case_run.result.get_failures()[0], Source::corpus),
        {minimization});
}

}  // namespace

ExitStatus run_replay_command(const Options& options) {
    std::vector<Batch> batches(options.inputs.size());
    std::ranges::transform(options.inputs, batches.begin(), load_batch);
    Replayer replayer(options);
    for (Worker& worker : start_workers(options)) {
        for (std::size_t i = 0; i < batches.size(); ++i) replayer.replay(options.inputs[i], batches[i], worker);
    }
    return replayer.finish();
}

ExitStatus run_minimize_command(const Options& options) {
    CaseRun case_run = run_input_case(options);
    if (case_run.result.get_failures().empty())
        throw InputError(fmt::format("{} passes on {}, so there is nothing to minimize", options.inputs[0].string(),
                                     case_run.worker.get_spec()));
    const TriageResult result = triage_case_run(case_run, Minimization::same_rule);
    const Finding& finding = result.finding;
    // After an interrupt or an error, this is the smallest failing case so far.
    write_file(options.out, format_json(batch_to_json(finding.batch)));
    if (result.error) std::rethrow_exception(result.error);
    print_failure(finding.failure);
    fmt::print("{}: {} rays and {} primitives, down from {} and {}. It reproduces {}/{}.\n", options.out.string(),
               finding.get_scene().rays.size(), finding.get_scene().get_primitive_count(),
               case_run.batch.back().rays.size(), case_run.batch.back().get_primitive_count(), finding.rate.failed,
               finding.rate.runs);
    return ExitStatus::nothing_new;
}

ExitStatus run_report_command(const Options& options) {
    CaseRun case_run = run_input_case(options);
    if (!case_run.result.get_failures().empty()) {
        TriageResult result = triage_case_run(case_run, Minimization::none);
        if (result.error) std::rethrow_exception(result.error);
        Finding& finding = result.finding;
        verify_reproducer(finding, case_run.worker.get_settings().environment, case_run.worker.get_info(),
                          now() + no_timeout);
        write_directory(options.out, render_finding_report(finding));
        fmt::print("{}. Report: {}\n", to_printable(format_title(finding)), (options.out / "report.md").string());
        return ExitStatus::violation;
    }
    const Trace& trace = case_run.result.traces.back();
    const RayComparison comparison =
        compare_ray(case_run.batch.back(), 0, trace.recording, options.pins, trace.get_ray_events(0));
    constexpr std::string_view title = "A case that passes";
    Files files = render_reproducer_files(comparison, case_run.worker.get_description(), title);
    files["scene.svg"] = draw_ray_diagram(comparison, title, "");
    write_directory(options.out, files);
    fmt::print("The case passes. Its diagram and reproducer are in {}\n", options.out.string());
    return ExitStatus::nothing_new;
}

}  // namespace rayfuzz::cli
