// The entry points for targets: from a request to a program, and to the binaries of its shaders. All functions are
// thread-safe.
#pragma once

#include "shaders/compilers/compiler.h"
#include "shaders/emitters/emit.h"

namespace rayfuzz::shaders {

/// Returns the base program of `request` with its transformations applied. The module is checked.
ShaderProgram build_program(const ProgramRequest& request, const ShaderTarget& target);

struct CompiledShader {
    ShaderSource source;
    std::vector<std::uint32_t> code;  ///< SPIR-V that spirv-val accepts, or a signed DXIL container.
};

struct CompiledEntryPoint {
    std::size_t shader_index = 0;
    ShaderStage stage = ShaderStage::ray_generation;
    std::string symbol;  ///< The name in the binary.
};

struct CompiledProgram {
    PipelineShape shape;
    ProgramInterface host_interface;
    std::vector<CompiledShader> shaders;
    std::map<std::string, CompiledEntryPoint> entry_points;  ///< Has at least the names that `shape` uses.
};

/// Combines `program` with the binaries of its sources.
CompiledProgram assemble_program(const ShaderProgram& program, std::vector<CompiledShader> shaders);

/// Throws CompilerError if the compiler fails, and IrError if it rejects the source with an ordinary diagnostic.
CompiledProgram compile_program(const ShaderProgram& program, Compiler compiler);

/// Builds and compiles a program. For D3D12 it needs no compiler if `has_precompiled_dxil(request)`.
CompiledProgram compile_request(const ProgramRequest& request, const ShaderTarget& target, Compiler compiler);

/// Returns true for the base programs without position fetch and micromaps whose constant flags are common ones.
bool has_precompiled_dxil(const ProgramRequest& request);

}  // namespace rayfuzz::shaders
