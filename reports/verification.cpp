#include "reports/verification.h"

#include <fmt/format.h>

#include "base/names.h"
#include "base/text.h"
#include "platform/core/environment.h"
#include "platform/core/operating_system.h"
#include "platform/temporary_directory.h"
#include "reports/finding_report.h"
#include "reports/reproducer.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

namespace fs = std::filesystem;
using Status = ReproducerResult::Status;

constexpr int cannot_run_status = 2;
constexpr int first_signal_status = 128;
constexpr Seconds build_timeout{120};
constexpr std::string_view deadline_message = "the run had no time left for it";

/// Returns why the reproducers of `finding` must not or cannot be run on this machine.
std::optional<std::string> find_verification_obstacle(const Finding& finding, const TargetInfo& target) {
    const std::string_view name = get_target_name(finding.target_description.name);
    if (!name.starts_with("vulkan") && !name.starts_with("dxr") && name != "embree")
        return "the target is not a Vulkan, D3D12 or Embree implementation on this machine";
    if (target.is_hardware && (finding.failure.is_device_lost || finding.failure.kind == FailureKind::hang))
        return "it would reset the GPU";
    if (is_windows) return "build.sh needs a POSIX shell";
    return std::nullopt;
}

/// Adds the driver that the target's options select, and the tools that rayfuzz was built with as a fallback.
Environment make_reproducer_environment(Environment environment, std::string_view spec, const TargetInfo& target) {
    const auto get_variable = [&](const char* name) {
        return environment.contains(name) ? environment[name] : get_environment_variable(name).value_or("");
    };
    const auto set_default = [&](const char* name, const std::string& value) {
        if (get_variable(name).empty()) environment[name] = value;
    };
    const std::string driver = find_target_option(spec, "driver");
    if (const std::string manifest = driver.empty() ? target.fallback_driver : driver; !manifest.empty())
        environment["VK_DRIVER_FILES"] = environment["VK_ICD_FILENAMES"] = fs::absolute(manifest).string();
    if (const fs::path runtime = find_target_option(spec, "runtime"); runtime.has_parent_path())
        environment["LD_LIBRARY_PATH"] =
            fs::absolute(runtime).parent_path().string() + ":" + get_variable("LD_LIBRARY_PATH");
    set_default("LP_NUM_THREADS", "0");
    set_default("XDG_RUNTIME_DIR", fs::temp_directory_path().string());
    if (const fs::path compiler = RAYFUZZ_BUILD_COMPILER; fs::exists(compiler)) {
        // Some compilers add their own libraries as an RPATH, which would take precedence over those of the driver.
        if (get_variable("CXX").empty()) set_default("CXXFLAGS", "-Wl,--enable-new-dtags");
        set_default("CXX", compiler.string());
        environment["PATH"] = get_variable("PATH") + ":" + compiler.parent_path().string();
    }
    if (fs::exists(RAYFUZZ_BUILD_DIRECTX_HEADERS)) set_default("DIRECTX_HEADERS", RAYFUZZ_BUILD_DIRECTX_HEADERS);
    return environment;
}

struct ScriptResult {
    std::optional<int> status;  ///< Empty after a timeout.
    std::string output;

    /// Returns the first line of `output` that contains one of `words`, or else its last line.
    std::string find_line(std::initializer_list<std::string_view> words) const {
        const std::string_view text = trim_text(output);
        std::size_t position = text.size();
        for (const std::string_view word : words) position = std::min(position, text.find(word));
        const std::size_t start = text.rfind('\n', position) + 1;
        constexpr std::size_t max_length = 200;
        return std::string(text.substr(start, std::min(text.find('\n', position) - start, max_length)));
    }
};

class ReproducerRunner {
public:
    ReproducerRunner(const Finding& finding, Environment environment, const TargetInfo& target, Instant deadline)
        : failure_(finding.failure),
          environment_(std::move(environment)),
          timeout_(target.timeout),
          deadline_(deadline) {}

    /// Builds and runs the program in `directory`. For a shader compiler's bug, building is the whole test.
    void run_program(const fs::path& directory, ReproducerResult& result) const {
        const ScriptResult build =
            run_script(directory, "sh build.sh", failure_.is_compiler_failure ? timeout_ : build_timeout);
        if (failure_.is_compiler_failure) {
            classify(build, result);
        } else if (build.status != 0) {
            result.status = Status::not_run;
            result.detail = "it could not be built: " + build.find_line({"Cannot run", "error"});
        } else {
            classify(run_script(directory, "exec ./repro", timeout_), result);
        }
    }

