#include "targets/protocol/rounded_distances.h"

#include <set>

#include <fmt/format.h>

namespace rayfuzz::protocol {
namespace {

/// Returns whether `number` is `value` printed exactly, in its shortest form, or with nine significant digits.
bool has_float_precision(const Json& number, float value) {
    if (!number.is_number()) return true;
    const auto parsed = number.get<double>();
    return parsed == value || parsed == std::strtod(fmt::format("{}", value).c_str(), nullptr) ||
           parsed == std::strtod(fmt::format("{:.9g}", value).c_str(), nullptr);
}

std::set<float> get_fixed_report_distances(const Case& scene) {
    std::set<float> distances;
    for (const Blas& blas : scene.blas) {
        for (const Geometry& geometry : blas.geometries) {
            for (const Box& box : geometry.boxes) {
                for (const Report& report : box.reports) {
                    if (report.placement == Report::Placement::fixed && !std::isnan(report.value))
                        distances.insert(report.value);
                }
            }
        }
    }
    return distances;
}

}  // namespace

void omit_distances_tied_by_rounding(const JsonNode& rays, const Case& scene, Trace& trace) {
    const std::set<float> report_distances = get_fixed_report_distances(scene);
    for (std::size_t r = 0; r < scene.rays.size(); ++r) {
        const Ray& ray = scene.rays[r];
        const std::span<const Event> events = trace.get_ray_events(r);
        const std::size_t first_event = trace.ends[r] - events.size();
        for (std::size_t e = 0; e < events.size(); ++e) {
            const Event& event = events[e];
            if (!event.has.has(Field::t) || std::isnan(event.t)) continue;
            const auto is_tied_event = [&](const Event& other) { return other.t == event.t && other.id != event.id; };
            const bool is_tied = event.t == ray.tmin || event.t == ray.tmax || report_distances.contains(event.t) ||
                                 std::ranges::any_of(events, is_tied_event);
            if (is_tied && !has_float_precision(rays[r].at("events")[e].at("t").json(), event.t))
                trace.events[first_event + e].has.remove(Field::t);
        }
    }
}

}  // namespace rayfuzz::protocol
