// Launches the rays of a batch and reads back their log.
#pragma once

#include "targets/gpu/arena.h"
#include "targets/gpu/dispatch_plan.h"
#include "targets/gpu/log.h"

namespace rayfuzz::gpu {

/// Returns the first word of `range` in readback memory.
std::uint32_t read_word(Device& device, const BufferRange& range);

class RayLauncher {
public:
    /// One submission both builds and traces. The device's timestamps give the launch time, and the rest is building.
    struct Times {
        Seconds build{}, launch{};
    };

    RayLauncher(Device& device, Arenas& arenas) : device_(device), arenas_(arenas) {}

    /// Uploads the script and the shader tables, and stores their locations in `plan`. `top_levels` has the TLAS of
    /// each scene.
    void upload_inputs(DispatchPlan& plan, std::span<const Structure> top_levels);

    /// Submits the recorded commands and the launches, and passes every event to `reader`.
    Times trace_rays(const DispatchPlan& plan, std::span<const Structure> top_levels, LogReader& reader);

private:
    struct RayRange {
        std::uint32_t begin = 0, end = 0;

        std::uint32_t size() const { return end - begin; }
    };

    BufferRange copy_to_device(std::span<const std::byte> bytes);
    std::vector<Launch> make_launches(const DispatchPlan& plan, std::span<const Structure> top_levels, RayRange rays,
                                      std::uint32_t log_capacity);
    /// Returns the log of `rays`, or nothing if it exceeds the largest buffer.
    std::optional<std::span<const Event>> launch_rays(const DispatchPlan& plan, std::span<const Structure> top_levels,
                                                      RayRange rays, Times& times);

    Device& device_;
    Arenas& arenas_;
    double events_per_ray_ = 4;
    std::vector<std::uint32_t> script_words_;
    std::vector<std::byte> table_bytes_;
    BufferRange script_;
};

}  // namespace rayfuzz::gpu