    ReproducerResult run_amber_script(const fs::path& directory, const std::string& shaders) const {
        ReproducerResult result{.file = "repro.amber", .shaders = shaders};
        ScriptResult run = run_script(directory,
                                      "command -v amber > /dev/null || { echo 'amber is not on the PATH'; exit 2; }\n"
                                      "exec amber -d -v 1.2 -t spv1.4 repro.amber",
                                      timeout_);
        // Amber exits with 1 after any error, and may crash in its cleanup after it has printed the verdict.
        if (run.output.find("Verifier failed") != std::string::npos)
            run.status = 1;
        else if (run.status == 1)
            run.status = cannot_run_status;
        classify(run, result);
        return result;
    }

private:
    /// Throws Cancelled at the deadline.
    ScriptResult run_script(const fs::path& directory, const std::string& script, Seconds timeout) const {
        if (now() >= deadline_) throw Cancelled();
        ChildProcess process({"sh", "-c", "cd \"$0\" || exit 2\nulimit -c 0\n" + script, directory.string()},
                             environment_);
        process.set_timeout(timeout);
        process.set_cancellation_test([this] { return now() >= deadline_; });
        ScriptResult result;
        try {
            result.status = process.wait_for_exit();
        } catch (const ChildProcessError& error) {
            if (!error.timed_out) throw;
        }
        result.output = std::string(process.get_unread_output()) + process.get_stderr_tail();
        return result;
    }

    void classify(const ScriptResult& run, ReproducerResult& result) const {
        const auto get_status = [](bool is_reproduced) {
            return is_reproduced ? Status::reproduced : Status::not_reproduced;
        };
        if (!run.status) {
            result.status = get_status(failure_.kind == FailureKind::hang);
            result.detail = "it timed out";
        } else if (*run.status > first_signal_status) {
            result.status = get_status(failure_.kind == FailureKind::crash);
            result.detail = fmt::format("it ended with signal {}", *run.status - first_signal_status);
        } else {
            result.status = *run.status >= cannot_run_status ? Status::not_run : get_status(*run.status == 1);
            result.detail = *run.status == 0 ? "" : run.find_line({"FAIL", "Cannot run", "Verifier failed"});
        }
    }

    const Failure& failure_;
    Environment environment_;
    Seconds timeout_;
    Instant deadline_;
};

}  // namespace

void verify_reproducer(Finding& finding, const Environment& worker_environment, const TargetInfo& target,
                       Instant deadline) {
    std::vector<ReproducerResult>& results = finding.reproducer_results;
    results = {{.file = finding.failure.is_compiler_failure ? "build.sh" : "repro.cpp",
                .detail = std::string(deadline_message)}};
    if (const std::optional<std::string> obstacle = find_verification_obstacle(finding, target)) {
        results[0].detail = *obstacle;
        return;
    }
    if (finding.batch.size() > 1 || now() >= deadline) return;

    const std::string& spec = finding.target_description.name;
    const ReproducerRunner runner(finding, make_reproducer_environment(worker_environment, spec, target), target,
                                  deadline);
    const RayComparison comparison = compare_ray(finding);
    const bool has_shaders = get_target_name(spec) != "embree";
    try {
        for (const auto level : get_all_values<shaders::SpecializationLevel>()) {
            const Files files = render_reproducer_files(comparison, finding.target_description, format_title(finding),
                                                        finding.failure, level);
            if (files.empty()) return results.clear();
            const TemporaryDirectory directory("rayfuzz-reproducer-");
            write_files(directory.get_path(), files);
            ReproducerResult result{.file = results[0].file,
                                    .shaders = has_shaders ? std::string(get_name(level)) : ""};
            runner.run_program(directory.get_path() / "repro", result);
            // A level that cannot run says less than an earlier one that ran.
            if (result.status != Status::not_run || results[0].status == Status::not_run) results[0] = result;
            if (result.status == Status::reproduced && files.contains("repro/repro.amber"))
                results.push_back(runner.run_amber_script(directory.get_path() / "repro", result.shaders));
            if (result.status != Status::not_reproduced || !has_shaders) return;
        }
    } catch (const Cancelled&) {
        if (results[0].status == Status::not_reproduced)
            results[0].detail = "less specialized shaders were not tried, for lack of time";
    } catch (const ChildProcessError& error) {
        results[0].detail = fmt::format("the shell {}", error.what());
    } catch (const fs::filesystem_error& error) {
        results[0].detail = error.what();
    }
}

}  // namespace rayfuzz
