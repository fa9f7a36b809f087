// glslang and spirv-val as libraries. A build without them runs the program `glslang`, and validates nothing.
#pragma once

#include "shaders/emitters/emit.h"

namespace rayfuzz::shaders {

inline constexpr bool has_compiler_libraries = RAYFUZZ_HAS_GLSLANG;

// These are defined only if `has_compiler_libraries` is true.

/// Throws IrError if glslang rejects the source.
std::vector<std::uint32_t> compile_glsl(const ShaderSource& source);
/// Returns the validator's message if `code` is not valid SPIR-V for Vulkan 1.2.
std::optional<std::string> find_spirv_error(std::span<const std::uint32_t> code);

}  // namespace rayfuzz::shaders
