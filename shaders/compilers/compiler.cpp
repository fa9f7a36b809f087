#include "shaders/compilers/compiler.h"

#include <fmt/format.h>

#include "base/names.h"
#include "base/text.h"
#include "shaders/compilers/libraries.h"
#include "shaders/compilers/programs.h"

namespace rayfuzz::shaders {
namespace {

/// Returns the first line of `output` that states a problem, or else its first line.
std::string_view find_message_line(std::string_view output) {
    output = trim_text(output);
    for (std::string_view rest = output; !rest.empty();) {
        const std::string_view line = trim_text(rest.substr(0, rest.find('\n')));
        rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
        const std::string text = to_lower(line);
        const bool is_heading = text.ends_with("validation errors");
        if (!is_heading && (text.find("error") != text.npos || text.find("assert") != text.npos)) return line;
    }
    return output.substr(0, output.find_first_of("\r\n"));
}

/// Removes what varies between programs and machines: paths, source locations, quoted names, IDs and numbers.
std::string normalize_message(std::string_view line) {
    constexpr std::size_t max_length = 200;
    std::string text;
    while (!(line = trim_text(line)).empty() && text.size() < max_length) {
        const std::size_t closing_quote = line[0] == '\'' ? line.find('\'', 1) : 0;
        const std::string_view word = line.substr(0, line.find(' ', closing_quote == line.npos ? 0 : closing_quote));
        line.remove_prefix(word.size());
        const auto has = [&](std::string_view part) { return word.find(part) != word.npos; };
        if (has("/") || has("\\") || has(".hlsl") || has(".slang")) continue;
        const bool is_variable =
            word[0] == '\'' || has("%") || (word.find_first_of("0123456789") != word.npos && !has("VUID"));
        text += fmt::format("{}{}", text.empty() ? "" : " ", is_variable ? "_" : word);
    }
    return text;
}

std::string format_failure(Compiler compiler, CompilerFailure failure, std::string_view output) {
    constexpr std::string_view phrases[] = {"crashed", "timed out", "failed", "produced invalid output"};
    const std::string message = failure == CompilerFailure::timeout ? "" : normalize_message(find_message_line(output));
    return fmt::format("{} {}{}{}", get_name(compiler), phrases[static_cast<std::size_t>(failure)],
                       message.empty() ? "" : ": ", message);
}

}  // namespace

NameTable<Compiler> get_name_table(Compiler) {
    using enum Compiler;
    static constexpr NamedValue<Compiler> rows[] = {{glslang, "glslang"}, {dxc, "dxc"}, {slang, "slang"}};
    return rows;
}

CompilerError::CompilerError(Compiler failed_compiler, CompilerFailure kind, std::string_view compiler_output)
    : std::runtime_error(format_failure(failed_compiler, kind, compiler_output)),
      compiler(failed_compiler),
      failure(kind),
      output(compiler_output) {}

bool is_compiler_available(Compiler compiler) {
    return (compiler == Compiler::glslang && has_compiler_libraries) || find_compiler_program(compiler);
}

ShaderTarget make_shader_target(const Recording& recording, Compiler compiler, ShaderFeatures device_features) {
    using enum ShaderFeature;
    ShaderFeatures missing;
    // The HLSL spellings of these exist only for DXIL.
    if (compiler != Compiler::glslang && recording.profile == Profile::vulkan)
        missing = {position_fetch, micromaps, micromap_query_mode, hit_objects, hit_objects_ext};
    // The emitter declares the point size in DXC's syntax.
    if (compiler == Compiler::slang) missing.add(vertex_stores);
    return {recording.profile, recording.api, compiler == Compiler::glslang ? Language::glsl : Language::hlsl,
            device_features - missing};
}

}  // namespace rayfuzz::shaders
