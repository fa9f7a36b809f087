// Prints a base program as CUDA C++ for OptiX.
#pragma once

#include "shaders/emitters/emit.h"

namespace rayfuzz::optix {

/// The value of the global that has the name `launch_parameters_name` in the emitted source.
struct LaunchParameters {
    std::array<std::uint64_t, 3> buffer_addresses{};  ///< Indexed by binding.
    shaders::LaunchConstants constants;
};

inline constexpr const char* launch_parameters_name = "parameters";

/// Returns the symbol of the entry point `name`. OptiX infers the stage from its prefix.
std::string get_entry_symbol(ShaderStage stage, std::string_view name);

/// Returns one source that has all entry points. `program` must have no transformations.
std::vector<shaders::ShaderSource> emit_cuda_sources(const shaders::ShaderProgram& program);

}  // namespace rayfuzz::optix
