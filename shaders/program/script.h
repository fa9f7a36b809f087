// The script is the buffer that tells the shaders what to do for each ray and primitive. The accessors of
// common.ir read it.
#pragma once

#include <span>
#include <vector>

#include "scene/shader_table.h"
#include "scene/trace.h"

namespace rayfuzz::shaders {

struct ScriptScene {
    const Case* source = nullptr;
    const ShaderTable* table = nullptr;
    std::uint32_t first_record = 0;  ///< The index in the hit group table of its dispatch.
    std::uint64_t tlas = 0;          ///< The value by which shaders refer to the scene's TLAS.
};

inline constexpr std::size_t words_per_ray = 16;

/// Before the first Proceed, DXR allows no getter except CommittedStatus ("RayQuery intrinsics"), but the shaders read
/// the ray's values after every query. A query with zero steps therefore takes one step with an instance mask of 0,
/// which logs the same miss.
Ray legalize_ray(Ray ray, const Recording& recording);

/// Replaces `words` by the script of `scenes`. It starts with `words_per_ray` words for each ray, in order.
void write_script(std::span<const ScriptScene> scenes, const Recording& recording, std::vector<std::uint32_t>& words);

bool is_nested_in_script(std::span<const std::uint32_t> words, std::size_t ray);

}  // namespace rayfuzz::shaders
