// The expected and actual events of one ray, and their text form.
#pragma once

#include "ambiguities/probes.h"
#include "oracle/predict.h"
#include "triage/finding.h"

namespace rayfuzz {

/// The oracle's prediction for one ray, together with the events that a target logged for it.
struct RayComparison {
    const Case* scene = nullptr;
    std::uint32_t ray_index = 0;
    Recording recording;
    RayPrediction prediction;
    /// A legal event sequence, chosen to share a long prefix with `actual_events`.
    std::vector<Event> expected_events;
    std::vector<Event> actual_events;
    /// The index of the first actual event that is illegal, or their count if an event is missing at the end.
    std::optional<std::size_t> illegal_event_index;
    /// If set, `actual_events` are illegal only because they differ from the events of this identical ray.
    std::optional<std::uint32_t> identical_ray_index;

    const Ray& get_ray() const { return scene->rays[ray_index]; }
};

/// The result refers to `scene`, which must outlive it. A probe gets no prediction and no expected events.
RayComparison compare_ray(const Case& scene, std::uint32_t ray_index, const Recording& recording, const Pins& pins,
                          std::span<const Event> actual_events);
/// Compares the failing ray of `finding`.
RayComparison compare_ray(const Finding& finding);

/// Returns text such as "any_hit 0/1/2 t=1.5 hit_kind=254".
std::string format_event(const Event& event, Api api);
std::string format_outcome(const Outcome& outcome);
/// The flags are spelled as in the API of `profile`.
std::string format_ray(const Ray& ray, Profile profile);

}  // namespace rayfuzz
