#include "generators/relations.h"

#include <bit>

#include <fmt/format.h>

namespace rayfuzz {
namespace {

void add_inactive_primitives(Case& scene) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (geometry.size() == 0) continue;
            if (geometry.kind == PrimitiveKind::box)
                geometry.boxes.insert(geometry.boxes.begin(), geometry.boxes[0])->min.x = nan;
            else
                for (Vec3& vertex :
                     geometry.triangles.insert(geometry.triangles.begin(), geometry.triangles[0])->vertices)
                    vertex.x = nan;
        }
    }
}

void add_compaction(Build& build) {
    build.flags |= BuildFlag::allow_compaction;
    build.steps.push_back(BuildStep::compact);
}

void flip_winding(Case& scene) {
    constexpr RayFlags culls = RayFlag::cull_back_facing_triangles | RayFlag::cull_front_facing_triangles;
    for (Instance& instance : scene.instances)
        instance.flags = instance.flags ^ InstanceFlag::triangle_front_counterclockwise;
    for (Ray& ray : scene.rays) {
        if (ray.flags.has(culls)) ray.flags = ray.flags ^ culls;
    }
}

/// Returns nullopt if no closest-hit shader ran.
std::optional<float> get_closest_hit_t(std::span<const Event> events) {
    const auto hit = std::ranges::find(events, Stage::closest_hit, &Event::stage);
    return hit == events.end() ? std::nullopt : std::optional(hit->t);
}

bool is_same_event(const Event& a, const Event& b) {
    return a.stage == b.stage && a.id == b.id && a.report == b.report && a.hit_kind == b.hit_kind &&
           std::bit_cast<std::uint32_t>(a.t) == std::bit_cast<std::uint32_t>(b.t);
}

}  // namespace

bool is_relation_applicable(Relation relation, const Capabilities& capabilities) {
    constexpr std::array required_features{Feature::triangles,          Feature::inactive_primitive,
                                           Feature::zero_mask_instance, Feature::compact,
                                           Feature::coherence_hint,     Feature::instance_counterclockwise};
    return (relation != Relation::repeat || capabilities.recording.profile == Profile::dxr) &&
           capabilities.get_generated_features().has(required_features[static_cast<std::size_t>(relation)]);
}

Case perturb_coordinates(Case scene, Choices& choices) {
    using enum Feature;
    for (const Feature feature :
         {skip_closest_hit, no_closest_hit, null_hit_group, abandoned_query, no_duplicate, degenerate_primitive,
          inverted_box, inactive_primitive, null_instance, zero_mask_instance, vertex_format, constant_flags,
          table_offsets, zero_multiplier, coherence_hint, singular_geometry_transform, mixed_scales}) {
        remove_feature(scene, feature);
    }
    const auto choose_fraction = [&] { return static_cast<float>(choices.choose_below(1 << 24)) * 0x1p-24F; };
    const auto perturb = [&](Vec3& v) {
        const float size = get_max_norm(v);
        for (std::size_t axis = 0; axis < 3; ++axis) v[axis] += size * (choose_fraction() - 0.5F) / 64;
    };
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            for (Triangle& triangle : geometry.triangles) std::ranges::for_each(triangle.vertices, perturb);
            for (Box& box : geometry.boxes) {
                perturb(box.max);
                std::tie(box.min, box.max) = std::pair(min(box.min, box.max), max(box.min, box.max));
                // A report outside its box takes effect only if the implementation visits the box.
                for (Report& report : box.reports)
                    report = {Report::Placement::along, 0.1F + 0.8F * choose_fraction(), report.hit_kind,
                              report.any_hit};
            }
        }
    }
    for (Ray& ray : scene.rays) {
        perturb(ray.origin);
        perturb(ray.direction);
    }
    return scene;
}

Case apply_relation(Case scene, Relation relation) {
    switch (relation) {
        case Relation::repeat: break;
        case Relation::inactive_primitive: add_inactive_primitives(scene); break;
        case Relation::masked_instance:
            if (!scene.instances.empty())
                scene.instances.insert(scene.instances.begin(), scene.instances.back())->mask = 0;
            break;
        case Relation::compaction:
            add_compaction(scene.tlas_build);
            for (Blas& blas : scene.blas) add_compaction(blas.build);
            break;
        case Relation::coherence_hint:
            for (Ray& ray : scene.rays) ray.flags |= RayFlag::coherent_rays_hint;
            break;
        case Relation::winding: flip_winding(scene); break;
    }
    return scene;
}

// Only t is compared, so either hit of a tie is accepted.
std::optional<std::string> find_relation_violation(Relation relation, const Case& scene, const Trace& trace,
                                                   const Trace& transformed_trace) {
    const bool has_end_search = get_features(scene).has(Feature::end_search);
    for (std::size_t ray = 0; ray < scene.rays.size(); ++ray) {
        if (relation == Relation::repeat &&
            !std::ranges::equal(trace.get_ray_events(ray), transformed_trace.get_ray_events(ray), is_same_event))
            return fmt::format("ray {} has other events the second time", ray);
        const std::optional<float> before = get_closest_hit_t(trace.get_ray_events(ray));
        const std::optional<float> after = get_closest_hit_t(transformed_trace.get_ray_events(ray));
        const bool early_exit = has_end_search || scene.rays[ray].flags.has(RayFlag::accept_first_hit_and_end_search);
        if (before && after ? early_exit || std::abs(*before - *after) <= 1e-3F * std::max(*before, 1.0F)
                            : before == after)
            continue;
        const auto describe_result = [](std::optional<float> t) {
            return t ? fmt::format("a hit at t = {}", *t) : "a miss";
        };
        return fmt::format("ray {} ends in {}, and after the change in {}", ray, describe_result(before),
                           describe_result(after));
    }
    return std::nullopt;
}

}  // namespace rayfuzz
