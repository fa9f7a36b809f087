// Prints a program as GLSL or HLSL.
#pragma once

#include <map>

#include "shaders/program/program.h"

namespace rayfuzz::shaders {

/// One compilation unit. GLSL has one for each distinct shader. HLSL has one library for all ray tracing shaders, and
/// one unit for each other shader. For Vulkan, the intersection shaders are a library of their own.
struct ShaderSource {
    std::string file_name;  ///< Such as "closest_hit.rchit" or "ray_tracing.hlsl".
    std::string text;
    std::map<std::string, ShaderStage> entry_points;  ///< By their names in the IR.
    /// For HLSL, the options that DXC needs for the target, such as {"-T", "lib_6_5"}.
    std::vector<std::string> dxc_options;
};

/// Emits every entry point of the checked module in `program.target.language`, which must be GLSL or HLSL.
std::vector<ShaderSource> emit_sources(const ShaderProgram& program);

}  // namespace rayfuzz::shaders
