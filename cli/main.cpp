// The command line.

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "base/internal_error.h"
#include "cli/commands.h"
#include "cli/values.h"
#include "execution/worker_messages.h"
#include "platform/interrupt.h"
#include "platform/process.h"
#include "reports/render.h"
#include "targets/protocol/serve.h"
#include "targets/registry.h"

namespace rayfuzz::cli {
namespace {

ExitStatus run_runner_command(const Options& options) {
    return protocol::serve([&] { return open_target(options.targets[0]); }) == 0 ? ExitStatus::nothing_new
                                                                                 : ExitStatus::cannot_run;
}

class CommandLine {
public:
    CommandLine() {
        options.jobs = count_usable_cores();
        app.set_version_flag("--version", "rayfuzz " RAYFUZZ_VERSION);
        app.require_subcommand(0, 1);
        app.footer("Exit status: 0 nothing new, 1 a violation, 2 bad usage or input, 3 a target could not run.");
        add_campaign_commands();
        add_case_commands();
        add_other_commands();
    }

    CLI::App app{"Fuzzing and differential testing for DirectX Raytracing.", "rayfuzz"};
    Options options;
    ExitStatus (*selected_command)(const Options&) = nullptr;

private:
    void add_command(const std::string& name, ExitStatus (*run)(const Options&), const std::string& summary,
                     const std::string& example) {
        current_command_ = app.add_subcommand(name, summary)
                               ->footer(fmt::format("Example: rayfuzz {} {}", name, example))
                               ->callback([this, run] { selected_command = run; });
    }

    /// Adds an option whose text is parsed by `parse`, which may throw InputError.
    CLI::Option* add_parsed_option(const std::string& name, const std::string& type, const std::string& help,
                                   const std::function<void(const std::string&)>& parse) {
        const auto parse_each = [=](const CLI::results_t& values) {
            try {
                std::ranges::for_each(values, parse);
            } catch (const InputError& error) {
                throw CLI::ValidationError(name, error.what());
            }
            return true;
        };
        return current_command_->add_option(name, parse_each, help)->type_name(type);
    }

    void add_pin_option() {
        add_parsed_option("--pin", "QUESTION=READING", "Accept only this reading of an ambiguity",
                          [this](const std::string& text) { options.pins.add(text); })
            ->take_all();
    }

    CLI::Option* add_target_options(const std::string& help) {
        add_pin_option();
        add_parsed_option("--timeout", "TIME", "How long a batch may take before it counts as a hang",
                          [this](const std::string& text) { options.timeout = parse_time(text, false); });
        add_parsed_option(
            "--max-resets", "N",
            fmt::format("How often in a minute a GPU may be reset; {} by default", default_max_resets_per_minute),
            [this](const std::string& text) {
                options.max_resets_per_minute = static_cast<unsigned>(parse_count(text, 1, 1'000'000));
            });
        return current_command_->add_option("-t,--target", options.targets, help)
            ->type_name("NAME[:OPTIONS]")
            ->allow_extra_args(false);
    }

    void add_single_target_options() { add_target_options("What to run on")->required()->expected(1); }

    void add_seed_option() {
        add_parsed_option("--seed", "N", "Random unless given",
                          [this](const std::string& text) { options.seed = parse_count(text, 0, UINT64_MAX); });
    }

    void add_jobs_option() {
        add_parsed_option(
            "-j,--jobs", "N", "Workers for each target; one for each core by default",
            [this](const std::string& text) { options.jobs = static_cast<unsigned>(parse_count(text, 1, 1024)); });
    }

    void add_time_option(const std::string& help, bool may_be_zero = false) {
        add_parsed_option("--time", "TIME", help,
                          [=, this](const std::string& text) { options.time = parse_time(text, may_be_zero); });
    }

    void add_output_option() {
        current_command_->add_option("-o,--out", options.out, "The output directory; rayfuzz-out by default")
            ->type_name("DIR");
    }
    void add_json_option() { current_command_->add_flag("--json", options.json, "Print JSON"); }
    void add_baseline_option() {
        current_command_
            ->add_option("--baseline", options.baseline, "Findings in this file are known, and do not fail the run")
            ->type_name("FILE");
    }
    CLI::Option* add_input_arguments(const std::string& name, const std::string& help) {
        return current_command_->add_option(name, options.inputs, help)->required()->type_name("");
    }

    void add_feature_list_option(const std::string& name, std::vector<std::string>& names, const std::string& help) {
        current_command_->add_option(name, names, help)
            ->type_name("FEATURE,...")
            ->delimiter(',')
            ->allow_extra_args(false);
    }

    void add_campaign_options() {
        add_target_options(
            fmt::format("What to test; may be repeated. By default {}", fmt::join(get_target_specs({}), ", ")));
        add_jobs_option();
        add_baseline_option();
        current_command_
            ->add_option("--against", options.reference_targets,
                         "A reference build for each target; a failure that it shares is known")
            ->type_name("NAME[:OPTIONS]")
            ->allow_extra_args(false);
        add_output_option();
        add_parsed_option("--shard", "I/N", "Run the Ith of N equal parts",
                          [this](const std::string& text) { options.shard = parse_shard(text); });
    }

