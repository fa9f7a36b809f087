#pragma once

#include "base/clock.h"
#include "campaign/run.h"

namespace rayfuzz {

/// After `--time`, the batch and the triage in progress get this long to finish.
inline constexpr Seconds grace_period{5};

/// The deadlines of a run. A resumed run continues from the time that it has already used.
class CampaignClock {
public:
    explicit CampaignClock(const Run& run)
        : start_(now() - Seconds(run.seconds)),
          end_(start_ + Seconds(run.time_limit.value_or(no_timeout.count()))),
          replay_end_(now() + (end_ - now()) / 2) {}

    double get_elapsed_seconds() const { return Seconds(now() - start_).count(); }
    /// No replay starts after this, so that half of the time is left for new scenes.
    Instant get_replay_end() const { return replay_end_; }
    /// Returns when fuzzing should stop, so that the reproducers of the new findings can be built and run.
    Instant get_verification_start(std::size_t finding_count) const {
        constexpr Seconds time_per_finding{10};
        return end_ - std::min(static_cast<double>(finding_count) * time_per_finding, Seconds(end_ - start_) / 10);
    }
    /// No batch starts after this.
    Instant get_end() const { return end_; }
    /// Workers are stopped at this time, whatever they are doing.
    Instant get_hard_deadline() const { return end_ + grace_period; }

private:
    Instant start_, end_, replay_end_;
};

}  // namespace rayfuzz
