// A lost or hung GPU is reset. That also fails the batches of other workers, and too many resets crash the machine:
// by default Windows stops at the sixth in a minute.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "base/clock.h"
#include "execution/batch.h"

namespace rayfuzz {

inline constexpr unsigned default_max_resets_per_minute = 3;

/// Limits the rate of resets, and attributes each reset to a batch that causes it when it runs alone.
class DeviceResetGuard {
public:
    /// Runs a batch once, in a process that started after the `reset_count`th reset. Returns nothing if it was
    /// cancelled because `get_reset_count()` changed.
    using Attempt = std::function<std::optional<BatchResult>(std::uint64_t reset_count)>;

    /// Allows `max_reset_count` resets in any `window`.
    void set_limit(unsigned max_reset_count, Seconds window = Seconds(60));
    std::uint64_t get_reset_count();

    /// Waits until the limit allows another reset, and calls `attempt`. If the device is reset meanwhile, every batch
    /// that was running is run again alone. `runs_alone` skips the first step, for a batch that is expected to reset
    /// the device. Throws Interrupted.
    BatchResult run(const Attempt& attempt, bool runs_alone);

private:
    using Lock = std::unique_lock<std::mutex>;

    void wait_until(Lock& lock, const std::function<bool()>& condition);
    bool is_below_limit();
    void record_reset();
    /// Calls `attempt` without the lock.
    std::optional<BatchResult> run_attempt(Lock& lock, const Attempt& attempt);
    BatchResult run_alone(Lock& lock, const Attempt& attempt);

    std::mutex mutex_;
    std::condition_variable changed_;
    unsigned max_reset_count_ = default_max_resets_per_minute;
    Seconds window_{60};
    std::deque<Instant> reset_times_;
    std::uint64_t reset_count_ = 0;
    unsigned running_count_ = 0;
    unsigned waiting_alone_count_ = 0;  ///< Batches that run alone, or wait to. They keep other batches from starting.
    bool was_reproduced_ = false;       ///< Whether a batch that ran alone has caused the latest reset again.
};

/// Returns the guard that all workers on hardware share, since different targets can use the same GPU.
DeviceResetGuard& get_device_reset_guard();

/// Returns whether `result` means that a hardware device was reset.
bool is_device_reset(const BatchResult& result);

}  // namespace rayfuzz
