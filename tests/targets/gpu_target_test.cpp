#include <gtest/gtest.h>

#include "shaders/program/script.h"
#include "targets/gpu/adapter_selection.h"
#include "targets/gpu/device_capabilities.h"
#include "targets/gpu/pipeline_cache.h"
#include "tests/targets/fake_device.h"

namespace rayfuzz::gpu {
namespace {

Case make_case_of_kind(PrimitiveKind kind, const Program& program = {}) {
    return {.blas = {{{{.kind = kind}}}}, .instances = {{.blas = 0}}, .rays = {Ray{}}, .program = program};
}

class FakeGpu : public testing::Test {
protected:
    std::vector<Trace> run_batch(const Batch& cases) const {
        std::vector<Trace> traces(cases.size());
        target->run(cases, traces);
        return traces;
    }

    FakeDevice* device = new FakeDevice;
    std::unique_ptr<Target> target = make_target(std::unique_ptr<Device>(device));
    Case triangle_case = make_case_of_kind(PrimitiveKind::triangle);
};

TEST_F(FakeGpu, OnlyCompilesIfTheDeviceExecutesNothing) {
    device->is_executing = false;
    const Trace trace = target->run_one(triangle_case);
    EXPECT_TRUE(is_compile_only(trace));
    EXPECT_FALSE(target->info().is_compile_only);
    EXPECT_EQ(trace.get_ray_count(), 1);
    EXPECT_EQ(device->pipeline_shapes.size(), 1);
    EXPECT_TRUE(device->launch_counts.empty());
}

TEST_F(FakeGpu, CompileOnlyBuildsNothing) {
    device = new FakeDevice;
    target = make_target(std::unique_ptr<Device>(device), {.compile_only = true});
    EXPECT_TRUE(target->info().is_compile_only);
    EXPECT_TRUE(is_compile_only(target->run_one(triangle_case)));
    EXPECT_EQ(device->pipeline_shapes.size(), 1);
    EXPECT_TRUE(device->builds.empty());
}

TEST_F(FakeGpu, MissingResultsAreCheckedOnceTheDeviceHasExecutedACommand) {
    // The second batch leaves an event count of 0 in readback memory.
    for (int batch = 0; batch < 2; ++batch) target->run_one(triangle_case);
    device->is_executing = false;
    EXPECT_FALSE(is_compile_only(target->run_one(triangle_case)));
    EXPECT_EQ(device->launch_counts.size(), 3);
}

TEST_F(FakeGpu, CompilesProceduralGroupsOnlyForProgramsWithBoxes) {
    const Batch cases{triangle_case, make_case_of_kind(PrimitiveKind::triangle, {.deep = true}),
                      make_case_of_kind(PrimitiveKind::box)};
    int progress_count = 0;
    target->set_progress_handler([&] { ++progress_count; });
    run_batch(cases);
    ASSERT_EQ(device->pipeline_shapes.size(), 2);
    EXPECT_TRUE(find_hit_group(device->pipeline_shapes[0], {PrimitiveKind::box}, 0));
    EXPECT_FALSE(find_hit_group(device->pipeline_shapes[1], {PrimitiveKind::box}, 0));
    EXPECT_EQ(target->take_statistics().compiled_program_count, 2);
    EXPECT_GE(progress_count, 4);

    // The variant without boxes is a new pipeline of a program that has been counted.
    run_batch(cases);
    target->prefetch_programs({&triangle_case, 1});
    target->run_one(triangle_case);
    EXPECT_EQ(device->pipeline_shapes.size(), 3);
    EXPECT_EQ(target->take_statistics().compiled_program_count, 0);
}

TEST_F(FakeGpu, GivesShaderSourcesWithoutCreatingAPipeline) {
    const std::vector<ShaderSourceFile> files = target->get_shader_sources(triangle_case);
    EXPECT_EQ(std::ranges::count_if(files, [](const ShaderSourceFile& file) { return file.name.ends_with(".rgen"); }),
              1);
    EXPECT_TRUE(device->pipeline_shapes.empty());
}

TEST_F(FakeGpu, QueriesTheSizesOfAllStructuresInOneSubmission) {
    Batch cases(3, triangle_case);
    cases[0].blas[0].build.steps = {BuildStep::compact};
    cases[1].blas[0].build.steps = {BuildStep::clone, BuildStep::serialize};
    cases[2].blas[0].build.steps = {BuildStep::update, BuildStep::update_copy, BuildStep::compact};
    run_batch(cases);
    EXPECT_EQ(device->size_submission_count, 1);
    EXPECT_EQ(device->copy_destinations.size(), 3);
    EXPECT_EQ(device->launch_counts, std::vector<std::size_t>{1});
}

TEST_F(FakeGpu, LinksEachBuildOfABlasToTheCopyOfItsMicromapArray) {
    Geometry& geometry = triangle_case.blas[0].geometries[0];
    geometry.linkage = MicromapLinkage{.updated = true};
    geometry.triangles = {{.micromap = geometry.linkage->add_micromap({.states = {OpacityState::opaque}})}};
    triangle_case.blas[0].build = {.flags = BuildFlag::allow_update, .steps = {BuildStep::update}};
    triangle_case.micromap_build.steps = {BuildStep::clone};
    target->run_one(triangle_case);

    std::vector<Address> linked_arrays;
    for (const FakeDevice::RecordedBuild& build : device->builds) {
        if (build.input.type != StructureType::blas) continue;
        EXPECT_TRUE(build.input.opt_ins.linkage_update);
        linked_arrays.push_back(build.input.geometries[0].linkage.value().array.address);
    }
    EXPECT_EQ(device->builds[0].input.type, StructureType::micromap_array);
    ASSERT_EQ(linked_arrays.size(), 2);
    for (const Address array : linked_arrays) EXPECT_EQ(std::ranges::count(device->copy_destinations, array), 1);
}

TEST_F(FakeGpu, AnEmptyGeometryHasAnIndexBufferOrNoLinkage) {
    triangle_case.blas[0].geometries[0].linkage = MicromapLinkage{};
    target->run_one(triangle_case);
    EXPECT_NE(device->builds.at(0).input.geometries[0].linkage.value().indices, 0);
    triangle_case.blas[0].geometries[0].linkage = MicromapLinkage{.index_format = MicromapIndexFormat::none};
    device->builds.clear();
    target->run_one(triangle_case);
    EXPECT_FALSE(device->builds.at(0).input.geometries[0].linkage);
}

TEST(DeviceCapabilities, ListOnlyWhatTheDeviceAndTheCompilerCanRun) {
    using enum shaders::ShaderFeature;
    const auto get_features = [](Profile profile, const ProgramSupport& support, bool has_compiler) {
        Capabilities capabilities = Capabilities::of({.profile = profile});
        add_supported_features(capabilities, support, has_compiler);
        return capabilities.get_generated_features();
    };
    const ProgramSupport support{{ray_pipeline, hit_objects, int16, position_fetch}, true};
    const Features vulkan = get_features(Profile::vulkan, support, true);
    using enum TransformationType;
    for (const TransformationType type : {payload_fields, nested_libraries, hit_object_recorded_hit})
        EXPECT_TRUE(vulkan.has(get_feature(type))) << static_cast<int>(type);
    for (const TransformationType type : {data_16_bit, query_in_pipeline, pipeline_addition, hit_object_from_query})
        EXPECT_FALSE(vulkan.has(get_feature(type))) << static_cast<int>(type);
    EXPECT_TRUE(vulkan.has(Feature::position_fetch));
    EXPECT_FALSE(vulkan.has(Feature::micromaps));
    EXPECT_TRUE(vulkan.has(get_feature(auxiliary_trace)));
    EXPECT_FALSE(get_features(Profile::vulkan, {.max_recursion_depth = 1}, true).has(get_feature(auxiliary_trace)));
    EXPECT_FALSE(get_features(Profile::dxr, support, true).has(get_feature(nested_libraries)));
    EXPECT_TRUE((get_features(Profile::dxr, support, false) & get_transformation_features()).empty());
}

TEST(PipelineCache, EvictsTheLeastRecentlyUsedProgramOfTheSameKind) {
    const auto make_request = [](std::uint32_t seed) {
        return shaders::ProgramRequest{{.transformations = {{.seed = seed}}}};
    };
    const auto pipeline = std::make_shared<const Pipeline>(shaders::CompiledProgram{});
    PipelineCache cache;
    cache.insert({}, pipeline);
    for (std::uint32_t seed = 0; seed < PipelineCache::generated_program_capacity; ++seed)
        cache.insert(make_request(seed), pipeline);
    EXPECT_EQ(cache.find(make_request(0)), pipeline);
    cache.insert(make_request(100), pipeline);
    EXPECT_TRUE(cache.contains({}));
    EXPECT_TRUE(cache.contains(make_request(0)));
    EXPECT_FALSE(cache.contains(make_request(1)));
}

TEST(StackSize, CoversTheDeepestCallChain) {
    using enum ShaderStage;
    const std::map<ShaderStage, std::uint64_t> sizes{{ray_generation, 1}, {closest_hit, 20}, {miss, 10},
                                                     {intersection, 300}, {any_hit, 400},    {callable, 5000}};
    const shaders::CompiledProgram program{
        .shape = {.groups = {{.general = "r"},
                             {.general = "m"},
                             {.general = "c"},
                             {.intersection = "i", .any_hit = "a", .closest_hit = "h"}},
                  .recursion_depth = 2,
                  .callable_depth = 3,
                  .extra_stack_size = 8},
        .entry_points = {{"r", {0, ray_generation}},
                         {"m", {0, miss}},
                         {"c", {0, callable}},
                         {"i", {0, intersection}},
                         {"a", {0, any_hit}},
                         {"h", {0, closest_hit}}}};
    EXPECT_TRUE(needs_explicit_stack_size(program.shape));
    EXPECT_FALSE(needs_explicit_stack_size({.callable_depth = 2}));
    EXPECT_EQ(compute_stack_size(program, [&](std::uint32_t /*group*/, ShaderStage stage) { return sizes.at(stage); }),
              1 + 20 + 700 + 15000 + 8);
}

TEST(Script, ADxrQueryWithZeroStepsProceedsOnceAndHitsNothing) {
    const Case scene{.rays = {{.query_steps = 0}}};
    const ShaderTable table(scene);
    const auto get_mask_and_steps = [&](Profile profile) {
        std::vector<std::uint32_t> words;
        shaders::write_script(std::array{shaders::ScriptScene{&scene, &table}}, {.profile = profile, .api = Api::query},
                              words);
        return std::pair(words[9], words[15]);
    };
    EXPECT_EQ(get_mask_and_steps(Profile::dxr), std::pair(0U, 1U));
    EXPECT_EQ(get_mask_and_steps(Profile::vulkan), std::pair(0xFFU, 0U));
}

TEST(AdapterSelection, PrefersDiscreteGpusInTheSystemsOrder) {
    using enum AdapterKind;
    EXPECT_EQ(rank_adapters(std::array{integrated, software, discrete, discrete}),
              (std::vector<std::size_t>{2, 3, 0, 1}));
}

}  // namespace
}  // namespace rayfuzz::gpu
