// Swarm testing: each group of scenes omits a random subset of the features, so that a frequent bug does not mask rarer
// ones.
#pragma once

#include "generators/choices.h"
#include "scene/capabilities.h"

namespace rayfuzz {

enum class SceneSize : std::uint8_t {
    single,  ///< One primitive, so that only one traversal order exists.
    small,   ///< A few primitives and rays, for guided fuzzing and properties.
    full,
};

struct GeneratorConfig {
    Features features;
    Features required;  ///< The generator tries to give each case all of these. They are among `features`.
    Program program;
    Dispatch dispatch;
    std::vector<VertexFormat> vertex_formats;
    std::uint32_t max_subdivision_level = max_micromap_level;
    SceneSize size = SceneSize::full;

    bool has(Feature feature) const { return features.has(feature); }
};

struct ConfigConstraints {
    /// Each set has at least one feature that the configuration lacks, unless the other constraints prevent that or no
    /// primitive kind would be left.
    std::span<const Features> avoided;
    Features required;               ///< Includes its prerequisites. A feature of the program needs `program`.
    std::optional<Program> program;  ///< If absent, a base program is chosen.
};

GeneratorConfig choose_generator_config(Choices& choices, const Capabilities& capabilities, SceneSize size,
                                        const ConfigConstraints& constraints = {});

}  // namespace rayfuzz
