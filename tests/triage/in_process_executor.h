#pragma once

#include "execution/executor.h"
#include "targets/reference/reference.h"

namespace rayfuzz::test {

/// Runs the reference target in this process. `inject_failure` can replace the result of a batch with a failure.
class InProcessExecutor final : public Executor {
public:
    explicit InProcessExecutor(std::string_view options = "")
        : spec_("reference:" + std::string(options)), target_(open_reference_target(options)) {}

    const std::string& get_spec() const override { return spec_; }
    const TargetInfo& get_info() override { return target_->info(); }
    const Pins& get_pins() const override { return pins_; }
    void stop() override { ++restart_count; }

    ExecutionResult run_cases(std::span<const Case> cases, double /*timeout_divisor*/ = 1) override {
        ++run_count;
        if (std::optional<Failure> failure = inject_failure(cases)) {
            failure->scene = static_cast<std::uint32_t>(cases.size() - 1);
            return {.batch_result = {.failures = {*failure}}};
        }
        ExecutionResult result{std::vector<Trace>(cases.size())};
        target_->run(cases, result.traces);
        result.batch_result = check_traces(checker_, cases, result.traces);
        return result;
    }

    std::function<std::optional<Failure>(std::span<const Case>)> inject_failure = [](std::span<const Case>) {
        return std::nullopt;
    };
    int run_count = 0, restart_count = 0;

private:
    std::string spec_;
    std::unique_ptr<Target> target_;
    Pins pins_;
    Checker checker_;
};

inline Failure make_crash(std::string api_call, std::vector<std::string> stack) {
    return {.kind = FailureKind::crash,
            .rule = Rule::target_crash,
            .api_call = std::move(api_call),
            .stack = std::move(stack)};
}

}  // namespace rayfuzz::test
