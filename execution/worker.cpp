#include "execution/worker.h"

#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "execution/device_reset_guard.h"
#include "execution/shader_cache.h"
#include "execution/worker_messages.h"
#include "platform/interrupt.h"
#include "targets/exec/exec.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

std::string format_device_identity(const TargetInfo& info) {
    return fmt::format("{} ({}{}{})", info.device, info.driver, info.device_id.empty() ? "" : ", id ", info.device_id);
}

Case make_trivial_scene() {
    const Geometry triangle{.triangles = {{{{{-1, -1, 1}, {-1, 3, 1}, {3, -1, 1}}}}}};
    return {.blas = {{{triangle}}}, .instances = {{.blas = 0}}, .rays = {{.direction = {0, 0, 1}, .reads = {}}}};
}

}  // namespace

const TargetInfo& Worker::get_info() {
    if (!info_) settings_.device_identity ? restart() : start();
    return *info_;  // NOLINT(*-unchecked-optional-access)
}

void Worker::require_working() {
    get_info();
    if (get_target_name(get_spec()) != "exec") return;
    // Any other failure of this scene is a bug of the target, which the campaign reports.
    const ExecutionResult result = run_cases(std::array{make_trivial_scene()});
    if (result.is_fatal() && result.get_failures()[0].api_call == malformed_reply_call)
        throw TargetError(result.get_failures()[0].message);
}

TargetInfo Worker::launch_process(const Environment& environment) {
    const auto make_error = [&](const std::string& description) {
        return TargetError(process_ ? std::exchange(process_, {})->append_stderr_tail(description) : description);
    };
    try {
        process_ = std::exchange(spare_process_, {});
        if (!process_) process_ = std::make_unique<WorkerProcess>(settings_.target, settings_.pins, environment);
        const Seconds timeout = settings_.timeout.value_or(TargetInfo{}.timeout);
        process_->set_timeout(timeout);
        auto info = serialization::decode<TargetInfo>(process_->receive_response(timeout));
        // A runner may hold its device exclusively.
        if (info_ && get_target_name(get_spec()) != "exec")
            spare_process_ = std::make_unique<WorkerProcess>(settings_.target, settings_.pins, environment);
        return info;
    } catch (const ChildProcessError& error) {
        const CrashReport report = process_ ? process_->read_crash_report() : CrashReport{};
        std::string description = fmt::format("it {} while starting", error.what());
        if (!report.api_call.empty()) description += ", in " + report.api_call;
        if (!report.stack.empty()) description += ", at " + report.stack[0];
        throw make_error(description);
    } catch (const TargetError& error) {
        throw make_error(error.what());
    } catch (const InternalError& error) {
        // A failed start is never a finding, and it must not prevent other targets from running.
        throw make_error(error.what());
    }
}

void Worker::start() {
    Environment environment = settings_.environment;
    if (!settings_.device_identity) environment.merge(get_temporary_shader_cache_environment());
    TargetInfo info = launch_process(environment);
    // A GPU driver starts quickly without a shader cache, so it gets the user's setting.
    const Environment required_environment = info.is_compile_only ? disable_driver_caches(settings_.environment)
                                             : info.is_hardware   ? settings_.environment
                                                                  : environment;
    if (environment != required_environment) {
        environment = required_environment;
        info = launch_process(environment);
    }
    const std::string identity = format_device_identity(info);
    if (settings_.device_identity.value_or(identity) != identity) {
        stop();
        spare_process_.reset();
        throw TargetError(fmt::format("it restarted on {} instead of {}", identity, *settings_.device_identity));
    }
    if (!info.fallback_driver.empty()) environment["VK_DRIVER_FILES"] = info.fallback_driver;
    settings_.environment = std::move(environment);
    settings_.device_identity = identity;
    if (!info_) info_ = std::move(info);
}

// A device can be unavailable for a moment after a crash, so a failed start is retried.
void Worker::restart() {
    for (const Seconds pause : {Seconds(0.5), Seconds(3)}) {
        try {
            start();
            return;
        } catch (const TargetError&) {
            sleep_unless_interrupted(pause);
        }
    }
    start();
}

void Worker::stop_using_driver_caches() {
    const Environment previous = std::exchange(settings_.environment, disable_driver_caches(settings_.environment));
    if (previous != settings_.environment) spare_process_.reset();
}

Failure Worker::make_fatal_failure(FailureKind kind, const std::string& description) {
    return {.kind = kind,
            .rule = kind == FailureKind::hang ? Rule::target_hang : Rule::target_crash,
            .message = std::exchange(process_, {})->append_stderr_tail(description)};
}

