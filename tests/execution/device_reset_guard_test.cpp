#include "execution/device_reset_guard.h"

#include <future>
#include <latch>

#include <gtest/gtest.h>

#include "platform/interrupt.h"

namespace rayfuzz::test {
namespace {

const BatchResult device_loss{
    .failures = {{.kind = FailureKind::crash, .rule = Rule::target_crash, .is_device_lost = true}}};

/// Runs two batches that are both on the device when it is lost. Returns whether each is reported.
std::array<bool, 2> run_concurrently(std::array<bool, 2> fails_alone) {
    DeviceResetGuard guard;
    guard.set_limit(100);
    std::latch both_running(2);
    const auto run_batch = [&](bool fails) {
        const auto attempt = [&](std::uint64_t reset_count) {
            if (reset_count == 0) both_running.arrive_and_wait();
            return reset_count == 0 || fails ? device_loss : BatchResult{};
        };
        return guard.run(attempt, false).is_fatal();
    };
    std::future<bool> first = std::async(std::launch::async, run_batch, fails_alone[0]);
    const bool second = run_batch(fails_alone[1]);
    return {first.get(), second};
}

TEST(DeviceResetGuard, ReportsOnlyTheBatchThatResetsTheDeviceAlone) {
    for (int repetition = 0; repetition < 20; ++repetition) {
        EXPECT_EQ(run_concurrently({true, false}), (std::array{true, false}));
        EXPECT_EQ(run_concurrently({false, true}), (std::array{false, true}));
    }
}

TEST(DeviceResetGuard, ReportsAResetThatNoBatchRepeatsOnce) {
    for (int repetition = 0; repetition < 20; ++repetition)
        EXPECT_EQ(std::ranges::count(run_concurrently({false, false}), true), 1);
}

TEST(DeviceResetGuard, RunsNothingOnceTheLimitIsReached) {
    DeviceResetGuard guard;
    guard.set_limit(2, Seconds(3600));
    int attempt_count = 0;
    const auto attempt = [&](std::uint64_t /*reset_count*/) {
        ++attempt_count;
        return device_loss;
    };
    EXPECT_TRUE(guard.run(attempt, false).is_fatal());
    const InterruptDeadline deadline(now());
    EXPECT_THROW(guard.run(attempt, true), Interrupted);
    EXPECT_EQ(attempt_count, 2);

    guard.set_limit(2, Seconds(0));
    EXPECT_TRUE(guard.run(attempt, true).is_fatal());
}

}  // namespace
}  // namespace rayfuzz::test
