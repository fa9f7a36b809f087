#include "targets/exec/exec.h"

#include <filesystem>

#include <fmt/format.h>

#include "base/input_error.h"
#include "base/json_limits.h"
#include "platform/child_process.h"
#include "platform/core/api_call.h"
#include "targets/protocol/protocol.h"

namespace rayfuzz {
namespace {

// A `command` that is the path of a file is executed directly, so that spaces in it need no quoting.
std::vector<std::string> get_command_arguments(std::string_view command) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(command, ignored)) return {std::filesystem::absolute(command).string()};
    return make_shell_command(command);
}

void omit_instance_ids(std::span<Trace> traces) {
    for (Trace& trace : traces) {
        for (Event& event : trace.events) event.has.remove(Field::instance_id);
    }
}

class ExecTarget final : public Target {
public:
    explicit ExecTarget(std::string_view command)
        : runner_(get_command_arguments(command), {}, ChildProcess::StderrMode::inherit) {
        run_exchange("hello", [&] { hello_ = protocol::read_hello(receive_line()); });
    }

    ~ExecTarget() override {
        runner_.set_timeout(Seconds(1));
        try {
            runner_.wait_for_exit();
        } catch (const std::exception&) {  // NOLINT(*-empty-catch): ~ChildProcess kills the runner
        }
    }

    const TargetInfo& info() const override { return hello_.info; }

    void run(std::span<const Case> cases, std::span<Trace> traces) override {
        Batch reduced_cases;
        const Features removed_features =
            hello_.removed_features.empty() ? Features{} : get_features(cases) & hello_.removed_features;
        if (!removed_features.empty()) {
            reduced_cases.assign(cases.begin(), cases.end());
            for (Case& scene : reduced_cases) {
                for (const Feature feature : removed_features.values()) remove_feature(scene, feature);
            }
            cases = reduced_cases;
        }
        start_phase();
        const std::string request = protocol::write_request(cases, hello_.binary);
        end_phase(&PhaseTimes::pack);
        TargetStatistics runner_statistics;
        const ApiCallScope scope("runner request");
        run_exchange("reply", [&] {
            runner_.send(request);
            runner_statistics = protocol::read_reply(
                receive_line(), [&](std::size_t size) { return runner_.receive(size); }, info().capabilities.recording,
                cases, traces);
        });
        // The runner saw instance ids of 0, so any that it logged do not belong to the original cases.
        if (removed_features.has(Feature::reads_instance_id)) omit_instance_ids(traces);
        const Seconds total_time = end_phase(&PhaseTimes::trace);
        const Seconds compile_time = std::min(total_time, runner_statistics.times.compile);
        move_phase_time(compile_time, &PhaseTimes::trace, &PhaseTimes::compile);
        move_phase_time(std::min(total_time - compile_time, runner_statistics.times.build), &PhaseTimes::trace,
                        &PhaseTimes::build);
        count_compiled_programs(runner_statistics.compiled_program_count);
    }

private:
    const std::string& receive_line() { return line_ = runner_.receive_line(limits::file_bytes); }

    void run_exchange(std::string_view message_name, const std::function<void()>& exchange) {
        try {
            exchange();
        } catch (const ChildProcessError& error) {
            throw TargetError(fmt::format("the runner {} before its {}", error.what(), message_name));
        } catch (const InputError& error) {
            throw TargetError(fmt::format("the runner's {} is malformed: {:.300}. It begins {:?}", message_name,
                                          error.what(), line_.substr(0, 60)),
                              malformed_reply_call);
        }
    }

    ChildProcess runner_;
    protocol::Hello hello_;
    std::string line_;
};

}  // namespace

std::unique_ptr<Target> open_exec_target(std::string_view command) {
    if (command.empty()) throw InputError("write exec:COMMAND");
    return std::make_unique<ExecTarget>(command);
}

}  // namespace rayfuzz
