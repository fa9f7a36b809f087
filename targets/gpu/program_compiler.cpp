#include "targets/gpu/program_compiler.h"

#include <cstdio>

#include "base/names.h"

namespace rayfuzz::gpu {

ProgramCompiler::ProgramCompiler(const Recording& recording, shaders::ShaderFeatures device_features,
                                 const TargetSettings& settings)
    : settings_(settings),
      target_(is_cuda()
                  ? shaders::ShaderTarget{recording.profile, recording.api, shaders::Language::cuda, device_features}
                  : make_shader_target(recording, settings.compiler, device_features)) {}

shaders::CompiledProgram ProgramCompiler::run_compiler(const shaders::ProgramRequest& request) const {
    if (!is_cuda()) return compile_request(request, target_, settings_.compiler);
    const shaders::ShaderProgram program = build_program(request, target_);
    std::vector<shaders::CompiledShader> sources;
    for (shaders::ShaderSource& source : settings_.emit_cuda_sources(program)) sources.push_back({std::move(source)});
    return assemble_program(program, std::move(sources));
}

void ProgramCompiler::prefetch(const shaders::ProgramRequest& request) {
    if (prefetched_program_.valid() &&
        (prefetched_request_ == request || prefetched_program_.wait_for(Seconds(0)) != std::future_status::ready))
        return;
    prefetched_request_ = request;
    prefetched_program_ = std::async(std::launch::async, &ProgramCompiler::run_compiler, this, request);
}

shaders::CompiledProgram ProgramCompiler::compile(const shaders::ProgramRequest& request) {
    try {
        if (prefetched_program_.valid() && prefetched_request_ == request) return prefetched_program_.get();
        return run_compiler(request);
    } catch (const shaders::CompilerError& error) {
        // The supervisor adds stderr to the report.
        std::fputs(error.output.c_str(), stderr);
        throw ShaderCompilerError(error.what(), std::string(get_name(error.compiler)));
    }
}

std::vector<ShaderSourceFile> ProgramCompiler::get_sources(const shaders::ProgramRequest& request) const {
    const auto emit = is_cuda() ? settings_.emit_cuda_sources : shaders::emit_sources;
    std::vector<ShaderSourceFile> files;
    for (shaders::ShaderSource& source : emit(shaders::build_program(request, target_)))
        files.push_back({std::move(source.file_name), std::move(source.text)});
    return files;
}

}  // namespace rayfuzz::gpu
