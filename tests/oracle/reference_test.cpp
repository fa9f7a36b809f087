// The oracle and the reference traverser implement the rules independently, so each tests the other on generated cases.
#include "targets/reference/reference.h"

#include <gtest/gtest.h>

#include "generators/generate.h"
#include "oracle/check.h"
#include "tests/oracle/notation.h"
#include "tests/oracle/tiny_case.h"

namespace rayfuzz::test {
namespace {

class GeneratedCases : public testing::TestWithParam<Recording> {
protected:
    /// Returns a reference target that varies every interpretation that is open under the profile.
    static std::unique_ptr<Target> make_target() {
        return make_reference_target({.api = GetParam().api,
                                      .profile = GetParam().profile,
                                      .varying_interpretations = AllowedInterpretations(GetParam(), {}).get_open()});
    }
};

INSTANTIATE_TEST_SUITE_P(Reference, GeneratedCases,
                         testing::Values(dxr_pipeline, dxr_query, vulkan_pipeline, vulkan_query), format_test_name);

TEST_P(GeneratedCases, AreLegalAndDecided) {
    const auto target = make_target();
    CaseStream stream(7, target->info().capabilities);
    Checker checker;
    CoverageCounters counters;
    for (std::uint64_t index = 0; index < 500; ++index) {
        const Case scene = stream.at(index);
        for (const Violation& violation : checker.check(scene, target->run_one(scene), counters))
            ADD_FAILURE() << "case " << index << ", ray " << violation.ray << ": " << violation.message;
    }
    EXPECT_LT(counters.rays_undecided * 100, counters.rays_checked);
    EXPECT_GT(counters.rays_with_several_candidates * 2, counters.rays_checked);
    EXPECT_LE(counters.rays_checked, 512 * counters.scenes);
}

/// Deletes random stages from the whole trace, and random values and optional events from each ray.
Trace omit_random_parts(const Trace& trace, Random& random) {
    Trace result{.recording = trace.recording};
    if (random.draw_chance(2)) result.recording.logged = Stages::from_bits(1 + random.draw_index(shader_stages.bits()));
    for (std::size_t ray = 0; ray < trace.get_ray_count(); ++ray) {
        const std::uint32_t kept_fields = random.draw_from({0U, 0xFFFFU, random.draw_index(0x10000)});
        for (Event event : trace.get_ray_events(ray)) {
            const bool is_optional = event.stage == Stage::report || event.stage == Stage::done;
            const Stage stage = event.stage == Stage::report ? Stage::intersection : event.stage;
            if ((stage != Stage::done && !result.recording.logged.has(stage)) || (is_optional && random.draw_chance(3)))
                continue;
            event.has = event.has & Fields::from_bits(kept_fields) &
                        Fields::from_bits(random.draw_index(0x10000) | random.draw_index(0x10000));
            result.events.push_back(event);
        }
        result.end_ray();
    }
    return result;
}

TEST_P(GeneratedCases, StayLegalIfValuesOrStagesAreOmitted) {
    const auto target = make_target();
    CaseStream stream(8, target->info().capabilities);
    Random random(1);
    for (std::uint64_t index = 0; index < 300; ++index) {
        const Case scene = stream.at(index);
        for (const Violation& violation : check(scene, omit_random_parts(target->run_one(scene), random)))
            ADD_FAILURE() << "case " << index << ", ray " << violation.ray << ": " << violation.message;
    }
}

/// Deletes, duplicates or exchanges an event of every fourth ray, or changes one of its values.
Trace mutate_events(const Trace& trace, Random& random) {
    Trace result{.recording = trace.recording};
    for (std::size_t ray = 0; ray < trace.get_ray_count(); ++ray) {
        std::vector<Event> events(trace.get_ray_events(ray).begin(), trace.get_ray_events(ray).end());
        if (!events.empty() && random.draw_chance(4)) {
            const auto event = events.begin() + random.draw_index(events.size());
            Event& other = events[random.draw_index(events.size())];
            switch (random.draw_index(5)) {
                case 0: events.erase(event); break;
                case 1: events.insert(event, Event(other)); break;
                case 2: std::swap(*event, other); break;
                case 3: event->id.primitive ^= 1; break;
                default: event->t_current = other.t;
            }
        }
        result.add_ray(events);
    }
    return result;
}

TEST_P(GeneratedCases, GetTheSameVerdictsFromBothStrategies) {
    const auto target = make_target();
    CaseStream stream(9, target->info().capabilities, {{Feature::thousands_of_primitives}});
    Random random(2);
    Checker fastest;
    Checker exhaustive({}, Checker::Strategy::exhaustive);
    CoverageCounters counters;
    const auto get_verdicts = [&](Checker& checker, const Case& scene, const Trace& trace) {
        std::vector<std::tuple<std::uint32_t, bool, std::string>> verdicts;
        for (const Violation& violation : checker.check(scene, trace, counters))
            verdicts.emplace_back(violation.ray, violation.is_precision, violation.message);
        return verdicts;
    };
    std::size_t violation_count = 0;
    for (std::uint64_t index = 0; index < 60; ++index) {
        const Case scene = stream.at(index);
        const Trace trace = mutate_events(omit_random_parts(target->run_one(scene), random), random);
        const auto verdicts = get_verdicts(fastest, scene, trace);
        EXPECT_EQ(verdicts, get_verdicts(exhaustive, scene, trace)) << "case " << index;
        violation_count += verdicts.size();
    }
    EXPECT_GT(violation_count, 1000);
}

TEST(PlantedFaults, EachWrongResultIsDetected) {
    using enum reference::Effect;
    for (const reference::Fault& fault : reference::get_planted_faults()) {
        if (fault.effect == crash || fault.effect == hang || fault.effect == exhaust_memory) continue;
        const auto target = make_reference_target({.api = fault.api, .faults = {&fault}});
        CaseStream stream(1, target->info().capabilities);
        bool is_detected = false;
        for (std::uint64_t index = 0; index < 20'000 && !is_detected; ++index) {
            const Case scene = stream.at(index, fault.transformation ? std::optional(index) : std::nullopt);
            is_detected = !check(scene, target->run_one(scene)).empty();
        }
        EXPECT_TRUE(is_detected) << fault.name;
    }
}

}  // namespace
}  // namespace rayfuzz::test
