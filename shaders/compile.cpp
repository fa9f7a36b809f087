#include "shaders/compile.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/names.h"
#include "platform/core/api_call.h"
#include "platform/core/environment.h"
#include "shaders/compilers/binary_cache.h"
#include "shaders/compilers/libraries.h"
#include "shaders/compilers/programs.h"
#include "shaders/precompiled/precompiled.h"
#include "shaders/specialization/specialize.h"
#include "shaders/transformations/apply.h"

namespace rayfuzz::shaders {
namespace {

std::vector<std::uint32_t> run_compiler(const ShaderSource& source, Compiler compiler, Profile profile) {
    // A crash in a library is then attributed to the compiler.
    // NOLINTNEXTLINE(*-stringview-data-usage): the names are string literals
    const ApiCallScope scope(get_name(compiler).data());
    if constexpr (has_compiler_libraries) {
        std::vector<std::uint32_t> code =
            compiler == Compiler::glslang ? compile_glsl(source) : run_compiler_program(compiler, source);
        if (const std::optional<std::string> error = profile == Profile::vulkan ? find_spirv_error(code) : std::nullopt)
            throw CompilerError(compiler, CompilerFailure::invalid_output, *error);
        return code;
    } else {
        return run_compiler_program(compiler, source);
    }
}

std::vector<std::uint32_t> compile_source(const ShaderSource& source, Compiler compiler, Profile profile) {
    static BinaryCache cache(get_environment_variable(binary_cache_variable));
    const std::string key = fmt::format("{} {} {}\n{}", get_name(compiler), source.file_name,
                                        fmt::join(source.dxc_options, " "), source.text);
    if (std::optional<std::vector<std::uint32_t>> code = cache.find(key)) return std::move(*code);
    std::vector<std::uint32_t> code = run_compiler(source, compiler, profile);
    cache.insert(key, code);
    return code;
}

}  // namespace

ShaderProgram build_program(const ProgramRequest& request, const ShaderTarget& target) {
    ShaderProgram program = make_base_program(request, target);
    apply_transformations(program);
    if (request.constants) embed_case_constants(program);
    return program;
}

CompiledProgram assemble_program(const ShaderProgram& program, std::vector<CompiledShader> shaders) {
    CompiledProgram compiled{program.shape, get_program_interface(program), std::move(shaders)};
    for (std::size_t i = 0; i < compiled.shaders.size(); ++i) {
        for (const auto& [name, stage] : compiled.shaders[i].source.entry_points)
            compiled.entry_points[name] = {i, stage, program.target.language == Language::glsl ? "main" : name};
    }
    return compiled;
}

CompiledProgram compile_program(const ShaderProgram& program, Compiler compiler) {
    std::vector<CompiledShader> shaders;
    for (const ShaderSource& source : emit_sources(program))
        shaders.push_back({source, compile_source(source, compiler, program.target.profile)});
    return assemble_program(program, std::move(shaders));
}

CompiledProgram compile_request(const ProgramRequest& request, const ShaderTarget& target, Compiler compiler) {
    if (target.profile == Profile::dxr && has_precompiled_dxil(request))
        return load_precompiled_program(request, target);
    return compile_program(build_program(request, target), compiler);
}

}  // namespace rayfuzz::shaders
