// Inside a worker process.
#include <atomic>

#include <fmt/format.h>

#include "execution/worker_messages.h"
#include "platform/core/standard_streams.h"
#include "platform/crash/crash_handler.h"
#include "platform/process.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

std::atomic<std::uint64_t> memory_limit{TargetInfo{}.memory_limit_bytes};

/// A driver may defer compiling until the first dispatch, and takes much longer for a large program.
double get_timeout_factor(const Program& program) {
    return !program.transformations.empty() ? 4 : program.deep ? 2 : 1;
}

class Server {
public:
    void serve() {
        for (std::string bytes; receive(bytes);) {
            try {
                handle_request(bytes);
            } catch (const DeviceLostError& error) {
                send(encode_message(Tag::device_lost, std::string(error.what()), error.api_call, error.diagnostics));
            } catch (const ShaderCompilerError& error) {
                send(encode_message(Tag::compiler_failed, std::string(error.what()), error.api_call));
            } catch (const TargetError& error) {
                send(encode_message(Tag::target_failed, std::string(error.what()), error.api_call));
            } catch (const InputError& error) {
                send(encode_message(target_ ? Tag::internal_error : Tag::bad_input, std::string(error.what())));
            } catch (const std::exception& error) {
                send(encode_message(Tag::internal_error, std::string(error.what())));
            }
        }
    }

private:
    static bool receive(std::string& bytes) {
        MessageLength length = 0;
        if (std::fread(&length, sizeof length, 1, stdin) != 1) return false;
        bytes.resize(length);
        return std::fread(bytes.data(), length, 1, stdin) == 1;
    }

    void send(const std::string& bytes) {
        std::fwrite(bytes.data(), 1, bytes.size(), out_);
        std::fflush(out_);
    }

    void handle_request(std::string_view request) {
        const auto tag = serialization::take<Tag>(request);
        if (tag == Tag::open) {
            install_crash_handler(serialization::take<std::string>(request));
            target_ = open_target(serialization::take<std::string>(request));
            target_->set_progress_handler([this] { send(encode_message(Tag::timeout_factor, timeout_factor_)); });
            checker_ = Checker(serialization::take<Pins>(request));
            send(encode_message(Tag::response, target_->info()));
        } else if (tag == Tag::shader_sources) {
            send(encode_message(Tag::response, target_->get_shader_sources(serialization::take<Case>(request))));
        } else if (tag == Tag::run) {
            const BatchResult result = run(serialization::take<Batch>(request));
            send(encode_message(Tag::response, result, traces_));
        } else {
            const auto batch_request = serialization::take<BatchRequest>(request);
            const Instant start = now();
            const Batch cases = generate_batch(batch_request, target_->info().capabilities);
            const Seconds generate_time = now() - start;
            BatchResult result = run(cases);
            result.timing.generate = generate_time;
            if (batch_request.upcoming_programs) prefetch_programs(batch_request, *batch_request.upcoming_programs);
            // Time spent in the oracle must not count as a hang of the target.
            constexpr double check_timeout_factor = 100;
            send(encode_message(Tag::timeout_factor, check_timeout_factor));
            result = check_traces(checker_, cases, traces_, std::move(result));
            result.skipped = batch_request.range.count - cases.size();
            send(encode_message(Tag::response, result));
        }
    }

    /// The pipeline also depends on what the scenes contain, so the hint is a batch like the current one.
    void prefetch_programs(BatchRequest request, const ProgramSchedule& programs) {
        request.programs = programs;
        target_->prefetch_programs(generate_batch(request, target_->info().capabilities));
    }

    /// Fills `traces_`, and returns the target's statistics.
    BatchResult run(const Batch& cases) {
        std::size_t item_count = 0;
        double program_factor = 1;
        for (const Case& scene : cases) {
            item_count += scene.get_primitive_count() + scene.instances.size() + scene.rays.size();
            program_factor = std::max(program_factor, get_timeout_factor(scene.program));
        }
        constexpr std::size_t bytes_per_item = 4096;
        constexpr double items_per_timeout = 50'000;
        max_item_count_ = std::max(max_item_count_, item_count);
        memory_limit = target_->info().memory_limit_bytes + max_item_count_ * bytes_per_item;
        timeout_factor_ = program_factor + static_cast<double>(item_count) / items_per_timeout;
        send(encode_message(Tag::timeout_factor, timeout_factor_));
        traces_.resize(cases.size());
        const Instant start = now();
        if (!cases.empty()) target_->run(cases, traces_);
        const Seconds run_time = now() - start;
        const TargetStatistics statistics = target_->take_statistics();
        const Seconds build_time = statistics.times.pack + statistics.times.build;
        // Time that the target assigns to no phase counts as tracing.
        return {.timing = {.compile = statistics.times.compile,
                           .build = build_time,
                           .trace = run_time - statistics.times.compile - build_time},
                .compiled_programs =
                    statistics.compiled_program_count > 0 ? get_program_hashes(cases) : std::vector<ProgramHash>{}};
    }

    std::FILE* out_ = redirect_stdout();
    std::unique_ptr<Target> target_;
    Checker checker_;
    std::vector<Trace> traces_;
    double timeout_factor_ = 1;
    std::size_t max_item_count_ = 0;
};

}  // namespace

int serve_supervisor() {
    isolate_worker_process(memory_limit);
    retain_freed_memory();
    Server().serve();
    return EXIT_SUCCESS;
}

}  // namespace rayfuzz
