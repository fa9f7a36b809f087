#include "reports/events.h"

#include <fmt/format.h>

#include "base/json.h"
#include "scene/flag_spelling.h"
#include "scene/identical_rays.h"
#include "scene/io/trace_io.h"
#include "targets/reference/reference.h"

namespace rayfuzz {
namespace {

std::size_t get_common_prefix_length(std::span<const Event> a, std::span<const Event> b) {
    const auto is_same_invocation = [](const Event& x, const Event& y) {
        return x.stage == y.stage && x.id == y.id && x.report == y.report;
    };
    return static_cast<std::size_t>(std::ranges::mismatch(a, b, is_same_invocation).in1 - a.begin());
}

/// Samples traversal sample_count of the reference target, and returns the legal event sequence that has the longest
/// common prefix with `actual_events`. Of several such sequences, it returns the shortest.
std::vector<Event> find_closest_legal_events(const Case& single_ray_case, const Recording& recording, const Pins& pins,
                                             std::span<const Event> actual_events) {
    const std::uint32_t sample_count =
        single_ray_case.get_primitive_count() + single_ray_case.instances.size() <= 64 ? 200 : 1;
    std::optional<std::vector<Event>> best;
    for (std::uint32_t seed = 0; seed < sample_count; ++seed) {
        std::vector<Event> events =
            make_reference_target({.api = recording.api, .other_interpretations = pins.other}, seed)
                ->run_one(single_ray_case)
                .events;
        std::erase_if(events, [&](const Event& event) {
            return !(recording.logged | Stage::report | Stage::done).has(event.stage);
        });
        const auto get_score = [&](std::span<const Event> sequence) {
            return std::pair(get_common_prefix_length(sequence, actual_events), -std::ssize(sequence));
        };
        if (!best || get_score(events) > get_score(*best)) best = std::move(events);
    }
    return best.value_or(std::vector<Event>{});
}

std::string format_event_value(const Json& value) {
    if (!value.is_array())
        return value.is_string()         ? value.get<std::string>()
               : value.is_number_float() ? fmt::format("{}", value.get<double>())
                                         : format_json_line(value);
    std::string text;
    for (const Json& item : value) text += (text.empty() ? "(" : ", ") + format_event_value(item);
    return text + ")";
}

}  // namespace

RayComparison compare_ray(const Case& scene, std::uint32_t ray_index, const Recording& recording, const Pins& pins,
                          std::span<const Event> actual_events) {
    RayComparison comparison{.scene = &scene,
                             .ray_index = ray_index,
                             .recording = recording,
                             .actual_events = {actual_events.begin(), actual_events.end()}};
    if (scene.probe) return comparison;
    Case single_ray_case = scene;
    single_ray_case.rays = {scene.rays[ray_index]};
    single_ray_case.rays[0].actions.remove(Action::nested);
    comparison.prediction = predict(single_ray_case, recording, pins)[0];
    comparison.expected_events = find_closest_legal_events(single_ray_case, recording, pins, actual_events);
    return comparison;
}

RayComparison compare_ray(const Finding& finding) {
    RayComparison comparison =
        compare_ray(finding.get_scene(), finding.failure.ray, finding.recording, finding.pins, finding.failure.seen);
    if (!finding.failure.is_fatal()) comparison.illegal_event_index = finding.failure.event;
    if (finding.failure.rule == Rule::trace_repeat)
        comparison.identical_ray_index = find_identical_rays(finding.get_scene().rays)[finding.failure.ray];
    return comparison;
}

std::string format_event(const Event& event, Api api) {
    std::string text(get_stage_name(event.stage, api));
    if (event.has_primitive_id()) text += " " + format_primitive_id(event.id);
    const Json values = event_to_json(event, api);
    for (auto value = std::next(values.begin(), event.has_primitive_id() ? 4 : 1); value != values.end(); ++value)
        text += fmt::format(" {}={}", value.key(), format_event_value(*value));
    return text;
}

std::string format_outcome(const Outcome& outcome) {
    if (!outcome.hit) return "miss";
    return fmt::format("hit {} at t = {}{}", format_primitive_id(outcome.hit->id), outcome.hit->t,
                       outcome.closest_hit ? "" : " (no closest hit shader runs)");
}

std::string format_ray(const Ray& ray, Profile profile) {
    return fmt::format("from {} along {}, t from {} to {}, flags {}, mask {:#04x}",
                       format_event_value(vector_to_json(ray.origin)),
                       format_event_value(vector_to_json(ray.direction)), ray.tmin, ray.tmax,
                       format_flags(ray.flags, profile), ray.mask);
}

}  // namespace rayfuzz
