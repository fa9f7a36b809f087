// Turns the program of one case into standalone shaders for a reproducer.
#pragma once

#include "shaders/program/program.h"

namespace rayfuzz::shaders {

/// In descending order of change. A compiler bug that one level hides may show at the next.
enum class SpecializationLevel : std::uint8_t {
    full,       ///< Constants are folded, functions are inlined, and unused code, fields and groups are removed.
    constants,  ///< The script's values are constants and dead branches are removed. Functions, loops and groups stay.
    script,     ///< The shaders read the script from a buffer, as they do in the fuzzer.
};
NameTable<SpecializationLevel> get_name_table(SpecializationLevel);

/// The number of entries of a reproducer's log. Further events overwrite the last entry.
inline constexpr std::uint32_t reproducer_log_capacity = 256;

struct SpecializationOptions {
    SpecializationLevel level = SpecializationLevel::full;
    /// The primitives that a ray may intersect. By default these are all primitives of the case.
    std::optional<std::vector<PrimitiveId>> primitives;
    /// The width, height and depth of the launch, in invocations. By default it has one row of all rays.
    std::optional<std::array<std::uint32_t, 3>> launch_size;
};

/// The host binds the TLAS as `TlasBinding::descriptor`, and zeroes two buffers. The log has the layout of `Event`.
/// The state has the event count, a word for each ray, and one more word. There are no launch constants.
struct SpecializedProgram {
    ShaderProgram program;
    std::vector<std::uint32_t> script;  ///< The contents of the script buffer, or empty if no shader reads it.
    bool uses_null_tlas = false;
};

/// `program` is the result of `build_program` for `scene`.
SpecializedProgram specialize_program(ShaderProgram program, const Case& scene, const SpecializationOptions& options);

/// Applies the transformation `specialize`: folds `program.request.constants` into the shaders, which keep the fuzzer's
/// bindings, launch constants and log.
void embed_case_constants(ShaderProgram& program);

}  // namespace rayfuzz::shaders
