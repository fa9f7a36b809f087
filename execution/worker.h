// The supervisor's side of a worker process, which isolates a target.
#pragma once

#include <functional>

#include "base/internal_error.h"
#include "execution/executor.h"
#include "execution/worker_process.h"

namespace rayfuzz {

struct WorkerSettings {
    std::string target;  ///< "NAME[:OPTIONS]".
    Pins pins;
    std::optional<Seconds> timeout;  ///< Overrides the target's own timeout.
    Environment environment;
    /// The device and driver of the first start. A start on any other fails with TargetError.
    std::optional<std::string> device_identity;
};

/// The process is started when it is needed, and again after each crash or hang. Every method throws InputError if the
/// target's name or options are wrong, and InternalError if rayfuzz's own code fails in the worker.
class Worker final : public Executor {
public:
    explicit Worker(WorkerSettings settings) : settings_(std::move(settings)), checker_(settings_.pins) {}

    const std::string& get_spec() const override { return settings_.target; }
    const TargetInfo& get_info() override;
    const Pins& get_pins() const override { return settings_.pins; }
    /// Another worker with these settings starts on the same driver without searching for it.
    const WorkerSettings& get_settings() const { return settings_; }

    /// Starts the target. Throws TargetError if it has no device, or is a runner that does not speak the protocol.
    void require_working();

    /// Generates, runs and checks the scenes in the worker process. Only the result crosses the pipe.
    BatchResult run_request(const BatchRequest& request);

    ExecutionResult run_cases(std::span<const Case> cases, double timeout_divisor = 1) override;
    std::vector<ShaderSourceFile> get_shader_sources(const Case& scene);
    void stop() override { process_.reset(); }

private:
    TargetInfo launch_process(const Environment& environment);
    void start();
    void restart();
    /// Takes effect with the next process.
    void stop_using_driver_caches();
    /// Sends `request`, and returns the result with `timing.restart` set. If the worker responds, `decode` converts
    /// the response to the result. Otherwise the result has the crash or hang as its only failure.
    BatchResult send_request(const std::string& request, double timeout_divisor,
                             const std::function<BatchResult(std::string_view)>& decode);
    /// Like `send_request`, but on hardware the device reset guard decides when and how often the request is sent.
    BatchResult send_guarded_request(const std::string& request, double timeout_divisor,
                                     const std::function<BatchResult(std::string_view)>& decode);
    /// Returns the crash or hang that `description` describes, and stops the process.
    Failure make_fatal_failure(FailureKind kind, const std::string& description);

    WorkerSettings settings_;
    Checker checker_;
    std::optional<TargetInfo> info_;
    std::unique_ptr<WorkerProcess> process_;
    /// From the first restart on, the next process starts while the current one works.
    std::unique_ptr<WorkerProcess> spare_process_;
    std::optional<std::uint64_t> reset_count_;  ///< Of the device reset guard, when the last request was sent.
    bool is_reproducing_reset_ = false;  ///< Whether the cases in progress come from a batch that reset the device.
};

}  // namespace rayfuzz