// A worker can die outside any driver call because of an earlier batch, for example if the driver corrupted the heap
// or leaked memory. So that is an internal error only if it happens again in a fresh process, with the full timeout.
BatchResult Worker::send_request(const std::string& request, double timeout_divisor,
                                 const std::function<BatchResult(std::string_view)>& decode) {
    const Instant first_start = now();
    for (bool is_retry = false;; is_retry = true) {
        if (!process_) info_ ? restart() : start();
        const Seconds timeout = settings_.timeout.value_or(get_info().timeout);
        const Seconds restart_time = now() - first_start;
        Failure failure;
        try {
            process_->set_timeout(timeout);
            if (reset_count_)
                process_->set_cancellation_test(
                    [count = *reset_count_] { return get_device_reset_guard().get_reset_count() != count; });
            process_->send(request);
            BatchResult result = decode(process_->receive_response(is_retry ? timeout : timeout / timeout_divisor));
            result.timing.restart = restart_time;
            result.was_retried = is_retry;
            return result;
        } catch (const ChildProcessError& error) {
            CrashReport report = process_->read_crash_report();
            failure =
                make_fatal_failure(error.timed_out ? FailureKind::hang : FailureKind::crash,
                                   fmt::format("the {} {}", report.is_internal ? "worker" : "target", error.what()));
            if (report.is_internal && !is_retry) continue;
            if (report.is_internal)
                throw InternalError(fmt::format("rayfuzz failed outside any driver call: {}. Stack: [{}]",
                                                failure.message, fmt::join(report.stack, ", ")));
            failure.api_call = std::move(report.api_call);
            failure.stack = std::move(report.stack);
        } catch (const ShaderCompilerError& error) {
            // The driver has not seen the program, so the process can go on.
            failure = {.kind = FailureKind::crash,
                       .rule = Rule::target_crash,
                       .message = error.what(),
                       .api_call = error.api_call,
                       .is_compiler_failure = true};
        } catch (const TargetError& error) {
            failure = make_fatal_failure(FailureKind::crash, error.what());
            failure.api_call = error.api_call;
            if (const auto* loss = dynamic_cast<const DeviceLostError*>(&error)) {
                failure.is_device_lost = true;
                failure.diagnostics = loss->diagnostics;
            }
        } catch (const InternalError&) {
            stop();
            throw;
        }
        if (get_info().is_hardware && failure.is_in_pipeline_creation()) stop_using_driver_caches();
        return {.failures = {std::move(failure)}, .timing = {.restart = now() - first_start}, .was_retried = is_retry};
    }
}

BatchResult Worker::send_guarded_request(const std::string& request, double timeout_divisor,
                                         const std::function<BatchResult(std::string_view)>& decode) {
    if (!get_info().is_hardware) return send_request(request, timeout_divisor, decode);
    const auto attempt = [&](std::uint64_t reset_count) -> std::optional<BatchResult> {
        // A reset can remove the device of an idle worker too.
        if (std::exchange(reset_count_, reset_count).value_or(0) != reset_count) {
            stop();
            spare_process_.reset();
        }
        try {
            return send_request(request, timeout_divisor, decode);
        } catch (const Cancelled&) {
            // Ending the process takes its work off the device, where it could cause another reset.
            stop();
            return std::nullopt;
        }
    };
    BatchResult result = get_device_reset_guard().run(attempt, is_reproducing_reset_);
    is_reproducing_reset_ |= is_device_reset(result);
    return result;
}

BatchResult Worker::run_request(const BatchRequest& request) {
    // The campaign runs the scenes of a failed batch one at a time, so a larger request starts something new.
    if (request.range.count > 1) is_reproducing_reset_ = false;
    return send_guarded_request(encode_message(Tag::generate, request), 1, serialization::decode<BatchResult>);
}

ExecutionResult Worker::run_cases(std::span<const Case> cases, double timeout_divisor) {
    ExecutionResult result;
    result.batch_result =
        send_guarded_request(encode_message(Tag::run, cases), timeout_divisor, [&](std::string_view bytes) {
            auto unchecked_result = serialization::take<BatchResult>(bytes);
            result.traces = serialization::decode<std::vector<Trace>>(bytes);
            return check_traces(checker_, cases, result.traces, std::move(unchecked_result));
        });
    if (result.is_fatal()) result.batch_result.failures[0].scene = static_cast<std::uint32_t>(cases.size() - 1);
    return result;
}

std::vector<ShaderSourceFile> Worker::get_shader_sources(const Case& scene) {
    std::vector<ShaderSourceFile> sources;
    const BatchResult result = send_request(encode_message(Tag::shader_sources, scene), 1, [&](std::string_view bytes) {
        sources = serialization::decode<std::vector<ShaderSourceFile>>(bytes);
        return BatchResult{};
    });
    if (result.is_fatal()) throw TargetError(result.failures[0].message);
    return sources;
}

}  // namespace rayfuzz
