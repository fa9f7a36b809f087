#include "campaign/program_scheduler.h"

#include "generators/pipeline_config.h"

namespace rayfuzz {
namespace {

bool can_transform(const Run& run, const TargetInfo& target_info) {
    const Features available = target_info.capabilities.get_generated_features() - run.filter.excluded;
    return !(available & get_transformation_features()).empty();
}

std::optional<ProgramSchedule> get_fixed_schedule(const Run& run, const TargetInfo& target_info) {
    if (run.mode == Mode::sweep) return ProgramSchedule{};
    if (!can_transform(run, target_info)) return run.steering ? std::nullopt : std::optional(ProgramSchedule{});
    if (compiles_each_scene(run, target_info)) return ProgramSchedule{run.seed, 1, {0, 1}};
    if (run.steering) return std::nullopt;
    constexpr std::uint64_t scenes_per_program = 64;
    if (run.filter.requires_transformation())
        return ProgramSchedule{run.seed, scenes_per_program, {0, scenes_per_program}};
    return ProgramSchedule{run.seed, 4 * scenes_per_program, {scenes_per_program / 2, scenes_per_program}};
}

}  // namespace

bool compiles_each_scene(const Run& run, const TargetInfo& target_info) {
    const Features specialization{get_feature(TransformationType::specialize)};
    return run.mode != Mode::sweep &&
           (target_info.is_compile_only || std::ranges::count(run.filter.required, specialization) > 0);
}

ProgramScheduler::ProgramScheduler(const Run& run, const TargetInfo& target_info)
    : fixed_schedule_(get_fixed_schedule(run, target_info)),
      allows_base_programs_(!run.filter.requires_transformation()),
      allows_generated_programs_(can_transform(run, target_info)) {}

ProgramScheduler::ProgramUse ProgramScheduler::choose_use(Seconds compile_budget) const {
    using enum ProgramUse;
    if (!allows_generated_programs_) return base;
    const Seconds mean_compile_time =
        times_[static_cast<std::size_t>(new_program)] / std::max<std::uint64_t>(new_program_count_, 1);
    if (mean_compile_time >= compile_budget)
        return allows_base_programs_ ? base : latest_seed_ ? latest_program : new_program;
    constexpr std::array time_shares{0.4, 0.45, 0.15};
    const auto get_weighted_time = [&](ProgramUse use) {
        const auto index = static_cast<std::size_t>(use);
        return times_[index] / time_shares[index];
    };
    const ProgramUse generated =
        latest_seed_ ? std::ranges::min(new_program, latest_program, {}, get_weighted_time) : new_program;
    return allows_base_programs_ ? std::ranges::min(generated, base, {}, get_weighted_time) : generated;
}

void ProgramScheduler::assign_programs(BatchRequest& request, Seconds compile_budget) {
    request.programs = fixed_schedule_.value_or(ProgramSchedule{});
    request.upcoming_programs.reset();
    if (fixed_schedule_) return;
    last_use_ = choose_use(compile_budget);
    if (last_use_ == ProgramUse::new_program) {
        // No two batches of a run have the same first scene, also across jobs, shards and resumptions.
        const std::uint64_t seed =
            mix_hash(request.seed.value_or(0), request.shard.get_scene_index(request.range.first));
        latest_seed_ = next_seed_.value_or(mix_hash(seed, 0));
        next_seed_ = seed;
        ++new_program_count_;
        request.upcoming_programs = ProgramSchedule::make_single_program(seed);
    }
    // The variants of the base program take a slow compiler minutes, so they are introduced gradually.
    constexpr double max_base_compile_share = 0.25;
    if (last_use_ == ProgramUse::base && request.filter.required.empty() &&
        base_compile_time_ > max_base_compile_share * times_[static_cast<std::size_t>(ProgramUse::base)])
        request.filter.excluded |= get_program_features();
    if (last_use_ == ProgramUse::base || !latest_seed_) return;
    constexpr std::uint64_t scenes_per_free_program = 4;
    request.programs = is_compilation_free_
                           ? ProgramSchedule{*latest_seed_, scenes_per_free_program, {0, scenes_per_free_program}}
                           : ProgramSchedule::make_single_program(*latest_seed_);
}

}  // namespace rayfuzz
