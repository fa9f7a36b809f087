// Checks --require, --exclude and --scene against each other and against the targets.
#pragma once

#include "campaign/campaign.h"
#include "cli/commands.h"

namespace rayfuzz::cli {

/// Reads the case of --scene. Throws InputError if no variation of it can satisfy `filter`.
Case load_original_scene(const std::filesystem::path& path, const FeatureFilter& filter);

/// Throws InputError if a target of `config` cannot run the selected scenes. A default target is removed instead,
/// unless it is the last one.
void check_scene_selection(CampaignConfig& config, const FeatureFilter& filter, const Options& options);

}  // namespace rayfuzz::cli
