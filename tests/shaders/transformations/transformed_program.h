// Builds transformed programs for tests.
#pragma once

#include "shaders/transformations/apply.h"

namespace rayfuzz::test {

struct TransformedProgram : shaders::ShaderProgram {
    std::vector<bool> was_applied;
};

/// Returns a target with every feature. Its language is GLSL for Vulkan, and HLSL for DXR.
inline shaders::ShaderTarget make_full_target(Api api, Profile profile = Profile::vulkan) {
    using namespace shaders;
    return {profile, api, profile == Profile::vulkan ? Language::glsl : Language::hlsl, ShaderFeatures::all()};
}

inline TransformedProgram transform_program(std::vector<Transformation> transformations,
                                            const shaders::ShaderTarget& target = make_full_target(Api::pipeline),
                                            bool is_deep = false) {
    shaders::ProgramRequest request{.has_procedural_groups = target.api == Api::pipeline};
    request.program.transformations = std::move(transformations);
    request.program.deep = is_deep;
    TransformedProgram program{shaders::make_base_program(request, target), {}};
    program.was_applied = shaders::apply_transformations(program);
    return program;
}

}  // namespace rayfuzz::test
