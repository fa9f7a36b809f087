#include "cli/scene_selection.h"

#include <spdlog/spdlog.h>

#include "base/input_error.h"
#include "generators/feature_requirements.h"
#include "generators/scene_variation.h"
#include "scene/io/case_io.h"

namespace rayfuzz::cli {
namespace {

void check_target_support(const CampaignConfig& config, const FeatureFilter& filter, const Capabilities& capabilities) {
    check_feature_filter(filter, capabilities);
    if (!config.original_scene) return;
    const Features unsupported =
        get_features(*config.original_scene) & get_geometry_features() & capabilities.get_unsupported_features();
    if (!unsupported.empty())
        throw InputError(
            fmt::format("it does not support {}, which the --scene has", format_alternatives(unsupported)));
}

}  // namespace

Case load_original_scene(const std::filesystem::path& path, const FeatureFilter& filter) {
    Batch batch = load_batch(path);
    const auto fail = [&](std::string_view problem) {
        throw InputError(fmt::format("{}: {}", path.string(), problem));
    };
    if (batch.size() > 1) fail("--scene needs one scene, and this is a batch of several");
    if (batch[0].probe) fail("a probe is never checked, so it cannot be a --scene");
    const Features fixed_features = get_features(batch[0]) & get_geometry_features();
    for (const Feature feature : (fixed_features & filter.excluded).values())
        fail(fmt::format("its geometry has the excluded feature {}", format_alternatives({feature})));
    for (const Features alternatives : filter.required) {
        if (get_geometry_features().includes(alternatives) && (fixed_features & alternatives).empty())
            fail(fmt::format("its geometry lacks the required feature {}", format_alternatives(alternatives)));
    }
    return std::move(batch[0]);
}

void check_scene_selection(CampaignConfig& config, const FeatureFilter& filter, const Options& options) {
    const bool are_default_targets = options.targets.empty() && options.reference_targets.empty();
    std::vector<Worker>& workers = config.workers.targets;
    for (std::size_t i = workers.size(); i-- > 0;) {
        try {
            check_target_support(config, filter, workers[i].get_info().capabilities);
        } catch (const InputError& error) {
            const std::string& spec = workers[i].get_spec();
            if (!are_default_targets || workers.size() == 1)
                throw InputError(fmt::format("{}: {}", spec, error.what()));
            spdlog::warn("{} is left out: {}", spec, error.what());
            workers.erase(workers.begin() + static_cast<std::ptrdiff_t>(i));
        }
    }
}

}  // namespace rayfuzz::cli
