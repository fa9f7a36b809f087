// What can be tested without a GPU.
#ifdef RAYFUZZ_HAS_OPTIX
#include "shaders/program/program.h"
#include "targets/optix/build_inputs.h"
#include "targets/optix/cuda_compiler.h"
#include "targets/optix/cuda_emitter.h"
#endif
#include "targets/registry.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

#ifdef RAYFUZZ_HAS_OPTIX

TEST(Optix, UnpacksAnInstance) {
    const Transform transform{.translation = {1, 2, 3}};
    const OptixInstance instance = optix::convert_instance({transform.row_major(), 0x81ABCDEF, 0x25FEDCBA, 1}, 77);
    EXPECT_EQ(std::tuple(instance.instanceId, instance.visibilityMask, instance.sbtOffset, instance.flags),
              std::tuple(0xABCDEFU, 0x81U, 0xFEDCBAU, 0x25U));
    EXPECT_EQ(instance.traversableHandle, 77U);
    EXPECT_EQ(instance.transform[7], 2);
}

TEST(Optix, AddsOffsetsAndLinksSpecialIndicesToThePlaceholderArray) {
    const MicromapBinding binding{.index_format = MicromapIndexFormat::uint16};
    const gpu::BuildInput input{.flags = BuildFlag::minimize_memory | BuildFlag::prefer_fast_build,
                                .opt_ins = {.disable_micromaps = true},
                                .geometries = {{.primitive_count = 2,
                                                .elements = 0x1000,
                                                .element_offset = 8,
                                                .vertex_format = VertexFormat::r16g16b16a16_snorm,
                                                .index_format = IndexFormat::uint16,
                                                .indices = 0x2000,
                                                .index_offset = 2,
                                                .linkage = {{&binding, 0x3000}}}}};
    const optix::AccelerationStructureInput converted(input, 0, 0x4000);
    const OptixBuildInputTriangleArray& triangles = converted.inputs.at(0).triangleArray;
    EXPECT_EQ(converted.options.buildFlags,
              unsigned{OPTIX_BUILD_FLAG_PREFER_FAST_BUILD | OPTIX_BUILD_FLAG_ALLOW_DISABLE_OPACITY_MICROMAPS});
    EXPECT_EQ(*triangles.vertexBuffers, 0x1008U);
    EXPECT_EQ(triangles.vertexFormat, OPTIX_VERTEX_FORMAT_SNORM16_3);
    EXPECT_EQ(triangles.indexBuffer, 0x2002U);
    EXPECT_EQ(triangles.opacityMicromap.opacityMicromapArray, 0x4000U);
    EXPECT_EQ(triangles.opacityMicromap.indexSizeInBytes, 2U);
}

TEST(Optix, CompilesEveryEntryPointWithNvrtc) {
    std::optional<optix::CudaCompiler> compiler;
    try {
        compiler.emplace(std::nullopt);
    } catch (const TargetError& error) {
        GTEST_SKIP() << error.what();
    }
    using enum shaders::ShaderFeature;
    const shaders::ShaderTarget target{
        Profile::dxr, Api::pipeline, shaders::Language::cuda, {ray_pipeline, geometry_index, position_fetch}};
    for (const bool is_deep : {false, true}) {
        const shaders::ProgramRequest request{
            .program = {.deep = is_deep}, .has_procedural_groups = is_deep, .has_position_fetch = is_deep};
        const shaders::ShaderSource source = optix::emit_cuda_sources(make_base_program(request, target)).at(0);
        EXPECT_EQ(source.entry_points.size(), is_deep ? 7U : 5U);
        EXPECT_NE(compiler->compile(source), "");
    }
    EXPECT_THROW(compiler->compile({"invalid.cu", "undeclared x;"}), shaders::IrError);
}

#else

TEST(Optix, SaysThatTheBuildLacksItsHeaders) {
    try {
        open_target("optix");
        ADD_FAILURE() << "the target opened";
    } catch (const TargetError& error) {
        EXPECT_TRUE(contains(error.what(), "OPTIX_INCLUDE_DIR"));
    }
}

#endif

}  // namespace
}  // namespace rayfuzz::test