    void add_random_campaign_options() {
        add_campaign_options();
        add_seed_option();
        add_time_option("How long to run, such as 90s, 20m or 8h; 60s by default. The run ends at most 5s later");
        current_command_->add_flag("--fail-fast", options.fail_fast, "Stop at the first new finding");
        CLI::Option* none =
            current_command_->add_flag("--no-corpus", options.no_corpus, "Do not replay saved cases first");
        current_command_
            ->add_option("--corpus", options.corpora, "Also replay the cases and findings in this directory")
            ->type_name("DIR")
            ->allow_extra_args(false)
            ->check(CLI::ExistingDirectory.description(""))
            ->excludes(none);
    }

    void add_campaign_commands() {
        add_command("fuzz", run_fuzz_command, "Generate, run, check, minimize and report",
                    "--target vulkan --against vulkan:driver=previous/icd.json --time 8h --out night");
        add_random_campaign_options();
        add_parsed_option(
            "--scenes", "N",
            "Stop after this many scenes for each target, over all shards. With --seed it fixes the cases",
            [this](const std::string& text) { options.scenes = parse_count(text, 1, UINT64_MAX / 2); });
        add_feature_list_option("--require", options.required_features,
                                "Every scene has these features, and a member of each of these groups");
        add_feature_list_option("--exclude", options.excluded_features,
                                "No scene has any of these features or groups, such as `programs`");
        current_command_
            ->add_option("--scene", options.scene_file, "Keep the geometry of this case, and vary everything else")
            ->type_name("CASE");
        current_command_->add_flag("--resume", options.resume, "Continue the run in --out, if there is one");

        add_command("sweep", run_sweep_command, "Run every legal combination of flags", "--target embree");
        add_campaign_options();

        add_command("guided", run_guided_command, "Fuzz with libFuzzer choosing the cases",
                    "--target embree --time 10m");
        add_random_campaign_options();
        current_command_
            ->add_option("--inputs", options.guided_inputs, "libFuzzer's corpus; inputs/ in --out by default")
            ->type_name("DIR");

        add_command("merge", run_merge_command, "Make one report of several shards or machines",
                    "shard-1 shard-2 --out night");
        add_input_arguments("DIR", "Output directories of fuzz, sweep, guided or ambiguities");
        add_baseline_option();
        add_output_option();

        add_command("baseline", run_baseline_command,
                    "Add a run's findings to a baseline, and drop those that are gone", "night -o known.json");
        add_input_arguments("DIR", "An output directory")->expected(1);
        current_command_->add_option("-o,--out,--baseline", options.baseline, "The baseline, which need not exist yet")
            ->type_name("FILE")
            ->required();
    }

