#include "targets/gpu/log.h"

#include <gtest/gtest.h>

#include "targets/target.h"

namespace rayfuzz::gpu {
namespace {

/// A batch whose first case has rays 0 and 1, and whose second case has ray 2.
class LogDecoding : public testing::Test {
protected:
    std::vector<Stage> get_stages(std::size_t case_index, std::size_t ray) const {
        std::vector<Stage> stages;
        for (const Event& event : traces[case_index].get_ray_events(ray)) stages.push_back(event.stage);
        return stages;
    }

    std::vector<Case> cases{{.rays = {{}, {.reads = {}}}}, {.rays = {Ray{}}}};
    std::vector<Trace> traces{2};
    std::vector<Fields> omitted_fields{2};
    LogReader reader{cases, traces, omitted_fields};
};

TEST_F(LogDecoding, SeparatesInterleavedRaysAndKeepsTheirOrder) {
    const std::vector<Event> log{{.stage = Stage::any_hit, .ray = 2, .t = 5},
                                 {.stage = Stage::miss, .ray = 0},
                                 {.stage = Stage::closest_hit, .ray = 2},
                                 {.stage = Stage::done, .ray = 0}};
    reader.read(log, 3);
    EXPECT_EQ(get_stages(0, 0), (std::vector{Stage::miss, Stage::done}));
    EXPECT_TRUE(get_stages(0, 1).empty());
    EXPECT_EQ(get_stages(1, 0), (std::vector{Stage::any_hit, Stage::closest_hit}));
    EXPECT_EQ(traces[1].events[0].t, 5);
    EXPECT_EQ(traces[1].events[0].ray, 0);
}

TEST_F(LogDecoding, ContinuesAcrossLogs) {
    reader.read(std::vector<Event>{{.stage = Stage::miss, .ray = 0}}, 1);
    reader.read(std::vector<Event>{{.stage = Stage::miss, .ray = 2}, {.stage = Stage::closest_hit, .ray = 1}}, 2);
    EXPECT_EQ(get_stages(0, 1), std::vector{Stage::closest_hit});
    EXPECT_EQ(get_stages(1, 0), std::vector{Stage::miss});
}

TEST_F(LogDecoding, MarksOnlyTheFieldsThatTheRayReads) {
    reader.read(std::vector<Event>{{.stage = Stage::closest_hit, .ray = 0}, {.stage = Stage::closest_hit, .ray = 1}},
                2);
    EXPECT_TRUE(traces[0].events[0].has.has(Field::instance_id));
    EXPECT_EQ(traces[0].events[1].has, Field::t | Field::hit_kind);
}

TEST_F(LogDecoding, OmitsHitKindAndAttributesOfAProceduralQueryHit) {
    traces[0].recording.api = Api::query;
    reader.read(std::vector<Event>{{.stage = Stage::closest_hit, .answer = 1, .ray = 0}}, 1);
    EXPECT_TRUE(traces[0].events[0].has.has(Field::t));
    EXPECT_FALSE(traces[0].events[0].has.has(Field::hit_kind | Field::attributes));
}

TEST_F(LogDecoding, OmitsTheFieldsThatAProgramDoesNotLog) {
    omitted_fields[1] = Field::t;
    reader.read(std::vector<Event>{{.stage = Stage::closest_hit, .ray = 0}, {.stage = Stage::closest_hit, .ray = 2}},
                3);
    EXPECT_EQ(traces[1].events[0].has, traces[0].events[0].has.without(Field::t));
    EXPECT_TRUE(traces[0].events[0].has.has(Field::t));
}

TEST_F(LogDecoding, MarksAFetchedPositionOnlyForATriangle) {
    cases[0].blas = {{{{.kind = PrimitiveKind::triangle}, {.kind = PrimitiveKind::box}}}};
    cases[0].instances = {{.blas = 0}};
    cases[0].rays[0].builtin = Builtin::triangle_vertex_1;
    reader.read(std::vector<Event>{{.stage = Stage::any_hit, .id = {0, 0, 0}},
                                   {.stage = Stage::any_hit, .id = {0, 1, 0}},
                                   {.stage = Stage::any_hit, .id = {9, 0, 0}}},
                1);
    EXPECT_TRUE(traces[0].events[0].has.has(Field::builtin));
    EXPECT_FALSE(traces[0].events[1].has.has(Field::builtin));
    EXPECT_FALSE(traces[0].events[2].has.has(Field::builtin));
}

TEST_F(LogDecoding, KeepsAFailedSelfCheck) {
    reader.read(std::vector{Event::make_self_check({1, 2, 3})}, 1);
    EXPECT_EQ(traces[0].events.at(0).get_self_check_failure().actual, 3);
    EXPECT_TRUE(traces[0].events[0].has.empty());
}

TEST_F(LogDecoding, RejectsInvalidEntries) {
    for (const Event& event :
         {Event{.ray = 3}, Event{.stage = Stage{0}}, Event{.stage = Stage{3}}, Event{.stage = Stage{128}}})
        EXPECT_THROW(reader.read({&event, 1}, 3), TargetError);
}

TEST_F(LogDecoding, RejectsARayOfAnEarlierLog) {
    reader.read({}, 1);
    EXPECT_THROW(reader.read(std::vector<Event>{{.ray = 0}}, 2), TargetError);
}

}  // namespace
}  // namespace rayfuzz::gpu
