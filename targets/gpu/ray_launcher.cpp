#include "targets/gpu/ray_launcher.h"

#include <fmt/format.h>

#include "targets/gpu/tables.h"

namespace rayfuzz::gpu {
namespace {

// In events. Vulkan guarantees a storage buffer range of 2^27 bytes.
constexpr std::uint64_t max_log_capacity = (1U << 27) / sizeof(Event);

}  // namespace

std::uint32_t read_word(Device& device, const BufferRange& range) {
    std::uint32_t word = 0;
    std::memcpy(&word, device.read(range).data(), sizeof word);
    return word;
}

BufferRange RayLauncher::copy_to_device(std::span<const std::byte> bytes) {
    const BufferRange staged = arenas_.upload.upload(bytes);
    const BufferRange resident = arenas_.constant.allocate(staged.size);
    device_.copy(staged, resident);
    return resident;
}

void RayLauncher::upload_inputs(DispatchPlan& plan, std::span<const Structure> top_levels) {
    for (std::size_t i = 0; i < top_levels.size(); ++i) plan.scenes[i].tlas = device_.get_shader_handle(top_levels[i]);
    write_script(plan.scenes, device_.info().capabilities.recording, script_words_);
    script_ = copy_to_device(std::as_bytes(std::span(script_words_)));

    table_bytes_.clear();
    for (DispatchGroup& group : plan.groups) {
        if (!group.pipeline->is_ray_tracing_pipeline()) continue;
        const std::span scenes = std::span(plan.scenes).subspan(group.first_scene, group.scene_count);
        group.tables = write_tables(scenes, *group.pipeline, device_.info().capabilities.recording.api, table_bytes_);
    }
    if (table_bytes_.empty()) return;
    const BufferRange resident = copy_to_device(table_bytes_);
    for (DispatchGroup& group : plan.groups) {
        for (BufferRange* table : {&group.tables.launch, &group.tables.miss, &group.tables.hit, &group.tables.callable})
            *table = resident.get_subrange(table->offset, table->size);
    }
}

std::vector<Launch> RayLauncher::make_launches(const DispatchPlan& plan, std::span<const Structure> top_levels,
                                               RayRange rays, std::uint32_t log_capacity) {
    constexpr std::uint64_t indirect_arguments_size = 128;
    const bool is_query = device_.info().capabilities.recording.api == Api::query;
    std::vector<Launch> launches;
    for (const DispatchGroup& group : plan.groups) {
        const std::uint32_t first = std::max(rays.begin, group.first_ray);
        const std::uint32_t last = std::min(rays.end, group.first_ray + group.ray_count);
        if (first >= last) continue;
        const Case& scene = *plan.scenes[group.first_scene].source;
        const auto [width, height, depth] = get_launch_grid(scene.dispatch, last - first, group.pipeline->shape);
        launches.push_back(
            {group.pipeline,
             {first, last - first, log_capacity, scene.program.constant_flags.bits(), width, height},
             depth,
             group.tables,
             scene.dispatch.indirect && !is_query ? arenas_.upload.allocate(indirect_arguments_size) : BufferRange{},
             top_levels[group.first_scene]});
    }
    return launches;
}

// If the event count exceeds the log capacity, the rays are traced again with a larger log.
std::optional<std::span<const Event>> RayLauncher::launch_rays(const DispatchPlan& plan,
                                                               std::span<const Structure> top_levels, RayRange rays,
                                                               Times& times) {
    constexpr int max_attempt_count = 3;
    std::uint64_t expected_count = static_cast<std::uint64_t>(events_per_ray_ * rays.size()) + 64;
    for (int attempt = 0; attempt < max_attempt_count && expected_count <= max_log_capacity; ++attempt) {
        const std::uint64_t margin = attempt == 0 ? expected_count + 1024 : expected_count / 8;
        const auto capacity = static_cast<std::uint32_t>(std::min(expected_count + margin, max_log_capacity));
        const Bindings bindings{script_, arenas_.output.allocate(std::uint64_t{capacity} * sizeof(Event)),
                                arenas_.output.allocate(sizeof(std::uint32_t) * (std::uint64_t{plan.ray_count} + 1))};
        const BufferRange count = arenas_.readback.allocate(sizeof(std::uint32_t));
        const BufferRange log = arenas_.readback.allocate(bindings.log.size);
        const auto copy_log = [&](std::uint64_t from, std::uint64_t to) {
            device_.copy(bindings.log.get_subrange(from, to - from), log.get_subrange(from, to - from));
        };
        const std::uint64_t copied_size =
            std::min<std::uint64_t>(expected_count + expected_count / 4, capacity) * sizeof(Event);

        device_.fill(bindings.state, 0);
        device_.record_barrier();
        device_.launch(bindings, make_launches(plan, top_levels, rays, capacity));
        device_.record_barrier();
        device_.copy(bindings.state.get_subrange(0, count.size), count);
        copy_log(0, copied_size);
        const Instant start = now();
        device_.submit();
        const Seconds total_time = now() - start;
        const Seconds launch_time = std::min(total_time, device_.get_launch_time().value_or(total_time));
        times = {times.build + total_time - launch_time, times.launch + launch_time};

        const std::uint32_t event_count = read_word(device_, count);
        expected_count = event_count;
        if (event_count > capacity) continue;
        const std::uint64_t log_size = std::uint64_t{event_count} * sizeof(Event);
        if (log_size > copied_size) {
            copy_log(copied_size, log_size);
            device_.submit();
        }
        events_per_ray_ += (std::min(static_cast<double>(event_count) / rays.size(), 8.0) - events_per_ray_) / 8;
        return std::span(reinterpret_cast<const Event*>(device_.read(log.get_subrange(0, log_size)).data()),
                         event_count);
    }
    return std::nullopt;
}

RayLauncher::Times RayLauncher::trace_rays(const DispatchPlan& plan, std::span<const Structure> top_levels,
                                           LogReader& reader) {
    Times times;
    for (std::vector<RayRange> pending{{0, plan.ray_count}}; !pending.empty();) {
        const RayRange rays = pending.back();
        pending.pop_back();
        if (const auto log = launch_rays(plan, top_levels, rays, times)) {
            reader.read(*log, rays.size());
        } else {
            std::uint32_t middle = rays.begin + rays.size() / 2;
            if (shaders::is_nested_in_script(script_words_, middle)) ++middle;
            if (middle == rays.begin || middle == rays.end)
                throw TargetError(fmt::format("one ray runs more than {} shaders", max_log_capacity));
            pending.insert(pending.end(), {{middle, rays.end}, {rays.begin, middle}});
        }
        if (pending.empty()) break;
        arenas_.output.reset();
        arenas_.readback.reset();
    }
    return times;
}

}  // namespace rayfuzz::gpu