    void add_case_commands() {
        add_command("predict", run_predict_command, "Show what the specification requires for each ray and primitive",
                    "case.json");
        add_input_arguments("CASE", "A case file")->expected(1);
        add_parsed_option("--api", "pipeline|query", "TraceRay, the default, or RayQuery",
                          [this](const std::string& text) { options.recording.api = parse_name<Api>(text); });
        add_parsed_option("--profile", "dxr|vulkan", "Whose spec; DXR's by default",
                          [this](const std::string& text) { options.recording.profile = parse_name<Profile>(text); });
        current_command_->add_flag("--explain", options.explain,
                                   "Also say why each shader runs or does not, and what each ray nearly hits");
        add_pin_option();
        add_json_option();

        add_command("check", run_check_command, "Check a recorded trace", "case.json trace.json");
        current_command_
            ->add_option_function<std::string>(
                "CASE", [this](const std::string& path) { options.inputs = {path}; }, "A case file")
            ->required()
            ->type_name("");
        current_command_->add_option("TRACE", options.trace, "A trace file")->required()->type_name("");
        add_pin_option();
        add_json_option();

        add_command("replay", run_replay_command, "Run saved cases and check them",
                    "findings/*/case.json --target vulkan");
        add_input_arguments("CASE", "Case files");
        add_target_options("What to run on; may be repeated")->required();
        add_json_option();
        add_parsed_option("--repeat", "N", "Try each case up to N times, in fresh processes",
                          [this](const std::string& text) { options.repeat = parse_count(text, 1, 100'000); });
        add_parsed_option("--rule", "ID", "With --bisect, skip a commit that violates only other rules",
                          [this](const std::string& text) { options.rule = parse_rule(text); });
        current_command_->add_flag("--bisect", options.bisect,
                                   "Exit as `git bisect run` expects: 0 good, 1 bad, 125 cannot tell");
        current_command_->add_option("--trace", options.trace, "Save the last trace")->type_name("FILE");
        current_command_
            ->add_option("--save-shaders", options.shader_directory, "Write the source of each shader that runs")
            ->type_name("DIR");

        add_command("minimize", run_minimize_command, "Minimize a failing case",
                    "case.json --target vulkan -o small.json");
        add_input_arguments("CASE", "A case file")->expected(1);
        add_single_target_options();
        current_command_->add_option("-o,--out", options.out, "The file for the minimized case")
            ->type_name("FILE")
            ->required();

        add_command("report", run_report_command, "Write the report, picture and reproducer of one case as it is",
                    "case.json --target vulkan -o bug");
        add_input_arguments("CASE", "A case file")->expected(1);
        add_single_target_options();
        current_command_->add_option("-o,--out", options.out, "The output directory")->type_name("DIR")->required();

        add_command("import", run_import_command, "Make a case of a mesh, with rays aimed at it",
                    "model.glb -o case.json");
        add_input_arguments("MESH", "A .gltf, .glb or .obj file")->expected(1);
        current_command_->add_option("-o,--out", options.out, "The case file")->type_name("CASE")->required();
    }

    void add_other_commands() {
        add_command("properties", run_properties_command, "Check metamorphic properties on arbitrary floats",
                    "--target dxr --cases 1000");
        add_target_options("What to test; may be repeated");
        add_seed_option();
        add_output_option();
        add_parsed_option("--cases", "N", "For each property; 300 by default", [this](const std::string& text) {
            options.cases = static_cast<int>(parse_count(text, 1, 100'000'000));
        });

        add_command("ambiguities", run_ambiguities_command,
                    "Show where the spec allows two readings, and which one each target takes",
                    "--target embree --target vulkan --time 5m");
        add_target_options(
            fmt::format("What to ask; may be repeated. By default {}", fmt::join(get_target_specs({}), ", ")));
        add_seed_option();
        add_jobs_option();
        add_output_option();
        add_time_option("How long to sample and look for unlisted ambiguities; 20s by default, and 0 for not at all",
                        true);
        current_command_->add_flag("--derive", options.derive, "Search for the separating cases anew");
        add_parsed_option("--hide", "QUESTION", "Treat it as unlisted, to see discovery bring it back",
                          [this](const std::string& text) {
                              options.hidden.add(parse_name<Ambiguity>(text));
                              options.pins.add(parse_name<Ambiguity>(text), InterpretationKind::usual);
                          })
            ->take_all();

        add_command("targets", run_targets_command, "List what can run on this machine, and why the rest cannot", "");
        current_command_->add_flag("--faults", options.faults,
                                   "List the faults that can be planted in the reference target");

        add_command("rules", run_rules_command, "Print the oracle's rules as Markdown", "> rules.md");

        add_command("runner", run_runner_command, "Offer a target over the runner protocol, as to a rayfuzz behind ssh",
                    "--target vulkan");
        current_command_->add_option("-t,--target", options.targets, "What to offer")->required()->expected(1);
    }

    CLI::App* current_command_ = nullptr;
};

ExitStatus run_command_line(int argc, char** argv) {
    CommandLine line;
    const bool bisecting = std::find(argv, argv + argc, std::string_view("--bisect")) != argv + argc;
    const auto fail = [&](ExitStatus status, std::string_view message) {
        spdlog::error("{}", to_printable(message));
        return !bisecting                         ? status
               : status == ExitStatus::cannot_run ? ExitStatus::skip_commit
                                                  : ExitStatus::stop_bisecting;
    };
    try {
        line.app.parse(argc, argv);
        if (line.selected_command == nullptr) {
            fmt::print(stderr, "{}", line.app.help());
            return ExitStatus::bad_input;
        }
        const ExitStatus status = line.selected_command(line.options);
        return std::fflush(stdout) == 0 ? status : fail(ExitStatus::bad_input, "cannot write the results");
    } catch (const CLI::ParseError& error) {
        return error.get_exit_code() == 0 ? static_cast<ExitStatus>(line.app.exit(error))
                                          : fail(ExitStatus::bad_input, fmt::format("{} (see --help)", error.what()));
    } catch (const TargetError& error) {
        return fail(ExitStatus::cannot_run, error.what());
    } catch (const InternalError& error) {
        return fail(ExitStatus::cannot_run,
                    fmt::format("internal error, which is a bug in rayfuzz and not in the driver: {}", error.what()));
    } catch (const Interrupted& error) {
        return fail(ExitStatus::cannot_run, error.what());
    } catch (const std::filesystem::filesystem_error& error) {
        return fail(ExitStatus::bad_input, fmt::format("{}: {}", error.path1().string(), error.code().message()));
    } catch (const std::bad_alloc&) {
        return fail(ExitStatus::bad_input, "the input needs more memory than there is");
    } catch (const std::exception& error) {
        return fail(ExitStatus::bad_input, error.what());
    }
}

}  // namespace
}  // namespace rayfuzz::cli

int main(int argc, char** argv) {  // NOLINT(*-exception-escape)
    if (argc == 2 && argv[1] == std::string_view("worker")) return rayfuzz::serve_supervisor();
    rayfuzz::configure_output();
    spdlog::set_default_logger(spdlog::stderr_color_mt("rayfuzz"));
    // On a terminal, a message first clears the progress line.
    spdlog::set_pattern(rayfuzz::is_stderr_terminal() ? "\r\033[K%^%l%$: %v" : "%l: %v");
    return static_cast<int>(rayfuzz::cli::run_command_line(argc, argv));
}
