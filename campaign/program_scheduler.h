// Balances compiling new shader programs against tracing rays.
#pragma once

#include <array>

#include "campaign/run.h"
#include "targets/target.h"

namespace rayfuzz {

/// Chooses the programs for the batches of one job on one target.
///
/// A new program finds compiler bugs, but costs as much as thousands of scenes. So the measured time is divided between
/// new programs, further scenes for the latest one, and the base programs. If the run's cases must be repeatable, a
/// fixed share of the scenes gets generated programs instead.
class ProgramScheduler {
public:
    ProgramScheduler(const Run& run, const TargetInfo& target_info);

    /// Sets the programs of `request`. A new program is avoided if it would probably take longer than `compile_budget`.
    void assign_programs(BatchRequest& request, Seconds compile_budget);
    /// Records the duration of the last request, without the triage of its failures.
    void add_time(Seconds duration) { times_[static_cast<std::size_t>(last_use_)] += duration; }
    /// Records the part of that duration that went to compiling.
    void add_compile_time(Seconds duration) {
        if (last_use_ == ProgramUse::base) base_compile_time_ += duration;
    }
    /// Records whether the last request compiled anything. A target that has never compiled, even for a new program,
    /// has no compiler, and gets a new program every few scenes.
    void record_compilation(bool has_compiled) {
        has_compiled_ |= has_compiled;
        is_compilation_free_ = !has_compiled_ && new_program_count_ > 0;
    }
    /// Stops using the program of the last request, which would only fail again.
    void discard_program() {
        if (last_use_ != ProgramUse::base) latest_seed_.reset();
    }

private:
    enum class ProgramUse : std::uint8_t { base, new_program, latest_program };

    ProgramUse choose_use(Seconds compile_budget) const;

    std::optional<ProgramSchedule> fixed_schedule_;
    bool allows_base_programs_, allows_generated_programs_;
    bool has_compiled_ = false, is_compilation_free_ = false;
    std::array<Seconds, 3> times_{};
    Seconds base_compile_time_{};
    std::uint64_t new_program_count_ = 0;
    ProgramUse last_use_ = ProgramUse::base;
    std::optional<std::uint64_t> latest_seed_, next_seed_;
};

/// Returns whether each scene needs a program of its own, so that a batch should have only one scene.
bool compiles_each_scene(const Run& run, const TargetInfo& target_info);

}  // namespace rayfuzz
