// A job in which libFuzzer chooses the cases. Its failures are triaged like any others.
#pragma once

#include "campaign/job.h"

namespace rayfuzz {

struct GuidedConfig {
    std::filesystem::path executable;        ///< rayfuzz-libfuzzer.
    std::filesystem::path corpus_directory;  ///< libFuzzer's corpus, which grows from run to run.
    std::uint64_t seed = 0;
    std::size_t target_count = 1;
};

/// Returns the rayfuzz-libfuzzer beside this executable. Throws TargetError if there is none.
std::filesystem::path find_libfuzzer_executable();

/// Writes the shipped seed inputs to `corpus_directory` if it is empty.
void seed_libfuzzer_corpus(const std::filesystem::path& corpus_directory);

void explore_guided(Job& job, CampaignState& state, const GuidedConfig& guided_config);

}  // namespace rayfuzz
