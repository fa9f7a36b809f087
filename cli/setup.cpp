// Interprets the options that several commands share.
#include <future>
#include <random>

#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "platform/core/operating_system.h"
#include "targets/registry.h"

namespace rayfuzz::cli {

std::vector<std::string> get_target_specs(const Options& options) {
    if (!options.targets.empty()) return options.targets;
    if (options.reference_targets.empty() && is_windows) return {"dxr", "dxr-query"};
    if (options.reference_targets.empty()) return {"embree", "vulkan", "vulkan-query"};
    std::vector<std::string> specs;
    specs.reserve(options.reference_targets.size());
    for (const std::string& reference : options.reference_targets) specs.emplace_back(get_target_name(reference));
    return specs;
}

std::vector<Worker> start_workers(const Options& options, const std::vector<std::string>& specs) {
    get_device_reset_guard().set_limit(options.max_resets_per_minute);
    std::vector<std::future<Worker>> starting;
    for (const std::string& spec : specs) {
        if (std::ranges::count(specs, spec) > 1) throw InputError(fmt::format("the target {} is given twice", spec));
        starting.push_back(std::async(std::launch::async, [&options, spec] {
            Worker worker({spec, options.pins, options.timeout});
            worker.require_working();
            return worker;
        }));
    }

    std::vector<Worker> workers;
    for (std::size_t i = 0; i < specs.size(); ++i) {
        try {
            workers.push_back(starting[i].get());
        } catch (const TargetError& error) {
            // Many devices lack ray queries, and a build may lack Embree.
            if (!options.targets.empty() || !options.reference_targets.empty() ||
                specs[i] == (is_windows ? "dxr" : "vulkan"))
                throw TargetError(fmt::format("{} cannot run: {}", specs[i], error.what()));
            spdlog::warn("{} is left out: {}", specs[i], error.what());
        }
    }
    return workers;
}

std::uint64_t get_seed(const Options& options) {
    return options.seed.value_or(std::random_device()());
}

std::filesystem::path get_output_directory(const Options& options) {
    return options.out.empty() ? "rayfuzz-out" : options.out;
}

}  // namespace rayfuzz::cli
