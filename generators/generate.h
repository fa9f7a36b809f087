// Generates valid cases from a source of choices.
#pragma once

#include "generators/generator_config.h"
#include "scene/feature_groups.h"

namespace rayfuzz {

Case generate_case(Choices& choices, const GeneratorConfig& config);

/// Generates a configuration and then a case from `bytes`, which come from libFuzzer or RapidCheck.
Case generate_case_from_bytes(std::span<const std::uint8_t> bytes, const Capabilities& capabilities,
                              std::span<const Features> avoided = {});

/// The infinite sequence of cases for a seed. Each case depends only on the constructor's arguments and its index.
class CaseStream {
public:
    /// The number of consecutive scenes that share a GeneratorConfig, and therefore a pipeline.
    static constexpr std::uint64_t scenes_per_config = 16;

    /// Every case satisfies `filter`. `check_feature_filter` tells whether that is possible.
    CaseStream(std::uint64_t seed, const Capabilities& capabilities, std::vector<Features> avoided = {},
               SceneSize size = SceneSize::full, FeatureFilter filter = {});

    /// All cases with one `program_seed` have the same Program, whatever `seed` and `index` are. Without one, a case
    /// has transformations only if the filter requires them. Throws InputError if no case that satisfies the filter is
    /// found.
    Case at(std::uint64_t index, std::optional<std::uint64_t> program_seed = std::nullopt);

private:
    struct ConfigKey {
        std::uint64_t group = 0;
        std::optional<std::uint64_t> program_seed;
        std::uint32_t attempt = 0;

        friend bool operator==(const ConfigKey&, const ConfigKey&) = default;
    };

    GeneratorConfig choose_config(const ConfigKey& key) const;

    std::uint64_t seed_;
    Capabilities capabilities_;
    std::vector<Features> avoided_;
    SceneSize size_;
    FeatureFilter filter_;
    std::optional<ConfigKey> key_;
    GeneratorConfig config_;
};

}  // namespace rayfuzz
