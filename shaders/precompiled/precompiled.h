// The base programs whose DXIL is checked in, so that D3D12 targets run on machines without DXC.
#pragma once

#include "shaders/compile.h"

namespace rayfuzz::shaders {

/// The name of the file in this directory that `format_manifest_line` describes.
inline constexpr std::string_view dxil_manifest_name = "manifest.txt";

/// Returns the source of each DXIL file of this directory, by the file's name.
std::map<std::string, ShaderSource> get_precompiled_sources();

/// Returns the line that records that the DXIL file `name` has `contents` and was compiled from `source`.
std::string format_manifest_line(std::string_view name, const ShaderSource& source, std::string_view contents);

/// Requires `has_precompiled_dxil(request)`.
CompiledProgram load_precompiled_program(const ProgramRequest& request, const ShaderTarget& target);

}  // namespace rayfuzz::shaders
