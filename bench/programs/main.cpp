// Compiles generated programs without a driver, and prints a minimal list of transformations for each kind of failure.
#include <fmt/format.h>

#include "base/names.h"
#include "generators/program.h"
#include "shaders/compile.h"

namespace rayfuzz::bench {
namespace {

using namespace shaders;

struct GeneratedProgram {
    ProgramRequest request;
    ShaderTarget target;
};

GeneratedProgram generate_program(std::uint64_t seed, Compiler compiler, Profile profile) {
    Choices choices(seed);
    const Api api = choices.choose_one_in(2) ? Api::query : Api::pipeline;
    ShaderFeatures features = ShaderFeatures::all() - ShaderFeatures{ShaderFeature::micromap_query_mode};
    if (profile == Profile::vulkan && choices.choose_one_in(2)) features.remove(ShaderFeature::hit_objects_ext);
    GeneratedProgram generated{.target = make_shader_target({profile, api}, compiler, features)};

    TransformationTypes enabled;
    for (const TransformationType type : get_all_values<TransformationType>()) {
        // A specialized program needs a case.
        if (applies_to(type, api) && type != TransformationType::specialize) enabled.add(type);
    }
    Program& program = generated.request.program;
    program.transformations = choose_transformations(choices, enabled);
    program.deep = choices.choose_one_in(3);
    if (choices.choose_one_in(4)) program.constant_flags = RayFlag::accept_first_hit_and_end_search;
    generated.request.has_procedural_groups = api == Api::pipeline && !choices.choose_one_in(4);
    return generated;
}

struct CompileFailure {
    std::string summary, details;
};

std::optional<CompileFailure> find_compile_failure(const GeneratedProgram& generated, Compiler compiler) {
    try {
        compile_program(build_program(generated.request, generated.target), compiler);
        return std::nullopt;
    } catch (const CompilerError& error) {
        return CompileFailure{error.what(), error.output};
    } catch (const IrError& error) {
        return CompileFailure{"rayfuzz generated an invalid program", error.what()};
    }
}

void print_minimized_failure(GeneratedProgram generated, CompileFailure failure, Compiler compiler) {
    std::vector<Transformation>& transformations = generated.request.program.transformations;
    const auto still_fails = [&](const std::vector<Transformation>& simpler) {
        GeneratedProgram candidate = generated;
        candidate.request.program.transformations = simpler;
        const std::optional<CompileFailure> result = find_compile_failure(candidate, compiler);
        if (!result || result->summary != failure.summary) return false;
        failure = *result;
        transformations = simpler;
        return true;
    };
    while (std::ranges::any_of(get_simpler_programs(transformations), still_fails)) {
    }
    fmt::print("  {}{} program:\n", generated.request.program.deep ? "deep " : "", get_name(generated.target.api));
    for (const Transformation& transformation : transformations) {
        fmt::print(R"(    {{"type": "{}", {}"site": {}, "size": {}, "seed": {}}}{})", get_name(transformation.type),
                   transformation.stage ? fmt::format(R"("stage": "{}", )", get_name(*transformation.stage)) : "",
                   transformation.site, transformation.size, transformation.seed, '\n');
    }
    fmt::print("{}\n", failure.details.substr(0, 600));
}

/// Returns true if every program compiles.
bool compile_programs(Compiler compiler, Profile profile, std::uint64_t count, std::uint64_t first_seed) {
    if (!is_compiler_available(compiler)) throw InputError(fmt::format("{} is not on the PATH", get_name(compiler)));
    std::map<std::string, std::uint64_t> failure_counts;
    std::uint64_t passed_count = 0;
    for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
        const GeneratedProgram generated = generate_program(seed, compiler, profile);
        const std::optional<CompileFailure> failure = find_compile_failure(generated, compiler);
        passed_count += failure ? 0 : 1;
        if (!failure) continue;
        fmt::print("seed {}: {}\n", seed, failure->summary);
        if (failure_counts[failure->summary]++ == 0 || failure->summary.starts_with("rayfuzz"))
            print_minimized_failure(generated, *failure, compiler);
        std::fflush(stdout);
    }
    for (const auto& [summary, failure_count] : failure_counts) fmt::print("{} times: {}\n", failure_count, summary);
    fmt::print("{} of {} programs compiled\n", passed_count, count);
    return failure_counts.empty();
}

}  // namespace
}  // namespace rayfuzz::bench

int main(int argc, char** argv) {
    using namespace rayfuzz;
    try {
        if (argc < 4 || argc > 5)
            throw InputError("usage: rayfuzz-compile-programs glslang|dxc|slang vulkan|dxr COUNT [FIRST_SEED]");
        const auto compiler = parse_name<shaders::Compiler>(argv[1]);
        const auto profile = parse_name<Profile>(argv[2]);
        if (profile == Profile::dxr && compiler != shaders::Compiler::dxc)
            throw InputError("only dxc compiles for dxr");
        return bench::compile_programs(compiler, profile, std::stoull(argv[3]), argc == 5 ? std::stoull(argv[4]) : 0)
                   ? 0
                   : 1;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 2;
    }
}
