#include "fuzzers/guided.h"

#include <atomic>
#include <cmath>

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "base/hash.h"
#include "campaign/corpus.h"
#include "fuzzers/round/round.h"
#include "platform/core/operating_system.h"
#include "platform/files.h"
#include "platform/interrupt.h"
#include "platform/shared_memory.h"

namespace rayfuzz {
namespace {

namespace fs = std::filesystem;

/// Runs the rounds of one job on one target.
class RoundRunner {
public:
    RoundRunner(Job& job, CampaignState& state, const GuidedConfig& config, TargetIndex target)
        : job_(job), state_(state), config_(config), target_(target) {}

    /// Runs libFuzzer for at most `max_time`, or until it finds a failure that no known bug could explain.
    void run_round(Seconds max_time) {
        const RoundSettings settings = make_settings();
        // Suspected duplicates are triaged between rounds. The rounds grow, because each reloads the corpus.
        const Seconds max_triage_delay{std::clamp(state_.clock.get_elapsed_seconds(), 2.0, 600.0)};
        const Seconds time = settings.known_failures.empty() ? max_time : std::min(max_time, max_triage_delay);

        const SharedMemory memory(sizeof(RoundRecord));
        const auto& record = *static_cast<const RoundRecord*>(memory.get_data());
        const Instant start = now();
        std::optional<std::string> error_output;
        try {
            error_output = run_libfuzzer(settings, memory.get_name(), time);
        } catch (const Interrupted&) {
            record_statistics(record);
            throw;
        }
        record_statistics(record);
        if (error_output)
            handle_last_input(settings, record, *error_output, now() - start);
        else if (get_handler().budget.allows_batch())
            suspended_triggers_.clear();
        handle_suspected_duplicates(settings, record);
    }

private:
    Worker& get_worker() { return job_.get_worker(target_); }
    FailureHandler& get_handler() { return job_.get_failure_handler(target_); }

    RoundSettings make_settings() {
        const auto locked = state_.data.lock();
        RoundSettings settings{.pins = get_worker().get_settings().pins,
                               .avoided = locked->findings.get_avoided_triggers(target_)};
        for (const DuplicateFilter& filter : locked->findings.get_duplicate_filters(target_))
            settings.known_failures.push_back({filter.trigger, filter.rules});
        for (const Features trigger : settings.avoided) {
            if (std::ranges::count(suspended_triggers_, trigger) == 0) settings.revisited.push_back(trigger);
        }
        return settings;
    }

    /// Returns the end of libFuzzer's error output if it fails.
    std::optional<std::string> run_libfuzzer(const RoundSettings& settings, const std::string& record_name,
                                             Seconds time) {
        static std::atomic<std::uint64_t> round_count{0};
        Worker& worker = get_worker();
        Environment environment = worker.get_settings().environment;
        environment["RAYFUZZ_HARNESS"] = worker.get_spec();
        environment[round_record_variable] = record_name;
        const Seconds timeout = 2 * worker.get_settings().timeout.value_or(worker.get_info().timeout);
        // With thousands of coverage features, the entropic schedule would take most of the time.
        ChildProcess fuzzer({config_.executable.string(),
                             fmt::format("-seed={}", mix_hash(config_.seed, round_count++) % UINT32_MAX + 1),
                             fmt::format("-max_total_time={:.0f}", std::ceil(time.count())),
                             fmt::format("-timeout={:.0f}", std::ceil(timeout.count())),
                             fmt::format("-rss_limit_mb={}", worker.get_info().memory_limit_bytes >> 20),
                             fmt::format("-max_len={}", RecordedInput::max_size),
                             fmt::format("-exact_artifact_path={}", is_windows ? "NUL" : "/dev/null"), "-len_control=0",
                             "-entropic=0", "-detect_leaks=0", "-verbosity=0", config_.corpus_directory.string()},
                            environment);
        fuzzer.set_timeout(time + 20 * timeout);
        fuzzer.send(serialization::encode(settings));
        if (fuzzer.wait_for_exit() == 0) return std::nullopt;
        // Ctrl-C reaches libFuzzer too.
        if (is_interrupted()) throw Interrupted();
        return fuzzer.get_stderr_tail();
    }

