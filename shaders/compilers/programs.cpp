#include "shaders/compilers/programs.h"

#include <fmt/format.h>

#include "base/names.h"
#include "platform/child_process.h"
#include "platform/core/environment.h"
#include "platform/core/operating_system.h"
#include "platform/files.h"
#include "platform/temporary_directory.h"

namespace rayfuzz::shaders {
namespace {

std::string get_program_name(Compiler compiler) {
    return compiler == Compiler::slang ? "slangc" : std::string(get_name(compiler));
}

std::vector<std::string> get_compiler_options(Compiler compiler, const ShaderSource& source) {
    if (compiler == Compiler::glslang) return {"--quiet", "--target-env", "vulkan1.2"};
    if (compiler == Compiler::dxc) return source.dxc_options;
    // Without -entry, slangc compiles every function that has a `shader` attribute.
    return {"-target", "spirv", "-fvk-use-entrypoint-name", "-fvk-use-gl-layout", "-matrix-layout-row-major"};
}

/// Returns nothing for an ordinary diagnostic, which has a location in `file_name` and so blames the source.
std::optional<CompilerFailure> classify_failure(int status, const std::string& output, const std::string& file_name) {
    const std::string text = to_lower(output);
    const auto has = [&](std::string_view part) { return text.find(part) != text.npos; };
    // A compiler that is too old for the Shader Model has no bug.
    if (has("invalid profile") || has("does not support target profile")) return std::nullopt;
    // A signal gives 128 plus its number, and a Windows exception its code. DXC also catches crashes itself.
    if (status > 128 || status < 0 || has("internal compiler error") || has("assert")) return CompilerFailure::crash;
    if (has("validation errors") || has("generated spir-v is invalid")) return CompilerFailure::invalid_output;
    const bool is_internal = has("fatal error") || has("internal error") || has("unimplemented");
    if (!is_internal && output.find(file_name) != output.npos) return std::nullopt;
    return CompilerFailure::internal_error;
}

}  // namespace

std::optional<std::filesystem::path> find_compiler_program(Compiler compiler) {
    std::vector<std::string> names{get_program_name(compiler)};
    if (compiler == Compiler::glslang) names.emplace_back("glslangValidator");
    const std::string search_path = get_environment_variable("PATH").value_or("");
    for (std::size_t start = 0, end = 0; start < search_path.size(); start = end + 1) {
        end = std::min(search_path.find(is_windows ? ';' : ':', start), search_path.size());
        for (const std::string& name : names) {
            std::filesystem::path path =
                std::filesystem::path(search_path.substr(start, end - start)) / (is_windows ? name + ".exe" : name);
            std::error_code error;
            if (end > start && std::filesystem::is_regular_file(path, error)) return path;
        }
    }
    return std::nullopt;
}

std::vector<std::string> get_compiler_command(Compiler compiler, const ShaderSource& source,
                                              const std::string& input_path, const std::string& output_path) {
    std::vector<std::string> command = get_compiler_options(compiler, source);
    command.insert(command.begin(), {get_program_name(compiler), input_path});
    command.insert(command.end(), {compiler == Compiler::dxc ? "-Fo" : "-o", output_path});
    return command;
}

std::vector<std::uint32_t> run_compiler_program(Compiler compiler, const ShaderSource& source, Seconds timeout) {
    const std::optional<std::filesystem::path> program = find_compiler_program(compiler);
    if (!program) throw InputError(fmt::format("the shader compiler {} is not on the PATH", get_name(compiler)));
    const TemporaryDirectory directory("rayfuzz-shader-");
    std::filesystem::path input_path = directory.get_path() / source.file_name;
    if (compiler == Compiler::slang) input_path.replace_extension(".slang");
    const std::filesystem::path output_path =
        directory.get_path() / (compiler == Compiler::dxc ? "output.bin" : "output.spv");
    write_file(input_path, source.text);

    std::vector<std::string> command =
        get_compiler_command(compiler, source, input_path.string(), output_path.string());
    command[0] = program->string();
    // Warnings would displace the error from the end of the output.
    if (compiler == Compiler::dxc) command.emplace_back("-no-warnings");
    ChildProcess process(command);
    // The first lines tell a validation failure from an ordinary diagnostic, however many errors follow.
    constexpr std::size_t head_size = 2000;
    process.reset_stderr(head_size);
    process.set_timeout(timeout);
    int status = 0;
    try {
        status = process.wait_for_exit();
    } catch (const ChildProcessError& error) {
        throw CompilerError(compiler, error.timed_out ? CompilerFailure::timeout : CompilerFailure::crash,
                            process.get_stderr_tail());
    }
    const std::string output = process.get_stderr_tail() + std::string(process.get_unread_output());
    if (status != 0) {
        if (const std::optional<CompilerFailure> failure =
                classify_failure(status, output, input_path.filename().string()))
            throw CompilerError(compiler, *failure, output);
        throw IrError(fmt::format("{} rejects {}:\n{}", get_name(compiler), source.file_name, output));
    }
    if (!std::filesystem::exists(output_path))
        throw CompilerError(compiler, CompilerFailure::invalid_output, "it wrote no file");
    return copy_to_words(read_file(output_path));
}

std::vector<std::uint32_t> copy_to_words(std::string_view bytes) {
    std::vector<std::uint32_t> words((bytes.size() + 3) / 4);
    std::ranges::copy(bytes, reinterpret_cast<char*>(words.data()));
    return words;
}

}  // namespace rayfuzz::shaders
