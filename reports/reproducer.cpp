#include "reports/reproducer.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/render.h"
#include "reports/reproducers/exports.h"
#include "scene/micromap_arrays.h"
#include "shaders/compile.h"
#include "shaders/compilers/programs.h"
#include "targets/gpu/dispatch_plan.h"
#include "targets/registry.h"

namespace rayfuzz {
namespace {

using shaders::Compiler;
using shaders::ShaderFeature;

bool is_pipeline_creation(std::string_view api_call) {
    constexpr std::array<std::string_view, 8> calls{"vkCreateShaderModule",       "vkCreateComputePipelines",
                                                    "vkCreateGraphicsPipelines",  "vkCreateRayTracingPipelinesKHR",
                                                    "CreateComputePipelineState", "CreateGraphicsPipelineState",
                                                    "CreateStateObject",          "AddToStateObject"};
    return std::ranges::count(calls, api_call) > 0;
}

bool contains_word(std::string_view text, std::string_view word) {
    return text.find(word) != std::string_view::npos;
}

Compiler get_target_compiler(const TargetDescription& target, Profile profile) {
    if (profile == Profile::dxr) return Compiler::dxc;
    return find_by_name<Compiler>(find_target_option(target.name, "compiler")).value_or(Compiler::glslang);
}

/// A finding does not store its device's features, so those that select between two forms of a shader are inferred.
shaders::ShaderFeatures infer_shader_features(const Case& scene, const TargetDescription& target, Profile profile) {
    auto features = shaders::ShaderFeatures::all();
    features.remove(ShaderFeature::micromap_query_mode);
    if (contains_word(target.driver, "tier 1.0")) features.remove(ShaderFeature::geometry_index);
    const bool requires_ext =
        std::ranges::any_of(scene.program.transformations, [](const Transformation& transformation) {
            return get_requirement(transformation.type) == DeviceRequirement::hit_objects_ext;
        });
    if (profile == Profile::vulkan && contains_word(target.device, "NVIDIA") && !requires_ext)
        features.remove(ShaderFeature::hit_objects_ext);
    return features;
}

/// Returns the primitives that a ray intersects or that the failing ray logged. The shaders omit all others.
std::vector<PrimitiveId> list_relevant_primitives(const RayComparison& comparison) {
    const Case& scene = *comparison.scene;
    std::set<PrimitiveId> ids;
    for (const RayPrediction& prediction : predict(scene, comparison.recording)) {
        for (const PredictedHit& hit : prediction.hits) ids.insert(hit.id);
    }
    for (const Event& event : comparison.actual_events) {
        const auto [instance, geometry, primitive] = event.id;
        if (!event.has_primitive_id() || instance >= scene.instances.size()) continue;
        const std::optional<std::uint32_t> blas = scene.instances[instance].blas;
        if (blas && geometry < scene.blas[*blas].geometries.size() &&
            primitive < scene.blas[*blas].geometries[geometry].size())
            ids.insert(event.id);
    }
    return {ids.begin(), ids.end()};
}

shaders::SpecializedProgram specialize_case(const RayComparison& comparison, const shaders::ShaderTarget& target,
                                            shaders::SpecializationLevel level) {
    const Case& scene = *comparison.scene;
    shaders::ProgramRequest request = shaders::make_program_request(scene, {&scene, 1}, comparison.recording);
    shaders::ShaderProgram program = build_program(request, target);
    const auto launch_size =
        gpu::get_launch_grid(scene.dispatch, static_cast<std::uint32_t>(scene.rays.size()), program.shape);
    return specialize_program(std::move(program), scene, {level, list_relevant_primitives(comparison), launch_size});
}

std::string get_source_file_name(const shaders::ShaderSource& source, Compiler compiler) {
    return compiler == Compiler::slang ? source.file_name + ".slang" : source.file_name;
}

/// Returns the template data for the lines of build.sh that compile `sources`.
Json make_shader_commands(std::span<const shaders::ShaderSource> sources, const shaders::ShaderTarget& target,
                          Compiler compiler, bool validates_output) {
    std::set<std::string> tools;
    Json commands = Json::array();
    const auto add_command = [&](std::vector<std::string> words) {
        tools.insert(words[0]);
        std::ranges::transform(words, words.begin(), quote_shell_argument);
        commands.push_back({{"text_raw", fmt::format("{}", fmt::join(words, " "))}});
    };
    for (const shaders::ShaderSource& source : sources) {
        const std::string binary = source.file_name + (target.profile == Profile::vulkan ? ".spv" : ".dxil");
        add_command(get_compiler_command(compiler, source, get_source_file_name(source, compiler), binary));
        if (validates_output) add_command({"spirv-val", "--target-env", "vulkan1.2", "--scalar-block-layout", binary});
    }
    return {{"tools", tools}, {"commands", commands}};
}

std::string get_d3d12_host_arguments(const TargetDescription& target) {
    const std::string includes = R"(-I"$headers" -I"$headers/wsl/stubs" -I"$headers/directx")";
    return includes + (contains_word(target.driver, "vkd3d")
                           ? " -DVKD3D -lvkd3d-proton-d3d12"
                           : " -L/usr/lib/wsl/lib -Wl,-rpath,/usr/lib/wsl/lib -ld3d12 -ldxcore");
}

std::size_t get_micromap_data_size(const Case& scene) {
    std::size_t size = 0;
    for (const MicromapArray& array : pack_micromap_arrays(scene).arrays) size += array.data.size();
    return size;
}

Files render_gpu_files(const RayComparison& comparison, const TargetDescription& target_description,
                       const Failure& failure, shaders::SpecializationLevel level, Json data) {
    const Case& scene = *comparison.scene;
    const Profile profile = comparison.recording.profile;
    const bool is_vulkan = profile == Profile::vulkan;
    const Compiler compiler = get_target_compiler(target_description, profile);
    const shaders::ShaderTarget target =
        make_shader_target(comparison.recording, compiler, infer_shader_features(scene, target_description, profile));
    const shaders::SpecializedProgram specialized = specialize_case(comparison, target, level);
    const std::vector<shaders::ShaderSource> sources = emit_sources(specialized.program);
    Files files;
    for (const shaders::ShaderSource& source : sources)
        files["repro/" + get_source_file_name(source, compiler)] = source.text;
    data.update(reproducers::make_scene_data(scene, profile));
    data.update(reproducers::make_pipeline_data(scene, specialized, sources));
    data.update(reproducers::make_log_data(comparison, specialized.program.shape));
    data.update(make_shader_commands(sources, target, compiler, failure.is_compiler_failure && is_vulkan));
    data.update({{"is_d3d12", !is_vulkan},
                 {"is_compile_only", is_pipeline_creation(failure.api_call)},
                 {"tier", data["uses"]["micromaps"] == true                    ? 2
                          : target.features.has(ShaderFeature::geometry_index) ? 1
                                                                               : 0},
                 {"host_arguments_raw", failure.is_compiler_failure ? ""
                                        : is_vulkan                 ? "-lvulkan"
                                                                    : get_d3d12_host_arguments(target_description)}});
    files["repro/build.sh"] = render_template("repro_build.sh", data);
    if (failure.is_compiler_failure) return files;

    files["repro/repro.cpp"] = render_template(is_vulkan ? "repro_vulkan.cpp.in" : "repro_d3d12.cpp.in", data);
    const auto render_export = is_vulkan ? reproducers::render_amber_script : reproducers::render_vkd3d_test;
    if (std::optional<std::string> text = render_export(scene, sources, std::move(data)))
        files[is_vulkan ? "repro/repro.amber" : "repro/vkd3d_test.c"] = std::move(*text);
    return files;
}

Files render_embree_files(const RayComparison& comparison, const TargetDescription& target_description, Json data) {
    data.update(reproducers::make_embree_data(comparison));
    data.update({{"isa", find_target_option(target_description.name, "isa")},
                 {"tools", Json::array()},
                 {"commands", Json::array()},
                 {"is_d3d12", false},
                 {"host_arguments_raw", "-lembree4"}});
    return {{"repro/build.sh", render_template("repro_build.sh", data)},
            {"repro/repro.cpp", render_template("repro_embree.cpp.in", data)}};
}

}  // namespace

Files render_reproducer_files(const RayComparison& comparison, const TargetDescription& target_description,
                              std::string_view title, const Failure& failure, shaders::SpecializationLevel level) {
    constexpr std::size_t max_ray_count = 64;
    constexpr std::size_t max_micromap_data_size = std::size_t{1} << 16;
    constexpr std::size_t max_primitive_and_instance_count = 5000;
    const Case& scene = *comparison.scene;
    const std::string_view target_name = get_target_name(target_description.name);
    const bool has_large_table =
        comparison.recording.api == Api::pipeline && get_features(scene).has(Feature::large_contribution);
    if (scene.probe || target_name == "optix" || scene.rays.size() > max_ray_count ||
        scene.get_primitive_count() + scene.instances.size() > max_primitive_and_instance_count)
        return {};

    const Json data{{"title", title},
                    {"device", target_description.device},
                    {"driver", target_description.driver},
                    {"failed_call", failure.api_call}};
    if (target_name == "embree") return render_embree_files(comparison, target_description, data);
    // The program would embed every byte of a micromap, and allocate every record of a table.
    if (has_large_table || get_micromap_data_size(scene) > max_micromap_data_size) return {};
    // Every other target with the DXR profile, including a runner, gets the D3D12 program.
    return render_gpu_files(comparison, target_description, failure, level, data);
}

shaders::SpecializationLevel select_specialization_level(const Finding& finding) {
    using shaders::SpecializationLevel;
    // Specializing is likelier to hide a crash, which is often in the compiler, than a wrong result.
    const SpecializationLevel fallback =
        finding.failure.is_fatal() ? SpecializationLevel::script : SpecializationLevel::full;
    return finding.reproducer_results.empty()
               ? fallback
               : find_by_name<SpecializationLevel>(finding.reproducer_results[0].shaders).value_or(fallback);
}

Features get_unsupported_reproducer_features(Profile profile) {
    using enum Feature;
    const TransformationType binding =
        profile == Profile::vulkan ? TransformationType::tlas_root_descriptor : TransformationType::tlas_descriptor;
    return {neighbours, micromap_compact, micromap_clone, micromap_serialize, get_feature(binding)};
}

std::string find_target_option(std::string_view spec, std::string_view key) {
    const std::size_t colon = spec.find(':');
    if (colon == std::string_view::npos) return "";
    const std::string options = fmt::format(",{},", spec.substr(colon + 1));
    const std::size_t key_start = options.find(fmt::format(",{}=", key));
    if (key_start == std::string::npos) return "";
    const std::size_t value_start = key_start + key.size() + 2;
    return options.substr(value_start, options.find(',', value_start) - value_start);
}

}  // namespace rayfuzz
