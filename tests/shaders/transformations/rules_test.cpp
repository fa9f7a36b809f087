// The restrictions of the APIs that no compiler checks.
#include <gtest/gtest.h>

#include "generators/program.h"
#include "shaders/transformations/call_graph.h"
#include "tests/shaders/transformations/transformed_program.h"

namespace rayfuzz::test {
namespace {

using namespace shaders;
using enum TransformationType;

std::vector<std::string> get_general_shaders(const PipelineShape& shape, GroupRole role) {
    std::vector<std::string> names;
    for (const std::uint32_t index : find_groups(shape, role)) names.push_back(shape.groups[index].general);
    return names;
}

TEST(AttributeRules, TrianglesKeepAttributesOfTwoFloats) {
    const TransformedProgram program = transform_program({{attribute_fields}, {duplicated_shaders}});
    const std::vector<std::string> box_shaders = find_entry_points_using(program.module, "attributes");
    EXPECT_EQ(program.module.get_struct("Attributes").fields.size(), 2U);
    EXPECT_EQ(program.module.get_struct("TriangleAttributes").fields.size(), 1U);
    for (const ShaderGroup& group : program.shape.groups) {
        for (const std::string& shader : {group.any_hit, group.closest_hit}) {
            const bool is_box_shader = !shader.empty() && group.key.kind == PrimitiveKind::box;
            EXPECT_EQ(std::ranges::count(box_shaders, shader), is_box_shader ? 1 : 0) << shader;
        }
    }
}

TEST(CallableRules, AChainOfThreeNeedsAnExplicitStackSize) {
    const PipelineShape two = transform_program({{callable_chain}}).shape;
    EXPECT_EQ(two.callable_depth, 2U);
    EXPECT_EQ(two.stack_size, StackSize::automatic);
    const PipelineShape three = transform_program({{.type = callable_chain, .size = 6}}).shape;
    EXPECT_EQ(three.callable_depth, 3U);
    EXPECT_EQ(three.stack_size, StackSize::computed);
}

TEST(AuxiliaryCallRules, ATraceOutsideRayGenerationRaisesTheRecursionDepthOnce) {
    const auto get_depth = [](ShaderStage stage, bool is_deep) {
        const Transformation trace = {.type = auxiliary_trace, .stage = stage};
        return transform_program({trace, trace}, make_full_target(Api::pipeline), is_deep).shape.recursion_depth;
    };
    EXPECT_EQ(get_depth(ShaderStage::ray_generation, false), 1U);
    EXPECT_EQ(get_depth(ShaderStage::miss, false), 2U);
    EXPECT_EQ(get_depth(ShaderStage::closest_hit, true), 3U);
}

TEST(PipelineRules, ShufflingKeepsTheOrderOfCallableAndExtraMissRecords) {
    std::vector<Transformation> transformations = {
        {callable_data}, {auxiliary_trace}, {callable_data}, {auxiliary_trace}};
    const PipelineShape original = transform_program(transformations).shape;
    transformations.push_back({.type = shuffled_shaders, .seed = 1});
    const PipelineShape shuffled = transform_program(transformations).shape;
    EXPECT_NE(shuffled.groups, original.groups);
    for (const GroupRole role : {GroupRole::callable, GroupRole::extra_miss})
        EXPECT_EQ(get_general_shaders(shuffled, role), get_general_shaders(original, role));
}

TEST(PipelineRules, LibrariesFormATreeWhoseLeavesHaveShaders) {
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        Choices choices(seed);
        const Profile profile = seed % 2 == 0 ? Profile::vulkan : Profile::dxr;
        const TransformationTypes types = {split_libraries, nested_libraries, pipeline_addition, unused_shaders,
                                           shuffled_shaders};
        const PipelineShape shape =
            transform_program(choose_transformations(choices, types, types), make_full_target(Api::pipeline, profile))
                .shape;
        for (std::uint32_t index = 0; index < shape.libraries.size(); ++index) {
            const PipelineLibrary& library = shape.libraries[index];
            const auto is_own_shader = [&](const ShaderGroup& group) {
                return group.library == index &&
                       !(group.general + group.intersection + group.any_hit + group.closest_hit).empty();
            };
            EXPECT_GT(std::ranges::count_if(shape.groups, is_own_shader) +
                          std::ranges::count(shape.libraries, index, &PipelineLibrary::parent),
                      0)
                << seed;
            EXPECT_TRUE(!library.parent || (profile == Profile::vulkan && *library.parent > index)) << seed;
        }
    }
}

TEST(HitObjectRules, OnlyRayGenerationReordersInADeepProgram) {
    const TransformedProgram program =
        transform_program({{reorder_by_hit_object}}, make_full_target(Api::pipeline), true);
    EXPECT_EQ(find_entry_points_using(program.module, "reorder_by_hit_object"),
              std::vector<std::string>{"ray_generation"});
    EXPECT_EQ(find_entry_points_using(program.module, "invoke_hit_object"),
              std::vector<std::string>({"ray_generation", "closest_hit", "miss"}));
    EXPECT_EQ(find_entry_points_using(program.module, "trace_ray"), std::vector<std::string>());
}

TEST(HitObjectRules, AProgramUsesOnlyOneOfTheTwoExtensions) {
    const TransformedProgram nv =
        transform_program({{hit_object_recorded_hit}, {hit_object_table_index}, {hit_object_made_miss}});
    EXPECT_EQ(nv.was_applied, std::vector({true, false, true}));
    EXPECT_FALSE(get_program_interface(nv).features.has(ShaderFeature::hit_objects_ext));
    const TransformedProgram ext = transform_program({{hit_object_table_index}, {hit_object_recorded_hit}});
    EXPECT_EQ(ext.was_applied, std::vector({true, false}));
    EXPECT_TRUE(get_program_interface(ext).features.has(ShaderFeature::hit_objects_ext));
}

TEST(LaunchRules, SharedMemoryAndOtherStagesExcludeEachOther) {
    const ShaderTarget target = make_full_target(Api::query);
    EXPECT_EQ(transform_program({{shared_memory}, {query_in_vertex_shader}}, target).was_applied,
              std::vector({true, false}));
    const TransformedProgram program = transform_program({{query_in_fragment_shader}, {shared_memory}}, target);
    EXPECT_EQ(program.was_applied, std::vector({true, false}));
    EXPECT_EQ(program.shape.launch_stage, ShaderStage::fragment);
}

}  // namespace
}  // namespace rayfuzz::test
