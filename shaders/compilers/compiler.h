// The compilers that turn shader source into SPIR-V or DXIL, and their failures.
#pragma once

#include "shaders/program/request.h"

namespace rayfuzz::shaders {

/// glslang is a library. The others are programs on the PATH. Only DXC produces DXIL.
enum class Compiler : std::uint8_t { glslang, dxc, slang };
NameTable<Compiler> get_name_table(Compiler);

enum class CompilerFailure : std::uint8_t { crash, timeout, internal_error, invalid_output };

/// A compiler failed on a valid program, which is a finding about that compiler and not about the driver. `what()` is
/// one line without paths, addresses or IDs, so that it can be part of a signature.
struct CompilerError : std::runtime_error {
    CompilerError(Compiler failed_compiler, CompilerFailure kind, std::string_view compiler_output);

    Compiler compiler;
    CompilerFailure failure;
    std::string output;  ///< The unabridged messages.
};

/// Returns true if this build includes the compiler, or finds it on the PATH.
bool is_compiler_available(Compiler compiler);

/// Returns the target for a device that has `device_features`, without the features that `compiler` lacks.
ShaderTarget make_shader_target(const Recording& recording, Compiler compiler, ShaderFeatures device_features);

}  // namespace rayfuzz::shaders
