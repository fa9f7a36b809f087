// The built-in functions of the IR. Adding one takes a row in intrinsics.cpp.
#pragma once

#include <span>

#include "base/enum_set.h"
#include "shaders/ir/module.h"

namespace rayfuzz::shaders {

/// An optional capability of a device or a compiler.
enum class ShaderFeature : std::uint8_t {
    ray_pipeline,
    ray_query,
    geometry_index,  ///< Absent only in DXR tier 1.0.
    int16,           ///< Includes 16-bit members of shader records.
    int64,
    float16,
    float64,
    vertex_stores,
    fragment_stores,
    position_fetch,
    micromaps,
    micromap_query_mode,  ///< VK_KHR_opacity_micromap, with which a shader that has ray queries must opt in.
    hit_objects,          ///< GL_NV_shader_invocation_reorder, or the same subset of the next feature.
    hit_objects_ext,      ///< GL_EXT_shader_invocation_reorder or Shader Model 6.9. Requires `hit_objects`.
};
NameTable<ShaderFeature> get_name_table(ShaderFeature);
using ShaderFeatures = EnumSet<ShaderFeature, static_cast<std::size_t>(ShaderFeature::hit_objects_ext) + 1>;

/// In ascending order of the constraints on moving or removing a call.
enum class Effect : std::uint8_t {
    none,    ///< The result depends only on the arguments and on values that are fixed for the invocation.
    reads,   ///< The result depends on state that other calls change.
    writes,  ///< The call changes state.
    exits,   ///< The call ends the invocation.
};

/// In a spelling, `{N}` is argument N, `{LN}` is the GLSL location of the global that is argument N, `{FN}` is
/// argument N as ray flags, and `{X}` is the suffix NV or EXT. An empty spelling means that the language has none.
struct Intrinsic {
    /// The name, the return type and the parameters. The type `T` is one numeric scalar or vector type throughout a
    /// call. `Atomic` is an element of a `uint` array in a buffer or in shared memory. `Payload`, `CallableData`,
    /// `HitAttributes` and `ObjectAttributes` are globals of those storage classes.
    Function signature;
    ShaderStages stages;
    Effect effect = Effect::none;
    std::optional<ShaderFeature> feature;
    std::string glsl, hlsl;
};

std::span<const Intrinsic> get_intrinsics();
/// Returns null for an unknown name.
const Intrinsic* find_intrinsic(std::string_view name);

}  // namespace rayfuzz::shaders
