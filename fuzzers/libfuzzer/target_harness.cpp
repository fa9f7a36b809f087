#include <fmt/format.h>

#include "base/internal_error.h"
#include "fuzzers/libfuzzer/guidance.h"
#include "fuzzers/libfuzzer/harness.h"
#include "fuzzers/round/round.h"
#include "oracle/check.h"
#include "platform/core/environment.h"
#include "platform/core/standard_streams.h"
#include "platform/shared_memory.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

class TargetHarness {
public:
    explicit TargetHarness(std::string_view target) {
        if (const std::optional<std::string> name = get_environment_variable(round_record_variable)) join_round(*name);
        // libFuzzer would keep reading the counters of a driver that the Vulkan loader has unloaded.
        set_environment_variable("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1");
        target_ = open_target(target);
        const std::string library = find_instrumented_library();
        library.copy(record_->instrumented_library.data(), record_->instrumented_library.size() - 1);
        has_driver_coverage_ = !library.empty();
    }

    void run(std::span<const std::uint8_t> input) {
        const Capabilities& capabilities = target_->info().capabilities;
        const Case scene = settings_.generate_case(input, capabilities);
        if (capabilities.obstacle(scene)) return;
        record_->current_input.assign(input);
        target_->run({&scene, 1}, {&trace_, 1});
        if (!is_compile_only(trace_)) check_trace(input, scene);
        record_->current_input.reset();
    }

private:
    void join_round(const std::string& record_name) {
        record_ = static_cast<RoundRecord*>(open_shared_memory(record_name, sizeof(RoundRecord)));
        if (record_ == nullptr) throw InternalError("cannot open the shared memory " + record_name);
        redirect_stdout();  // This also makes stdin binary.
        std::string bytes;
        for (int byte = std::getchar(); byte != EOF; byte = std::getchar()) bytes += static_cast<char>(byte);
        settings_ = serialization::decode<RoundSettings>(bytes);
        checker_ = Checker(settings_.pins);
    }

    void check_trace(std::span<const std::uint8_t> input, const Case& scene) {
        CoverageCounters counters;
        const std::vector<Violation> violations =
            checker_.check(scene, trace_, counters, Checker::ViolationFilter::first_of_each_rule);
        counters.add_features(get_features(scene), counters.rays_checked);
        record_->counters += counters;
        // The oracle's counters would fill the corpus with inputs that reach nothing new in the driver.
        if (!has_driver_coverage_) report_oracle_coverage(counters);

        std::size_t known_failure_index = 0;
        for (const Violation& violation : violations) {
            const auto known = std::ranges::find_if(settings_.known_failures, [&](const KnownFailure& failure) {
                return counters.features.includes(failure.trigger) && failure.rules.has(violation.rule);
            });
            if (known == settings_.known_failures.end()) {
                fmt::print(stderr, "ray {} violates {}: {}\n", violation.ray, get_description(violation.rule).id,
                           violation.message);
                std::abort();
            }
            known_failure_index = static_cast<std::size_t>(known - settings_.known_failures.begin());
        }
        if (!violations.empty()) record_->add_suspected_duplicate(input, known_failure_index, violations.back().rule);
    }

    RoundSettings settings_;
    RoundRecord private_record_;  ///< For a run without `guided`.
    RoundRecord* record_ = &private_record_;
    std::unique_ptr<Target> target_;
    bool has_driver_coverage_ = false;
    Checker checker_;
    Trace trace_;
};

}  // namespace

Harness make_target_harness(std::string_view target) {
    return [harness = std::make_shared<TargetHarness>(target)](std::span<const std::uint8_t> input) {
        harness->run(input);
    };
}

}  // namespace rayfuzz