    void record_statistics(const RoundRecord& record) {
        job_.finish_scenes(target_, {}, {.counters = record.counters});
        state_.data.lock()->run.targets[target_].failures_not_triaged += record.suspected_duplicate_count;
        const auto& name = record.instrumented_library;
        const std::string library(name.begin(), std::ranges::find(name, '\0'));
        if (!library.empty() && !std::exchange(has_logged_library_, true))
            spdlog::info("{}: following the coverage of {:?}", get_worker().get_spec(), library);
    }

    void handle_last_input(const RoundSettings& settings, const RoundRecord& record, const std::string& error_output,
                           Seconds round_time) {
        const auto input = record.current_input.get_bytes();
        if (!input) throw TargetError("libFuzzer failed: " + error_output);
        // A known crash would end every round early.
        if (const std::optional<Features> trigger = settings.get_revisited_trigger(*input)) {
            suspended_triggers_.push_back(*trigger);
            get_handler().budget.add_batch_time(round_time);
        }
        const Batch batch{settings.generate_case(*input, get_worker().get_info().capabilities)};
        std::vector<Failure> failures = get_worker().run_cases(batch).get_failures();
        // A sanitizer reports errors that an uninstrumented worker survives.
        if (failures.empty())
            failures.push_back({.kind = FailureKind::crash,
                                .rule = Rule::target_crash,
                                .message = "only under libFuzzer: " + error_output});
        get_handler().handle_failures(batch, failures, Source::generated);
    }

    /// The handler counts again each failure that it does not triage.
    void handle_suspected_duplicates(const RoundSettings& settings, const RoundRecord& record) {
        for (const RecordedInput& suspected_duplicate : record.suspected_duplicates) {
            const auto input = suspected_duplicate.get_bytes();
            if (!input || now() > state_.clock.get_end()) continue;
            const Batch batch{settings.generate_case(*input, get_worker().get_info().capabilities)};
            const std::vector<Failure> failures = get_worker().run_cases(batch).get_failures();
            if (failures.empty()) continue;
            --state_.data.lock()->run.targets[target_].failures_not_triaged;
            get_handler().handle_failures(batch, failures, Source::generated);
        }
    }

    Job& job_;
    CampaignState& state_;
    const GuidedConfig& config_;
    TargetIndex target_;
    std::vector<Features> suspended_triggers_;  ///< These are not revisited until a round has run for its whole time.
    bool has_logged_library_ = false;
};

}  // namespace

fs::path find_libfuzzer_executable() {
    fs::path path = get_executable_path();
    path.replace_filename(is_windows ? "rayfuzz-libfuzzer.exe" : "rayfuzz-libfuzzer");
    if (!fs::exists(path))
        throw TargetError(fmt::format("there is no {}, which is built only if the compiler supports -fsanitize=fuzzer",
                                      path.string()));
    return path;
}

void seed_libfuzzer_corpus(const fs::path& corpus_directory) {
    if (!list_directory(corpus_directory).empty()) return;
    fs::create_directories(corpus_directory);
    for (const auto& [path, bytes] : get_corpus_files()) {
        if (path.starts_with("seeds/")) write_file(corpus_directory / fs::path(path).filename(), bytes);
    }
}

void explore_guided(Job& job, CampaignState& state, const GuidedConfig& guided_config) {
    static std::atomic<std::size_t> next_target{0};
    const Seconds time_per_target = (state.clock.get_end() - now()) / guided_config.target_count;
    std::map<TargetIndex, RoundRunner> runners;
    for (std::size_t idle_count = 0; idle_count < guided_config.target_count;) {
        const TargetIndex target = next_target++ % guided_config.target_count;
        idle_count = state.has_work(target) ? 0 : idle_count + 1;
        if (idle_count > 0) continue;
        RoundRunner& runner = runners.try_emplace(target, job, state, guided_config, target).first->second;
        job.run_timed(target, Activity::other, [&] {
            try {
                runner.run_round(std::max(std::min(state.clock.get_end() - now(), time_per_target), Seconds(1)));
            } catch (const ChildProcessError& error) {
                throw TargetError(fmt::format("rayfuzz-libfuzzer {}", error.what()));
            }
        });
    }
}

}  // namespace rayfuzz
