#include "execution/device_reset_guard.h"

#include "platform/interrupt.h"

namespace rayfuzz {
namespace {

/// Adds one to a count that `lock` protects, for the duration of a scope that may release the lock.
class ScopedCount {
public:
    ScopedCount(unsigned& count, std::unique_lock<std::mutex>& lock, std::condition_variable& changed)
        : count_(++count), lock_(lock), changed_(changed) {}
    ScopedCount(const ScopedCount&) = delete;
    ScopedCount& operator=(const ScopedCount&) = delete;
    ~ScopedCount() {
        if (!lock_.owns_lock()) lock_.lock();
        --count_;
        changed_.notify_all();
    }

private:
    unsigned& count_;
    std::unique_lock<std::mutex>& lock_;
    std::condition_variable& changed_;
};

}  // namespace

void DeviceResetGuard::set_limit(unsigned max_reset_count, Seconds window) {
    const Lock lock(mutex_);
    max_reset_count_ = max_reset_count;
    window_ = window;
}

std::uint64_t DeviceResetGuard::get_reset_count() {
    const Lock lock(mutex_);
    return reset_count_;
}

void DeviceResetGuard::wait_until(Lock& lock, const std::function<bool()>& condition) {
    while (!changed_.wait_for(lock, std::chrono::milliseconds(50), condition)) {
        if (is_interrupted()) throw Interrupted();
    }
}

bool DeviceResetGuard::is_below_limit() {
    while (!reset_times_.empty() && reset_times_.front() + window_ < now()) reset_times_.pop_front();
    return reset_times_.size() < max_reset_count_;
}

void DeviceResetGuard::record_reset() {
    reset_times_.push_back(now());
    ++reset_count_;
}

std::optional<BatchResult> DeviceResetGuard::run_attempt(Lock& lock, const Attempt& attempt) {
    const ScopedCount running(running_count_, lock, changed_);
    const std::uint64_t reset_count = reset_count_;
    lock.unlock();
    return attempt(reset_count);
}

BatchResult DeviceResetGuard::run_alone(Lock& lock, const Attempt& attempt) {
    const ScopedCount waiting(waiting_alone_count_, lock, changed_);
    wait_until(lock, [&] { return running_count_ == 0 && is_below_limit(); });
    BatchResult result = run_attempt(lock, attempt).value();
    if (is_device_reset(result)) {
        record_reset();
        was_reproduced_ = true;
    }
    return result;
}

BatchResult DeviceResetGuard::run(const Attempt& attempt, bool runs_alone) {
    Lock lock(mutex_);
    if (runs_alone) return run_alone(lock, attempt);

    wait_until(lock, [&] { return waiting_alone_count_ == 0 && is_below_limit(); });
    const std::uint64_t earlier_reset_count = reset_count_;
    std::optional<BatchResult> first_result = run_attempt(lock, attempt);
    if (reset_count_ != earlier_reset_count)
        return first_result && first_result->failures.empty() ? std::move(*first_result) : run_alone(lock, attempt);
    if (!is_device_reset(first_result.value())) return std::move(*first_result);

    // The first batch to notice a reset reports it, unless some batch causes it again when it runs alone.
    record_reset();
    was_reproduced_ = false;
    BatchResult second_result = run_alone(lock, attempt);
    if (is_device_reset(second_result)) return second_result;
    wait_until(lock, [&] { return waiting_alone_count_ == 0; });
    return std::move(was_reproduced_ ? second_result : *first_result);
}

DeviceResetGuard& get_device_reset_guard() {
    static DeviceResetGuard guard;
    return guard;
}

bool is_device_reset(const BatchResult& result) {
    return result.is_fatal() && (result.failures[0].is_device_lost || result.failures[0].kind == FailureKind::hang);
}

}  // namespace rayfuzz
