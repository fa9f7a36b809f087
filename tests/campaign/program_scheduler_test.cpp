#include "campaign/program_scheduler.h"

#include <gtest/gtest.h>

namespace rayfuzz::test {
namespace {

TargetInfo make_compiling_target() {
    TargetInfo info{.capabilities = Capabilities::of({})};
    info.capabilities.supported |= get_transformation_features();
    return info;
}

struct TimeShares {
    double compiling = 0, base = 0;
};

/// Simulates batches of 0.1 s, where a new program takes `compile_time` longer.
TimeShares simulate_batches(const Run& run, Seconds compile_time) {
    ProgramScheduler scheduler(run, make_compiling_target());
    std::set<std::uint64_t> compiled_seeds;
    Seconds total_time{};
    Seconds base_time{};
    for (std::uint64_t first = 0; total_time < 200 * compile_time; first += 32) {
        BatchRequest request{.seed = 1, .range = {first, 32}};
        scheduler.assign_programs(request, no_timeout);
        const std::optional<std::uint64_t> seed = request.programs.get_program_seed(first);
        const Seconds duration =
            Seconds(0.1) + (seed && compiled_seeds.insert(*seed).second ? compile_time : Seconds{});
        scheduler.add_time(duration);
        total_time += duration;
        if (!seed) base_time += duration;
    }
    return {static_cast<double>(compiled_seeds.size()) * compile_time / total_time, base_time / total_time};
}

TEST(ProgramScheduler, BalancesCompilingAgainstTracingAtAnyCompileTime) {
    for (const Seconds compile_time : {Seconds(1), Seconds(20)}) {
        const TimeShares shares = simulate_batches({}, compile_time);
        EXPECT_NEAR(shares.compiling, 0.43, 0.03);
        EXPECT_NEAR(shares.base, 0.4, 0.01);
    }
}

TEST(ProgramScheduler, FollowsRequireAndExclude) {
    const std::vector<std::string> programs{"programs"};
    EXPECT_EQ(simulate_batches({.filter = parse_feature_filter(programs, {})}, Seconds(1)).base, 0);
    EXPECT_EQ(simulate_batches({.filter = parse_feature_filter({}, programs)}, Seconds(1)).compiling, 0);
}

TEST(ProgramScheduler, UsesOnlyTheDefaultProgramWhileVariantsHaveCompiledTooLong) {
    const std::vector<std::string> programs{"programs"};
    ProgramScheduler scheduler({.filter = parse_feature_filter({}, programs)}, make_compiling_target());
    const auto allows_variants = [&](Seconds compile_time, Seconds duration) {
        BatchRequest request{.seed = 1, .range = {0, 32}};
        scheduler.assign_programs(request, no_timeout);
        scheduler.add_compile_time(compile_time);
        scheduler.add_time(duration);
        return !request.filter.excluded.has(Feature::deep_program);
    };
    EXPECT_TRUE(allows_variants(Seconds(5), Seconds(6)));
    EXPECT_FALSE(allows_variants(Seconds(0), Seconds(13)));
    EXPECT_FALSE(allows_variants(Seconds(0), Seconds(2)));
    EXPECT_TRUE(allows_variants(Seconds(0), Seconds(1)));
}

TEST(ProgramScheduler, IgnoresTimeIfTheCasesMustBeRepeatable) {
    const rayfuzz::Run run{.steering = false};
    EXPECT_DOUBLE_EQ(std::round(100 * simulate_batches(run, Seconds(1)).compiling), std::round(100 * 1 / 1.8));
    EXPECT_DOUBLE_EQ(std::round(100 * simulate_batches(run, Seconds(20)).compiling), std::round(100 * 20 / 20.8));
}

TEST(ProgramScheduler, StartsNoProgramThatWouldOverrunTheBudget) {
    ProgramScheduler scheduler({}, make_compiling_target());
    const auto has_program = [&](Seconds compile_budget, Seconds duration) {
        BatchRequest request{.seed = 1, .range = {0, 32}};
        scheduler.assign_programs(request, compile_budget);
        scheduler.add_time(duration);
        return request.programs.get_program_seed(0).has_value();
    };
    EXPECT_FALSE(has_program(Seconds(0), Seconds(100)));
    EXPECT_TRUE(has_program(Seconds(1), Seconds(5)));
    EXPECT_FALSE(has_program(Seconds(4), Seconds(1)));
    EXPECT_TRUE(has_program(Seconds(6), Seconds(1)));
}

TEST(ProgramScheduler, ChangesProgramsWithinABatchOnlyForATargetWithoutACompiler) {
    for (const bool has_compiler : {false, true}) {
        ProgramScheduler scheduler({}, make_compiling_target());
        BatchRequest request{.seed = 1, .range = {0, 32}};
        // The second new program is one that the compiler has seen before.
        for (const bool has_compiled : {has_compiler, false, false}) {
            scheduler.assign_programs(request, no_timeout);
            scheduler.record_compilation(has_compiled);
        }
        EXPECT_EQ(request.programs.get_program_seed(0) == request.programs.get_program_seed(31), has_compiler);
    }
}

TEST(ProgramScheduler, AnnouncesTheNextProgramAndDropsOneThatFailed) {
    ProgramScheduler scheduler({}, make_compiling_target());
    BatchRequest first{.seed = 1, .range = {0, 32}};
    scheduler.assign_programs(first, no_timeout);
    scheduler.discard_program();
    BatchRequest second{.seed = 1, .range = {32, 32}};
    scheduler.assign_programs(second, no_timeout);
    EXPECT_NE(second.programs.get_program_seed(32), first.programs.get_program_seed(0));
    EXPECT_EQ(second.programs.get_program_seed(32),
              first.upcoming_programs.value_or(ProgramSchedule{}).get_program_seed(0));
}

}  // namespace
}  // namespace rayfuzz::test
