#include "scene/flag_spelling.h"

#include "scene/features.h"
#include "scene/io/flag_reader.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

template <Flag Enum>
unsigned parse_flag_bits(const std::string& expression) {
    return read_flag_set<Enum>(JsonNode(Json(expression)), {}).bits();
}

template <Flag Enum>
void expect_vulkan_names_to_round_trip() {
    for (const Enum flag : get_all_values<Enum>())
        EXPECT_EQ(parse_flag_bits<Enum>(format_flag(flag, Profile::vulkan)), static_cast<unsigned>(flag));
}

TEST(FlagSpelling, AcceptsVulkanNamesInEveryPartOfACase) {
    const Case scene = parse_case(R"({
        "blas": [{"build": {"flags": "VK_BUILD_ACCELERATION_STRUCTURE_LOW_MEMORY_BIT_KHR"}, "geometries": [
            {"flags": "VK_GEOMETRY_OPAQUE_BIT_KHR | VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_NV", "aabbs": []}]}],
        "instances": [{"blas": 0, "flags": ["VK_GEOMETRY_INSTANCE_FORCE_NO_OPAQUE_BIT_KHR",
                                            "VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR"]}],
        "pipeline_flags": "VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR",
        "constant_flags": "gl_RayFlagsOpaqueEXT",
        "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1], "flags": "gl_RayFlagsTerminateOnFirstHitEXT"}]})");
    EXPECT_EQ(scene.blas[0].build.flags.bits(), 0x10U);
    EXPECT_EQ(scene.blas[0].geometries[0].flags.bits(), 0x3U);
    EXPECT_EQ(scene.instances[0].flags.bits(), 0xAU);
    EXPECT_EQ(scene.program.pipeline_flags.bits(), 0x200U);
    EXPECT_EQ(scene.program.constant_flags.bits(), 0x1U);
    EXPECT_EQ(scene.rays[0].flags.bits(), 0x4U);
}

TEST(FlagSpelling, AcceptsVulkanNamesInATrace) {
    const Trace trace = parse_trace(R"({"rays": [{"events": [{"shader": "miss", "ray_flags": "CullNoOpaqueKHR"}]}]})");
    EXPECT_EQ(trace.events.at(0).ray_flags, 0x80);
}

TEST(FlagSpelling, AcceptsTheGlslAndSpirvFormsOfRayFlags) {
    for (const char* name : {"gl_RayFlagsSkipAABBEXT", "SkipAABBsKHR", "skipaabbskhr", "SpvRayFlagsSkipAABBsKHRMask",
                             "spv::RayFlagsSkipAABBsKHRMask"})
        EXPECT_EQ(parse_flag_bits<RayFlag>(name), 0x200U) << name;
    EXPECT_EQ(parse_flag_bits<RayFlag>("ForceOpacityMicromap2StateEXT"), 0x400U);
    EXPECT_EQ(parse_flag_bits<RayFlag>("gl_RayFlagsNoneEXT"), 0U);
    EXPECT_EQ(parse_flag_bits<RayFlag>("(NoOpaqueKHR | gl_RayFlagsCullBackFacingTrianglesNV | 4u)"), 0x16U);
}

TEST(FlagSpelling, ReadsEveryNameThatItWrites) {
    expect_vulkan_names_to_round_trip<RayFlag>();
    expect_vulkan_names_to_round_trip<InstanceFlag>();
    expect_vulkan_names_to_round_trip<GeometryFlag>();
    expect_vulkan_names_to_round_trip<PipelineFlag>();
    expect_vulkan_names_to_round_trip<BuildFlag>();
}

TEST(FlagSpelling, RejectsAFlagOfAnotherKindAndSuggestsVulkanNames) {
    EXPECT_TRUE(contains(get_input_error([] { parse_flag_bits<GeometryFlag>("gl_RayFlagsOpaqueEXT"); }),
                         "expected one of: VK_GEOMETRY_OPAQUE_BIT_KHR, VK_GEOMETRY_NO_DUPLICATE_ANY_HIT"));
    EXPECT_TRUE(contains(get_input_error([] { parse_flag_bits<RayFlag>("gl_RayFlagsCullNonOpaqueEXT"); }),
                         R"(did you mean "gl_RayFlagsCullNoOpaqueEXT"?)"));
}

TEST(FlagSpelling, FormatsFlagsForTheProfile) {
    const RayFlags flags = RayFlag::force_non_opaque | RayFlag::skip_procedural_primitives;
    EXPECT_EQ(format_flags(flags, Profile::dxr), "FORCE_NON_OPAQUE | SKIP_PROCEDURAL_PRIMITIVES");
    EXPECT_EQ(format_flags(flags, Profile::vulkan), "gl_RayFlagsNoOpaqueEXT | gl_RayFlagsSkipAABBEXT");
    EXPECT_EQ(format_flags(RayFlags{}, Profile::vulkan), "NONE");
}

TEST(FlagSpelling, TranslatesEveryFeatureDescription) {
    const std::string_view text = "INSTANCE_FLAG_FORCE_OPAQUE and RAY_FLAG_FORCE_OPAQUE";
    EXPECT_EQ(translate_flag_names(text, Profile::dxr), text);
    EXPECT_EQ(translate_flag_names(text, Profile::vulkan),
              "VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR and gl_RayFlagsOpaqueEXT");
    for (const Feature feature : (Features::all() - Features{Feature::coherence_hint}).values())
        EXPECT_FALSE(contains(translate_flag_names(get_description(feature), Profile::vulkan), "_FLAG_"));
}

}  // namespace
}  // namespace rayfuzz::test
