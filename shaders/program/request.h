// The inputs that determine a shader program.
#pragma once

#include "scene/trace.h"
#include "shaders/ir/intrinsics.h"

namespace rayfuzz::shaders {

enum class Language : std::uint8_t { glsl, hlsl, cuda };

/// What a program is generated for.
struct ShaderTarget {
    Profile profile = Profile::vulkan;
    Api api = Api::pipeline;
    Language language = Language::glsl;
    ShaderFeatures features;  ///< Those that both the device and the compiler support.

    friend bool operator==(const ShaderTarget&, const ShaderTarget&) = default;
};

/// The data of one case that specialization turns into constants.
struct CaseConstants {
    std::vector<std::uint32_t> script;  ///< Of a batch that has only this case.
    std::uint32_t ray_count = 0;
    std::vector<PrimitiveId> primitives;  ///< Those whose behavior the shaders must know.

    friend bool operator==(const CaseConstants&, const CaseConstants&) = default;
};

/// The primitives are all those of `scene`.
CaseConstants get_case_constants(const Case& scene, const Recording& recording);

/// Everything that distinguishes one program of a target from another.
struct ProgramRequest {
    Program program;
    /// If false, the pipeline has no intersection shader and only the triangle hit groups. A driver that cannot
    /// compile the intersection shader can then still be tested with triangles.
    bool has_procedural_groups = false;
    bool has_position_fetch = false;
    bool has_micromaps = false;
    /// Transformations then leave out their guards against unspecified behavior, which a probe is meant to observe.
    bool is_transformed_probe = false;
    /// Set if the program is specialized for one case, which must then run as a batch of its own.
    std::optional<CaseConstants> constants;

    friend bool operator==(const ProgramRequest&, const ProgramRequest&) = default;
};

/// Returns the request that serves `scene` and all cases of `batch` that have the same program. It depends on no
/// earlier batch, so a batch gets the same pipelines in a fresh process.
ProgramRequest make_program_request(const Case& scene, std::span<const Case> batch, const Recording& recording);

}  // namespace rayfuzz::shaders
