#include "targets/gpu/builder.h"

#include <map>

namespace rayfuzz::gpu {
namespace {

constexpr std::uint32_t junk_word = 0xCDCDCDCD;

class Builder {
public:
    Builder(Device& device, Arenas& arenas, std::span<BuildTask> tasks)
        : device_(device),
          commands_(device.get_structure_commands(tasks[0].final.type)),
          arenas_(arenas),
          tasks_(tasks) {}

    void run() {
        for (BuildTask& task : tasks_) {
            const BuildInput& input = task.initial ? *task.initial : task.final;
            task.sizes = commands_.get_build_sizes(input);
            task.result = allocate_structure(task, task.sizes.structure);
            jobs_.push_back(
                {&input, task.result, std::nullopt, allocate_filled(arenas_.scratch, task, task.sizes.build_scratch)});
            if (!task.build->steps.empty()) unfinished_.push_back({&task, task.build->steps});
        }
        record_pending_commands();
        // Each size query costs a submission, so it is delayed until every unfinished task needs one.
        while (!unfinished_.empty()) {
            if (std::ranges::all_of(unfinished_, &Progress::needs_size)) query_sizes();
            for (Progress& progress : unfinished_) {
                if (!progress.needs_size()) record_next_step(progress);
            }
            record_pending_commands();
            std::erase_if(unfinished_, [](const Progress& progress) { return progress.remaining_steps.empty(); });
        }
    }

private:
    struct Progress {
        BuildTask* task = nullptr;
        std::span<const BuildStep> remaining_steps;
        std::uint64_t queried_size = 0;  ///< For the next step, or 0 until it is known.

        bool needs_size() const {
            return queried_size == 0 &&
                   (remaining_steps[0] == BuildStep::compact || remaining_steps[0] == BuildStep::serialize);
        }
    };

    struct Copy {
        Structure from, to;
        BuildStep step;
        BufferRange serialized;
    };

    // Memory is filled before use, so that a driver's read of uninitialized memory is reproducible.
    BufferRange allocate_filled(Arena& arena, const BuildTask& task, std::uint64_t size) {
        const BufferRange range =
            arena.allocate((std::max<std::uint64_t>(size, 1) + Arena::alignment - 1) & ~(Arena::alignment - 1));
        std::vector<Fill>& fills = fills_[range.buffer];
        const std::uint32_t word = task.build->dirty_memory ? junk_word : 0;
        if (!fills.empty() && fills.back().word == word &&
            fills.back().range.offset + fills.back().range.size == range.offset) {
            fills.back().range.size += range.size;
        } else {
            fills.push_back({range, word});
        }
        return range;
    }

    Structure allocate_structure(const BuildTask& task, std::uint64_t size) {
        return commands_.create_structure(task.final.type, allocate_filled(arenas_.structure, task, size));
    }

    void query_sizes() {
        std::vector<SizeQuery> queries;
        std::vector<Progress*> queried_tasks;
        for (const auto& [step, kind] : {std::pair{BuildStep::compact, SizeKind::compacted},
                                         std::pair{BuildStep::serialize, SizeKind::serialized}}) {
            SizeQuery query{kind};
            for (Progress& progress : unfinished_) {
                if (progress.remaining_steps[0] != step) continue;
                query.structures.push_back(progress.task->result);
                queried_tasks.push_back(&progress);
            }
            if (!query.structures.empty()) queries.push_back(std::move(query));
        }
        commands_.query_sizes(queries);
        for (auto next = queried_tasks.begin(); const SizeQuery& query : queries) {
            for (const std::uint64_t size : query.sizes) (*next++)->queried_size = validate_size(size);
        }
    }

    static std::uint64_t validate_size(std::uint64_t size) {
        constexpr std::uint64_t max_structure_size = std::uint64_t{1} << 32;
        if (size == 0 || size > max_structure_size)
            throw TargetError("the device gives a structure the size " + std::to_string(size));
        return size;
    }

    void record_next_step(Progress& progress) {
        BuildTask& task = *progress.task;
        const BuildStep step = progress.remaining_steps[0];
        const std::uint64_t queried_size = std::exchange(progress.queried_size, 0);
        progress.remaining_steps = progress.remaining_steps.subspan(1);
        const Structure source = task.result;
        if (step != BuildStep::update) {
            task.result = allocate_structure(task, step == BuildStep::compact ? queried_size
                                                   : step == BuildStep::clone
                                                       ? source.memory.size
                                                       : std::max(task.sizes.structure, source.memory.size));
        }
        if (is_update(step)) {
            const bool is_last_update = std::ranges::none_of(progress.remaining_steps, is_update);
            jobs_.push_back({is_last_update || !task.initial ? &task.final : &*task.initial, task.result, source,
                             allocate_filled(arenas_.scratch, task, task.sizes.update_scratch)});
        } else {
            copies_.push_back(
                {source, task.result, step,
                 step == BuildStep::serialize ? allocate_filled(arenas_.scratch, task, queried_size) : BufferRange{}});
        }
    }

    void record_pending_commands() {
        for (const auto& [buffer, fills] : fills_) {
            for (const Fill& fill : fills) device_.fill(fill.range, fill.word);
        }
        device_.record_barrier();
        if (!jobs_.empty()) commands_.build(jobs_);
        for (const Copy& copy : copies_) {
            if (copy.step == BuildStep::serialize)
                commands_.serialize(copy.from, copy.serialized);
            else
                commands_.copy_structure(copy.from, copy.to, copy.step == BuildStep::compact);
        }
        device_.record_barrier();
        std::erase_if(copies_, [](const Copy& copy) { return copy.step != BuildStep::serialize; });
        for (const Copy& copy : copies_) commands_.deserialize(copy.serialized, copy.to);
        if (!copies_.empty()) device_.record_barrier();
        fills_.clear();
        jobs_.clear();
        copies_.clear();
    }

    struct Fill {
        BufferRange range;
        std::uint32_t word;
    };

    Device& device_;
    StructureCommands& commands_;
    Arenas& arenas_;
    std::span<BuildTask> tasks_;
    std::vector<Progress> unfinished_;
    std::map<const Buffer*, std::vector<Fill>> fills_;
    std::vector<BuildJob> jobs_;
    std::vector<Copy> copies_;
};

}  // namespace

void record_builds(Device& device, Arenas& arenas, std::span<BuildTask> tasks) {
    if (!tasks.empty()) Builder(device, arenas, tasks).run();
}

}  // namespace rayfuzz::gpu
