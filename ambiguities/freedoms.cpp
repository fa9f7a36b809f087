#include "ambiguities/freedoms.h"

#include <set>

#include "scene/identical_rays.h"
#include "scene/script.h"

namespace rayfuzz {
namespace {

/// Whether one ray used each freedom. A freedom is absent if the ray had no opportunity.
using RayFreedoms = std::map<Freedom, bool>;

const Geometry& get_event_geometry(const Case& scene, const Event& event) {
    return scene.blas[scene.instances[event.id.instance].blas.value_or(0)].geometries[event.id.geometry];
}

void observe_aabb_freedoms(const Case& scene, const Ray& ray, std::span<const Event> events, RayFreedoms& is_used) {
    std::set<PrimitiveId> visited;
    for (const Event& event : events) {
        if (event.stage != Stage::intersection) continue;
        is_used[Freedom::repeated_intersection] |= !visited.insert(event.id).second;

        // The margin is far above rounding errors, so that only a deliberate enlargement counts.
        constexpr float margin = 0x1p-8F;
        const Transform to_object = scene.instances[event.id.instance].transform.as<double>().inverse().as<float>();
        const Vec3 origin = to_object.point(ray.origin);
        Box box = get_event_geometry(scene, event).boxes[event.id.primitive];
        if (box.is_inverted()) continue;
        const float growth = margin * std::max({get_max_norm(box.min), get_max_norm(box.max), get_max_norm(origin)});
        box.min = box.min - Vec3{growth, growth, growth};
        box.max = box.max + Vec3{growth, growth, growth};
        const std::optional<BoxInterval> interval = passage_through(box, origin, to_object.direction(ray.direction));
        is_used[Freedom::enlarged_aabb] |= !interval;
        const float upper_bound = event.has.has(Field::t_current) ? event.t_current : ray.tmax;
        if (interval) is_used[Freedom::distant_aabb] |= interval->enter > upper_bound || interval->leave < ray.tmin;
    }
}

void observe_triangle_freedoms(const Case& scene, const RayPrediction& prediction, std::span<const Event> events,
                               RayFreedoms& is_used) {
    std::set<PrimitiveId> visited;
    std::optional<float> previous_t;
    for (const Event& event : events) {
        if (event.stage != Stage::any_hit && event.stage != Stage::closest_hit) continue;
        const Geometry& geometry = get_event_geometry(scene, event);
        if (geometry.kind != PrimitiveKind::triangle) continue;
        if (event.has.has(Field::attributes)) {
            const auto [u, v] = event.attributes;
            is_used[Freedom::barycentric_range] |= u < 0 || v < 0 || u + v > 1;
        }
        if (event.stage == Stage::closest_hit) {
            const auto hit = std::ranges::find(prediction.hits, event.id, &PredictedHit::id);
            if (hit != prediction.hits.end()) is_used[Freedom::rounding] = event.t != hit->t;
            continue;
        }
        if (previous_t) is_used[Freedom::traversal_order] |= event.t < *previous_t;
        previous_t = event.t;
        if (!geometry.flags.has(GeometryFlag::no_duplicate_anyhit_invocation))
            is_used[Freedom::repeated_any_hit] |= !visited.insert(event.id).second;
    }
}

bool have_same_order(std::span<const Event> a, std::span<const Event> b) {
    return std::ranges::equal(a, b, [](const Event& x, const Event& y) { return x.stage == y.stage && x.id == y.id; });
}

}  // namespace

void FreedomUsage::add(const FreedomUsage& other) {
    if (other.example && (!example || (use_count == 0 && other.use_count > 0))) example = other.example;
    opportunity_count += other.opportunity_count;
    use_count += other.use_count;
}

std::map<Freedom, FreedomUsage> count_freedom_usage(const Case& scene, const Trace& trace) {
    std::map<Freedom, FreedomUsage> usage;
    const std::vector<RayPrediction> predictions = predict(scene, trace.recording);
    const std::vector<std::optional<std::uint32_t>> identical_rays = find_identical_rays(scene.rays);
    for (std::size_t ray = 0; ray < scene.rays.size(); ++ray) {
        const std::span<const Event> events = trace.get_ray_events(ray);
        RayFreedoms is_used;
        observe_aabb_freedoms(scene, scene.rays[ray], events, is_used);
        observe_triangle_freedoms(scene, predictions[ray], events, is_used);
        if (const std::optional<std::uint32_t> identical_ray = identical_rays[ray];
            identical_ray && trace.recording.profile == Profile::vulkan && predictions[ray].hits.size() > 1)
            is_used[Freedom::unrepeatable_order] = !have_same_order(events, trace.get_ray_events(*identical_ray));
        for (const auto& [freedom, was_used] : is_used) usage[freedom].add({1, was_used ? 1U : 0U});
    }
    return usage;
}

std::optional<Freedom> find_explaining_freedom(const RayPrediction& prediction) {
    const auto has_hit = [&](auto predicate) { return std::ranges::any_of(prediction.hits, predicate); };
    if (!prediction.is_decided || has_hit(&PredictedHit::is_uncertain)) return Freedom::rounding;
    if (has_hit(&PredictedHit::is_optional)) return Freedom::enlarged_aabb;
    if (has_hit([](const PredictedHit& hit) { return hit.report && !hit.in_range; })) return Freedom::distant_aabb;
    std::set<PrimitiveId> candidates;
    for (const PredictedHit& hit : prediction.hits) {
        if (hit.disposition != Disposition::culled) candidates.insert(hit.id);
    }
    return candidates.size() > 1 ? std::optional(Freedom::traversal_order) : std::nullopt;
}

}  // namespace rayfuzz
