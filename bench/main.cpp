#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "bench/bench.h"
#include "campaign/run_io.h"
#include "execution/worker_messages.h"
#include "platform/child_process.h"
#include "platform/temporary_directory.h"

namespace rayfuzz::bench {

int run_rayfuzz(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), get_executable_path().replace_filename("rayfuzz").string());
    ChildProcess child(arguments);
    const int status = child.wait_for_exit();
    if (status == 2) throw std::runtime_error(child.get_stderr_tail());
    return status;
}

Run run_rayfuzz_campaign(std::vector<std::string> arguments) {
    const TemporaryDirectory directory("rayfuzz-bench");
    arguments.insert(arguments.end(), {"--out", directory.get_path().string()});
    run_rayfuzz(std::move(arguments));
    return load_run(directory.get_path());
}

}  // namespace rayfuzz::bench

int main(int argc, char** argv) {
    using namespace rayfuzz::bench;
    if (argc == 2 && argv[1] == std::string_view("worker")) return rayfuzz::serve_supervisor();
    const std::string command = argc > 1 ? argv[1] : "";
    const std::vector<std::string> rest(argv + std::min(argc, 2), argv + argc);
    try {
        if (command.empty() || command == "throughput") {
            measure_throughput(rest.empty() ? std::vector<std::string>{"embree", "reference", "vulkan", "vulkan-query"}
                                            : rest);
        } else if (command == "faults" || command == "guided-faults") {
            measure_fault_detection(command != "faults", rest.empty() ? "" : rest[0]);
        } else if (command == "duplicates") {
            measure_deduplication(rest.empty() ? "" : rest[0]);
        } else if (command == "pairs") {
            measure_fault_pairs(rest.empty() ? SIZE_MAX : std::stoul(rest[0]));
        } else if (command == "scaling") {
            register_scaling_benchmarks();
            benchmark::Initialize(&argc, argv);
            benchmark::RunSpecifiedBenchmarks();
        } else {
            throw std::runtime_error(
                "usage: rayfuzz-bench [throughput [TARGET...] | faults [FILTER] | guided-faults [FILTER] | "
                "duplicates [FILTER] | pairs [COUNT] | scaling]");
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 2;
    }
}
