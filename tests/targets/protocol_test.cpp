#include "targets/protocol/protocol.h"

#include <gtest/gtest.h>

#include "base/internal_error.h"
#include "base/names.h"

namespace rayfuzz::protocol {
namespace {

Hello parse_hello_with(const std::string& members) {
    return read_hello(R"({"protocol": 1, )" + members + "}");
}

/// Sends `traces` of one case with one ray through a reply, and returns the statistics that arrive.
TargetStatistics round_trip_reply(Trace& trace, const TargetStatistics& statistics, bool binary) {
    const Case scene{.rays = {Ray{}}};
    const std::string reply = write_reply({&trace, 1}, statistics, binary);
    const std::size_t line_size = reply.find('\n') + 1;
    const auto read_block = [&](std::size_t size) { return reply.substr(line_size, size); };
    return read_reply(reply.substr(0, line_size), read_block, {}, {&scene, 1}, {&trace, 1});
}

TEST(Hello, IgnoresUnknownNames) {
    const Capabilities capabilities =
        parse_hello_with(R"("features": ["masks", "tmin", "warp_drive"], "refuses": ["tmin", "x"], "ignores": ["y"],
                            "vertex_formats": ["r16g16_float", "r4g4"])")
            .info.capabilities;
    EXPECT_EQ(capabilities.get_generated_features(), ordinary_features() | Features{Feature::masks});
    EXPECT_EQ(capabilities.vertex_formats, (VertexFormats{VertexFormat::r32g32b32_float, VertexFormat::r16g16_float}));
}

TEST(Hello, AListWithAPrimitiveKindImpliesNoOrdinaryFeature) {
    const Hello hello = parse_hello_with(R"("features": ["triangles", "several_rays"])");
    EXPECT_EQ(hello.info.capabilities.get_generated_features(), (Features{Feature::triangles, Feature::several_rays}));
}

TEST(Hello, EveryUnlistedFeatureIsRefusedOrRemoved) {
    for (const std::string api : {"pipeline", "query"}) {
        const Hello hello = parse_hello_with(R"("features": ["boxes"], "api": ")" + api + '"');
        const Features sent =
            Features::all() - hello.info.capabilities.get_unsupported_features() - hello.removed_features;
        EXPECT_EQ(sent, (Features{Feature::boxes, Feature::neighbours}));
    }
}

TEST(Hello, RefusingNeighboursLimitsABatchToOneScene) {
    EXPECT_EQ(parse_hello_with(R"("refuses": ["neighbours"], "batch": 8)").info.batch_scene_count, 1);
}

TEST(Hello, KeepsTheDeviceAndItsFeatures) {
    TargetInfo info{.capabilities = Capabilities::of({.api = Api::query}), .device_id = "00ff", .is_hardware = true};
    info.capabilities.refused.add(Feature::boxes);
    const TargetInfo received = read_hello(write_hello(info)).info;
    EXPECT_EQ(received.device_id, "00ff");
    EXPECT_TRUE(received.is_hardware);
    EXPECT_EQ(received.capabilities.get_generated_features(), info.capabilities.get_generated_features());
    EXPECT_EQ(received.capabilities.get_unsupported_features(), info.capabilities.get_unsupported_features());
}

TEST(Hello, OnlyARunnerThatListsMicromapsGetsThem) {
    EXPECT_TRUE(
        parse_hello_with(R"("batch": 1)")
            .info.capabilities.get_unsupported_features()
            .includes(get_micromap_features() | get_transformation_features() | Features{Feature::position_fetch}));
    const Hello hello = parse_hello_with(R"("features": ["micromaps"], "max_subdivision_level": 5)");
    const Capabilities capabilities = read_hello(write_hello(hello.info)).info.capabilities;
    EXPECT_EQ(capabilities.get_generated_features(), ordinary_features() | Features{Feature::micromaps});
    EXPECT_EQ(capabilities.max_subdivision_level, 5);
}

TEST(Reply, KeepsTheLoggedStagesAndSelfChecksOfEachTrace) {
    for (const bool binary : {false, true}) {
        Trace trace{.recording = {.logged = Stage::closest_hit | Stage::miss}};
        trace.add_ray(std::array{Event::make_self_check({1, 2, 3})});
        round_trip_reply(trace, {}, binary);
        EXPECT_EQ(trace.recording.logged, Stage::closest_hit | Stage::miss);
        EXPECT_EQ(trace.events.at(0).get_self_check_failure().actual, 3);
    }
}

TEST(ErrorMessage, KeepsTheKindOfErrorAndTheApiCall) {
    EXPECT_THROW(read_hello(write_error(DeviceLostError("lost"))), DeviceLostError);
    EXPECT_THROW(read_hello(write_error(std::out_of_range("index"))), InternalError);
    try {
        read_hello(write_error(TargetError("no memory", "vkAllocateMemory")));
        ADD_FAILURE() << "no exception";
    } catch (const TargetError& error) {
        EXPECT_STREQ(error.what(), "no memory");
        EXPECT_EQ(error.api_call, "vkAllocateMemory");
        EXPECT_EQ(dynamic_cast<const DeviceLostError*>(&error), nullptr);
    }
}

TEST(ErrorMessage, KeepsDiagnosticsAndTheShaderCompiler) {
    DeviceLostError device_lost("lost");
    device_lost.diagnostics = "page fault at 0x1000";
    try {
        read_hello(write_error(device_lost));
        ADD_FAILURE() << "no exception";
    } catch (const DeviceLostError& error) {
        EXPECT_EQ(error.diagnostics, "page fault at 0x1000");
    }
    EXPECT_THROW(read_hello(write_error(ShaderCompilerError("invalid output", "dxc"))), ShaderCompilerError);
}

TEST(Reply, OmitsOnlyADistanceThatRoundingHasTied) {
    const Geometry boxes{.kind = PrimitiveKind::box, .boxes = {{.reports = {{.value = 5}}}}};
    const Case scene{.blas = {{{boxes}}}, .rays = {{.tmax = 7.1F}}};
    const auto keeps_distance = [&](const std::string& t) {
        Trace trace;
        read_reply(R"({"traces": [{"rays": [{"events": [{"shader": "closest_hit", "instance": 0, "geometry": 0,
                                                         "primitive": 0, "t": )" +
                       t + "}]}]}]}",
                   {}, {}, {&scene, 1}, {&trace, 1});
        return trace.events.at(0).has.has(Field::t);
    };
    EXPECT_FALSE(keeps_distance("4.99999999"));
    EXPECT_FALSE(keeps_distance("7.09999998765"));
    for (const std::string t : {"5", "7.1", "7.0999999", "7.099999904632568", "3.99999999"})
        EXPECT_TRUE(keeps_distance(t)) << t;
}

TEST(Reply, KeepsStatisticsAndCompileOnlyTraces) {
    for (const bool binary : {false, true}) {
        Trace trace = make_compile_only_trace({.rays = {Ray{}}}, {});
        const TargetStatistics statistics =
            round_trip_reply(trace, {{.pack = Seconds(1), .compile = Seconds(2), .build = Seconds(4)}, 3}, binary);
        EXPECT_TRUE(is_compile_only(trace));
        EXPECT_EQ(statistics.times.compile, Seconds(2));
        EXPECT_EQ(statistics.times.build, Seconds(5));
        EXPECT_EQ(statistics.compiled_program_count, 3);

        trace.recording = {};
        round_trip_reply(trace, {}, binary);
        EXPECT_FALSE(is_compile_only(trace));
    }
}

}  // namespace
}  // namespace rayfuzz::protocol
