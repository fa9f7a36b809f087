#include <gtest/gtest.h>

#include "base/names.h"
#include "generators/program.h"
#include "shaders/compile.h"
#include "shaders/transformations/call_graph.h"
#include "tests/shaders/transformations/transformed_program.h"

namespace rayfuzz::test {
namespace {

using namespace shaders;
using enum TransformationType;

TEST(ApplyTransformations, EveryTypeChangesTheBaseProgramOfItsApisAndNoOther) {
    for (const Api api : {Api::pipeline, Api::query}) {
        for (const TransformationType type : get_all_values<TransformationType>()) {
            if (type == specialize) continue;
            const ShaderTarget target = make_full_target(api, type == query_struct ? Profile::dxr : Profile::vulkan);
            const TransformedProgram base = transform_program({}, target);
            const TransformedProgram program = transform_program({{type}}, target);
            EXPECT_EQ(program.was_applied[0], applies_to(type, api)) << get_name(type);
            EXPECT_EQ(program.module != base.module || program.shape != base.shape, applies_to(type, api))
                << get_name(type);
        }
    }
}

TEST(ApplyTransformations, GeneratedProgramsAreValidSpirv) {
    if (!is_compiler_available(Compiler::glslang)) GTEST_SKIP() << "glslang is not available";
    for (const Api api : {Api::pipeline, Api::query}) {
        for (const TransformationType type : get_all_values<TransformationType>()) {
            if (type == specialize || !applies_to(type, api) || get_group(type) == TransformationGroup::pipelines)
                continue;
            Choices choices(static_cast<std::uint64_t>(type));
            const TransformedProgram program =
                transform_program(choose_transformations(choices, TransformationTypes::all(), {type}),
                                  make_full_target(api), choices.choose_one_in(3));
            EXPECT_NO_THROW(compile_program(program, Compiler::glslang)) << get_name(type);
        }
    }
}

TEST(ApplyTransformations, SkipsATypeThatTheDeviceLacks) {
    ShaderTarget target = make_full_target(Api::pipeline);
    target.features = {ShaderFeature::ray_pipeline, ShaderFeature::geometry_index, ShaderFeature::int64};
    EXPECT_EQ(
        transform_program({{data_16_bit}, {hit_object_trace}, {query_in_pipeline}, {data_64_bit}}, target).was_applied,
        std::vector({false, false, false, true}));
}

TEST(ApplyTransformations, SkipsWhatWouldExceedTheAttributeLimit) {
    std::vector<Transformation> transformations;
    for (std::uint32_t seed = 1; seed <= 8; ++seed)
        transformations.push_back({.type = attribute_fields, .size = 15, .seed = seed});
    const TransformedProgram program = transform_program(transformations);
    EXPECT_TRUE(program.was_applied.front());
    EXPECT_FALSE(program.was_applied.back());
    EXPECT_LE(get_program_interface(program).attribute_size, 32U);
}

TEST(ApplyTransformations, BoundsTheSizeAfterInlining) {
    std::vector<Transformation> transformations(max_transformation_count, {.type = register_pressure, .size = 15});
    for (std::uint32_t site = 0; site < max_transformation_count; ++site) transformations[site].site = site;
    const TransformedProgram program = transform_program(transformations);
    EXPECT_FALSE(program.was_applied.back());
    EXPECT_LE(get_inlined_size(program.module), get_inlined_size(transform_program({}).module) + 20'000);
}

TEST(ApplyTransformations, PassesAnElementOfAQueryArrayOnlyInHlsl) {
    const std::vector<Transformation> transformations = {{query_array}, {query_parameter}};
    EXPECT_EQ(transform_program(transformations, make_full_target(Api::query)).was_applied, std::vector({true, false}));
    EXPECT_EQ(transform_program(transformations, make_full_target(Api::query, Profile::dxr)).was_applied,
              std::vector({true, true}));
}

TEST(ApplyTransformations, TheStageRestrictsTheSite) {
    for (const ShaderStage stage : ShaderStages::between(ShaderStage::ray_generation, ShaderStage::callable).values()) {
        const TransformedProgram program = transform_program({{.type = query_in_pipeline, .stage = stage}});
        EXPECT_EQ(CallGraph(program.module).get_stages("check_word"), ShaderStages{stage}) << get_name(stage);
    }
}

TEST(ApplyTransformations, ASiteDoesNotMoveWhenUnrelatedCandidatesAreAdded) {
    // The calls that `callable_data` adds are candidates too, so they win for some values of `site`.
    int compared_count = 0;
    for (std::uint32_t site = 0; site < 12; ++site) {
        const Transformation live = {.type = live_values, .site = site};
        const TransformedProgram alone = transform_program({{explicit_stack_size}, live});
        const TransformedProgram both = transform_program({{.type = callable_data, .stage = ShaderStage::miss}, live});
        if (has_expression(both.module.get_function("miss").body,
                           [](const Expression& part) { return part.is_variable("kept_1"); }))
            continue;
        ++compared_count;
        for (const Function& function : alone.module.functions)
            EXPECT_TRUE(function.name == "miss" || function == both.module.get_function(function.name))
                << function.name;
    }
    EXPECT_GE(compared_count, 6);
}

}  // namespace
}  // namespace rayfuzz::test
