// Decodes the shaders' log, in which the events of all rays are interleaved, into traces.
#pragma once

#include "scene/trace.h"

namespace rayfuzz::gpu {

/// Distributes the events of consecutive ranges of a batch's rays to the traces of their cases.
class LogReader {
public:
    /// The traces must be empty. `omitted_fields` has, for each case, the fields that its shaders do not log.
    LogReader(std::span<const Case> cases, std::span<Trace> traces, std::span<const Fields> omitted_fields)
        : cases_(cases), traces_(traces), omitted_fields_(omitted_fields) {}

    /// `log` is the complete log of the next `ray_count` rays. Throws TargetError if an entry has an invalid stage
    /// or the index of another ray.
    void read(std::span<const Event> log, std::uint32_t ray_count);

private:
    std::span<const Case> cases_;
    std::span<Trace> traces_;
    std::span<const Fields> omitted_fields_;
    std::size_t case_index_ = 0;
    std::uint32_t first_ray_ = 0;
    std::vector<std::uint32_t> ray_offsets_, sorted_slots_;
};

}  // namespace rayfuzz::gpu
