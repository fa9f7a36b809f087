#include "targets/gpu/tables.h"

#include <cstring>

#include <gtest/gtest.h>

#include "targets/gpu/dispatch_plan.h"

namespace rayfuzz::gpu {
namespace {

/// Returns a case with one instance of three geometries, whose hit groups are complete, null and without closest hit.
Case make_table_case() {
    const Geometry triangle{.triangles = {{{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}}}};
    Case scene{
        .blas = {{{triangle, triangle, triangle}}}, .instances = {{.blas = 0}}, .rays = {{.direction = {0, 0, 1}}}};
    scene.blas[0].geometries[1].null_hit_group = true;
    scene.blas[0].geometries[2].closest_hit = false;
    return scene;
}

/// The first byte of each group's identifier is its index plus 1, and each record has nine data words.
std::shared_ptr<Pipeline> make_table_pipeline() {
    using enum shaders::GroupRole;
    const shaders::HitGroupKey complete{PrimitiveKind::triangle, true, true};
    auto pipeline = std::make_shared<Pipeline>(
        shaders::CompiledProgram{.shape = {.groups = {{ray_generation},
                                                      {miss},
                                                      {callable},
                                                      {.role = hit, .key = complete},
                                                      {.role = hit, .key = {PrimitiveKind::triangle, true, false}},
                                                      {extra_miss},
                                                      {callable}}},
                                 .host_interface = {.record_words = {0, 1, 2, 3, 4, 5, 6, 7, 88}}});
    for (std::size_t i = 0; i < pipeline->group_ids.size(); ++i)
        pipeline->group_ids[i][0] = static_cast<std::byte>(i + 1);
    return pipeline;
}

/// The first byte of a record's identifier, and its data word.
using RecordContents = std::pair<int, std::uint32_t>;

RecordContents read_record(const std::vector<std::byte>& bytes, std::size_t offset) {
    std::uint32_t data = 0;
    std::memcpy(&data, &bytes.at(offset + sizeof(ShaderId)), sizeof data);
    return {static_cast<int>(bytes.at(offset)), data};
}

TEST(ShaderTables, MapsRecordsToHitGroups) {
    Case scene = make_table_case();
    scene.instances[0].record_gap = 1;
    const std::vector<std::optional<std::uint32_t>> expected{std::nullopt, 3, std::nullopt, 4};
    EXPECT_EQ(get_hit_records(scene, ShaderTable(scene), make_table_pipeline()->shape), expected);
}

TEST(ShaderTables, RecordStrideIsAlignedAndAtMost4096) {
    EXPECT_EQ(get_record_stride({}, 8), 64);
    EXPECT_EQ(get_record_stride({}, 9), 96);
    EXPECT_EQ(get_record_stride({.record_padding = 126}, 9), 4096);
}

TEST(ShaderTables, QueriesInRayGenerationGetOneHitRecord) {
    Case scene = make_table_case();
    scene.instances[0].record_gap = 1U << 23;
    const ShaderTable table(scene);
    std::vector<std::byte> bytes;
    const ShaderTables tables =
        write_tables(std::array{shaders::ScriptScene{&scene, &table}}, *make_table_pipeline(), Api::query, bytes);
    EXPECT_EQ(tables.hit.size, tables.stride);
}

TEST(ShaderTables, WritesAlignedTablesForConsecutiveScenes) {
    Case scene = make_table_case();
    scene.dispatch.record_padding = 1;
    const ShaderTable table(scene);
    const std::array<shaders::ScriptScene, 2> scenes{{{&scene, &table, 0}, {&scene, &table, 3}}};
    std::vector<std::byte> bytes(5);
    const ShaderTables tables = write_tables(scenes, *make_table_pipeline(), Api::pipeline, bytes);

    constexpr std::size_t stride = 128;
    ASSERT_EQ(tables.stride, stride);
    for (const BufferRange& range : {tables.launch, tables.miss, tables.hit, tables.callable})
        EXPECT_EQ(range.offset % 64, 0);
    EXPECT_EQ(tables.hit.size, 6 * stride);
    EXPECT_EQ(read_record(bytes, tables.launch.offset), RecordContents(1, 0));
    EXPECT_EQ(read_record(bytes, tables.callable.offset), RecordContents(3, 0));
    EXPECT_EQ(read_record(bytes, tables.miss.offset + stride), RecordContents(2, 1));
    EXPECT_EQ(read_record(bytes, tables.miss.offset + limits::miss_records * stride), RecordContents(0, 0));
    // The data word of the second scene's records restarts at 0.
    EXPECT_EQ(read_record(bytes, tables.hit.offset + 3 * stride), RecordContents(4, 0));
    EXPECT_EQ(read_record(bytes, tables.hit.offset + 4 * stride), RecordContents(0, 0));
    EXPECT_EQ(read_record(bytes, tables.hit.offset + 5 * stride), RecordContents(5, 2));
    EXPECT_EQ(bytes.at(tables.hit.offset + sizeof(ShaderId) + 32), std::byte{88});
    EXPECT_EQ(read_record(bytes, tables.callable.offset + stride), RecordContents(7, 1));
    EXPECT_EQ(read_record(bytes, tables.miss.offset + shaders::first_extra_miss_record * stride),
              RecordContents(6, shaders::first_extra_miss_record));
}

TEST(DispatchPlan, GivesEachSceneALaunchIfThePipelineBindsOneTlas) {
    const Batch cases(3, make_table_case());
    const std::shared_ptr<Pipeline> pipeline = make_table_pipeline();
    const std::vector<std::shared_ptr<const Pipeline>> pipelines(cases.size(), pipeline);
    EXPECT_EQ(DispatchPlan(cases, pipelines).groups.size(), 1);
    pipeline->shape.tlas_binding = shaders::TlasBinding::root_descriptor;
    const DispatchPlan plan(cases, pipelines);
    ASSERT_EQ(plan.groups.size(), 3);
    EXPECT_EQ(plan.groups[2].first_ray, 2);
    EXPECT_EQ(plan.scenes[2].first_record, 0);
}

TEST(DispatchPlan, LaunchGridSuitsTheLaunchStage) {
    const auto get_grid = [](ShaderStage stage, std::uint32_t dimensions, std::uint32_t ray_count) {
        return get_launch_grid({.dimensions = dimensions}, ray_count, {.launch_stage = stage, .workgroup_size = 1});
    };
    EXPECT_EQ(get_grid(ShaderStage::vertex, 3, 1000), (std::array{1000U, 1U, 1U}));
    EXPECT_EQ(get_grid(ShaderStage::fragment, 3, 1000), (std::array{32U, 32U, 1U}));
    EXPECT_EQ(get_grid(ShaderStage::compute, 1, 65535), (std::array{65535U, 1U, 1U}));
    EXPECT_EQ(get_grid(ShaderStage::compute, 1, 65536), (std::array{256U, 256U, 1U}));
}

TEST(ShaderTables, LaunchGridCoversEveryRayWithoutAnEmptySlice) {
    for (std::uint32_t dimensions = 1; dimensions <= 3; ++dimensions) {
        for (std::uint32_t ray_count = 1; ray_count < 1000; ++ray_count) {
            const auto [width, height, depth] = get_launch_grid({.dimensions = dimensions}, ray_count);
            ASSERT_GE(width * height * depth, ray_count);
            ASSERT_LT(width * height * (depth - 1), ray_count);
        }
    }
    EXPECT_EQ(get_launch_grid({.dimensions = 1}, 1000), (std::array{1000U, 1U, 1U}));
    EXPECT_EQ(get_launch_grid({.dimensions = 2}, 1000), (std::array{61U, 17U, 1U}));
    EXPECT_EQ(get_launch_grid({.dimensions = 3}, 1000), (std::array{61U, 3U, 6U}));
}

}  // namespace
}  // namespace rayfuzz::gpu
