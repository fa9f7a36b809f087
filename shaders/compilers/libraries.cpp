#include "shaders/compilers/libraries.h"

#include <memory>

#include <fmt/format.h>
#include <glslang/Include/glslang_c_interface.h>
#include <glslang/Public/resource_limits_c.h>
#include <spirv-tools/libspirv.h>

namespace rayfuzz::shaders {

std::vector<std::uint32_t> compile_glsl(const ShaderSource& source) {
    // Indexed by ShaderStage.
    constexpr glslang_stage_t stages[] = {GLSLANG_STAGE_RAYGEN,     GLSLANG_STAGE_INTERSECT, GLSLANG_STAGE_ANYHIT,
                                          GLSLANG_STAGE_CLOSESTHIT, GLSLANG_STAGE_MISS,      GLSLANG_STAGE_CALLABLE,
                                          GLSLANG_STAGE_COMPUTE,    GLSLANG_STAGE_VERTEX,    GLSLANG_STAGE_FRAGMENT};
    [[maybe_unused]] static const int is_initialized = glslang_initialize_process();
    const glslang_input_t input{.language = GLSLANG_SOURCE_GLSL,
                                .stage = stages[static_cast<std::size_t>(source.entry_points.begin()->second)],
                                .client = GLSLANG_CLIENT_VULKAN,
                                .client_version = GLSLANG_TARGET_VULKAN_1_2,
                                .target_language = GLSLANG_TARGET_SPV,
                                .target_language_version = GLSLANG_TARGET_SPV_1_5,
                                .code = source.text.c_str(),
                                .default_version = 460,
                                .default_profile = GLSLANG_NO_PROFILE,
                                .resource = glslang_default_resource()};
    const std::unique_ptr<glslang_shader_t, decltype(&glslang_shader_delete)> shader(glslang_shader_create(&input),
                                                                                     glslang_shader_delete);
    const auto throw_rejection = [&](const char* log) {
        throw IrError(fmt::format("glslang rejects {}:\n{}", source.file_name, log));
    };
    // The parser runs the preprocessor again, so a separate pass would only cost time.
    glslang_shader_set_preprocessed_code(shader.get(), input.code);
    if (!glslang_shader_parse(shader.get(), &input)) throw_rejection(glslang_shader_get_info_log(shader.get()));

    const std::unique_ptr<glslang_program_t, decltype(&glslang_program_delete)> program(glslang_program_create(),
                                                                                        glslang_program_delete);
    glslang_program_add_shader(program.get(), shader.get());
    if (!glslang_program_link(program.get(), GLSLANG_MSG_SPV_RULES_BIT | GLSLANG_MSG_VULKAN_RULES_BIT))
        throw_rejection(glslang_program_get_info_log(program.get()));
    glslang_spv_options_t options{.disable_optimizer = true};
    glslang_program_SPIRV_generate_with_options(program.get(), input.stage, &options);
    const std::uint32_t* words = glslang_program_SPIRV_get_ptr(program.get());
    return {words, words + glslang_program_SPIRV_get_size(program.get())};
}

std::optional<std::string> find_spirv_error(std::span<const std::uint32_t> code) {
    const std::unique_ptr<spv_context_t, decltype(&spvContextDestroy)> context(spvContextCreate(SPV_ENV_VULKAN_1_2),
                                                                               spvContextDestroy);
    spv_diagnostic diagnostic = nullptr;
    if (spvValidateBinary(context.get(), code.data(), code.size(), &diagnostic) == SPV_SUCCESS) return std::nullopt;
    std::string message = diagnostic == nullptr ? "invalid SPIR-V" : diagnostic->error;
    spvDiagnosticDestroy(diagnostic);
    return message;
}

}  // namespace rayfuzz::shaders
