// The compilers that run as child processes.
#pragma once

#include <filesystem>

#include "base/clock.h"
#include "shaders/compilers/compiler.h"
#include "shaders/emitters/emit.h"

namespace rayfuzz::shaders {

/// Shorter than a target's default timeout, so that a compiler's hang is not attributed to the driver.
inline constexpr Seconds compiler_timeout{25};

/// Searches the PATH.
std::optional<std::filesystem::path> find_compiler_program(Compiler compiler);

/// Returns the command that compiles `source` from `input_path` to `output_path`. Slang needs the extension ".slang".
std::vector<std::string> get_compiler_command(Compiler compiler, const ShaderSource& source,
                                              const std::string& input_path, const std::string& output_path);

/// Returns the output of the compiler's program for `source`. Throws CompilerError if the program fails, IrError if it
/// rejects the source with an ordinary diagnostic, and InputError if it is not on the PATH.
std::vector<std::uint32_t> run_compiler_program(Compiler compiler, const ShaderSource& source,
                                                Seconds timeout = compiler_timeout);

/// Pads `bytes` with zeros to whole words.
std::vector<std::uint32_t> copy_to_words(std::string_view bytes);

inline std::string_view get_code_bytes(std::span<const std::uint32_t> code) {
    return {reinterpret_cast<const char*>(code.data()), code.size_bytes()};
}

}  // namespace rayfuzz::shaders
