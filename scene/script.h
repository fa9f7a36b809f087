// The computations of a case's shaders, for targets that emulate them on the CPU. shaders/program/common.ir has the GPU
// version.
#pragma once

#include <optional>

#include "scene/case.h"

namespace rayfuzz {

struct BoxInterval {
    float enter = -infinity;
    float leave = infinity;
};

/// Returns the range of t in which an object-space ray is inside `box`, ignoring the ray extents, or nullopt for a
/// miss.
inline std::optional<BoxInterval> passage_through(const Box& box, Vec3 origin, Vec3 direction) {
    BoxInterval interval;
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float low = box.min[axis] - origin[axis];
        const float high = box.max[axis] - origin[axis];
        const float step = direction[axis];
        if (low > high || (step == 0 && (low > 0 || high < 0))) return std::nullopt;
        if (step == 0) continue;
        interval.enter = std::max(interval.enter, (step > 0 ? low : high) / step);
        interval.leave = std::min(interval.leave, (step > 0 ? high : low) / step);
    }
    return interval.enter <= interval.leave ? std::optional(interval) : std::nullopt;
}

/// Returns the t that `report` passes to ReportHit, or nullopt if its placement is `along` and the ray misses the box.
inline std::optional<float> reported_t(const Report& report, const std::optional<BoxInterval>& interval) {
    if (report.placement == Report::Placement::fixed) return report.value;
    if (!interval) return std::nullopt;
    return interval->enter + report.value * (interval->leave - interval->enter);
}

/// Returns the attributes of a report. They differ between reports, so that swapped attributes are detected.
inline std::array<float, 2> get_report_attributes(std::uint32_t instance, std::uint32_t primitive, std::size_t report) {
    return {static_cast<float>(instance + 1), static_cast<float>(std::size_t{primitive & 0xFFFF} * 16 + report + 1)};
}

/// Returns the value of the built-in that `ray.builtin` selects. It is zero for a position fetch, which each target
/// implements itself.
inline Vec3 get_builtin_value(const Ray& ray, const Transform& to_world, const Transform& to_object) {
    const auto column = [&](Builtin first) {
        return static_cast<std::size_t>(ray.builtin) - static_cast<std::size_t>(first);
    };
    switch (ray.builtin) {
        case Builtin::none:
        case Builtin::triangle_vertex_0:
        case Builtin::triangle_vertex_1:
        case Builtin::triangle_vertex_2: return {};
        case Builtin::t_min: return {ray.tmin, 0, 0};
        case Builtin::world_ray_origin: return ray.origin;
        case Builtin::world_ray_direction: return ray.direction;
        case Builtin::object_ray_origin: return to_object.point(ray.origin);
        case Builtin::object_ray_direction: return to_object.direction(ray.direction);
        default:
            return ray.builtin >= Builtin::world_to_object_0 ? to_object.column(column(Builtin::world_to_object_0))
                                                             : to_world.column(column(Builtin::object_to_world_0));
    }
}

/// Returns `position` as it is in the first build. The last update moves it to its value in the case.
inline Vec3 get_initial_position(const Build& build, Vec3 position) {
    return position * build.initial_scale;
}

}  // namespace rayfuzz
