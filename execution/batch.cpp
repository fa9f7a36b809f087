#include "execution/batch.h"

#include "generators/generate.h"
#include "generators/scene_variation.h"
#include "generators/sweep.h"
#include "targets/target.h"

namespace rayfuzz {

namespace {

bool is_specialized(const Program& program) {
    return std::ranges::count(program.transformations, TransformationType::specialize, &Transformation::type) > 0;
}

Case generate_scene(CaseStream& stream, const BatchRequest& request, std::uint64_t index) {
    Case scene = stream.at(index, request.programs.get_program_seed(index));
    // A specialized program is compiled again for each scene, so few scenes get one.
    const bool is_optional = request.programs.period > 1 && !request.filter.requires_transformation();
    if (is_specialized(scene.program) && is_optional && index % CaseStream::scenes_per_config != 0)
        scene = stream.at(index);
    if (!request.original_scene) return scene;
    return vary_scene(*request.original_scene, scene, Choices(mix_hash(request.seed.value_or(0), index)));
}

ProgramHash get_program_hash(const Case& scene) {
    const Program& program = scene.program;
    std::string key = serialization::encode(program.pipeline_flags, program.constant_flags, program.deep,
                                            program.library, program.shared_intersection);
    for (const Transformation& step : program.transformations)
        key += serialization::encode(step.type, step.stage.has_value(), step.stage.value_or(ShaderStage{}), step.site,
                                     step.size, step.seed);
    if (is_specialized(program)) key += serialization::encode(scene.rays[0].origin, scene.rays[0].direction);
    return ProgramHash{std::hash<std::string>{}(key)};
}

}  // namespace

Batch generate_batch(const BatchRequest& request, const Capabilities& capabilities) {
    CaseStream stream(request.seed.value_or(0), capabilities, request.avoided, SceneSize::full, request.filter);
    Batch cases;
    for (std::uint64_t position = request.range.first; position < request.range.end(); ++position) {
        const std::uint64_t index = request.shard.get_scene_index(position);
        Case scene = request.seed ? generate_scene(stream, request, index) : generate_sweep_case(index, capabilities);
        // A variation can lose a required feature of the generated scene.
        const bool is_filtered = request.original_scene && !request.filter.accepts(get_features(scene));
        if (!is_filtered && !capabilities.obstacle(scene)) cases.push_back(std::move(scene));
    }
    return cases;
}

std::vector<ProgramHash> get_program_hashes(std::span<const Case> cases) {
    std::vector<ProgramHash> hashes(cases.size());
    std::ranges::transform(cases, hashes.begin(), get_program_hash);
    return hashes;
}

BatchResult check_traces(Checker& checker, std::span<const Case> cases, std::span<const Trace> traces,
                         BatchResult result) {
    const Instant start = now();
    for (std::size_t i = 0; i < cases.size(); ++i) {
        if (is_compile_only(traces[i])) {
            ++result.compiled_only_scene_count;
            continue;
        }
        result.counters.add_features(get_features(cases[i]), cases[i].rays.size());
        for (const Violation& violation :
             checker.check(cases[i], traces[i], result.counters, Checker::ViolationFilter::first_of_each_rule)) {
            result.failures.push_back(make_failure(violation, i, traces[i]));
        }
    }
    result.timing.check += now() - start;
    return result;
}

}  // namespace rayfuzz
