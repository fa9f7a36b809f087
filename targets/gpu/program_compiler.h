// Runs the shader compiler for a target, ahead of the device where possible.
#pragma once

#include <future>

#include "targets/gpu/device.h"

namespace rayfuzz::gpu {

class ProgramCompiler {
public:
    ProgramCompiler(const Recording& recording, shaders::ShaderFeatures device_features,
                    const TargetSettings& settings);

    const shaders::ShaderTarget& get_target() const { return target_; }
    bool is_available() const { return is_cuda() || is_compiler_available(settings_.compiler); }

    /// Starts to compile `request` on another thread, unless that thread is still busy.
    void prefetch(const shaders::ProgramRequest& request);
    /// Throws ShaderCompilerError if the compiler fails.
    shaders::CompiledProgram compile(const shaders::ProgramRequest& request);
    std::vector<ShaderSourceFile> get_sources(const shaders::ProgramRequest& request) const;

private:
    bool is_cuda() const { return settings_.emit_cuda_sources != nullptr; }
    shaders::CompiledProgram run_compiler(const shaders::ProgramRequest& request) const;

    TargetSettings settings_;
    shaders::ShaderTarget target_;
    shaders::ProgramRequest prefetched_request_;
    std::future<shaders::CompiledProgram> prefetched_program_;
};

}  // namespace rayfuzz::gpu
