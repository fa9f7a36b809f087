#pragma once

#include "execution/batch.h"
#include "targets/target.h"

namespace rayfuzz {

struct ExecutionResult {
    std::vector<Trace> traces;  ///< Empty after a crash or hang.
    BatchResult batch_result;

    const std::vector<Failure>& get_failures() const { return batch_result.failures; }
    /// Returns whether the device only compiled the programs, so that the traces are no evidence of anything.
    bool is_compile_only() const { return batch_result.compiled_only_scene_count > 0; }
    bool is_fatal() const { return batch_result.is_fatal(); }
};

/// Runs cases on one target and checks them. A crash or hang of the target is a result and not an error. Every method
/// throws TargetError if the target cannot be started.
class Executor {
public:
    virtual ~Executor() = default;

    /// Returns the target as the user wrote it: "NAME[:OPTIONS]".
    virtual const std::string& get_spec() const = 0;
    virtual const TargetInfo& get_info() = 0;
    /// Returns the interpretations by which traces are checked.
    virtual const Pins& get_pins() const = 0;

    /// The timeout for a hang is divided by `timeout_divisor`.
    virtual ExecutionResult run_cases(std::span<const Case> cases, double timeout_divisor = 1) = 0;

    /// Discards the target's state, so that the next run starts in a new process.
    virtual void stop() = 0;

    TargetDescription get_description() { return {get_spec(), get_info().device, get_info().driver}; }

    /// Returns why the target cannot run `cases`, if it cannot.
    std::optional<std::string> find_obstacle(std::span<const Case> cases) {
        for (const Case& scene : cases) {
            if (auto reason = get_info().capabilities.obstacle(scene)) return reason;
        }
        return std::nullopt;
    }
};

}  // namespace rayfuzz
