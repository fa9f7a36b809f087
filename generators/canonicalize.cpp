#include "generators/canonicalize.h"

#include "scene/script.h"
#include "scene/traits.h"

namespace rayfuzz {
namespace {

/// Maps distances to consecutive integers in the same order. Calls before `finish_collection` record the distances, and
/// later calls return their ranks.
class DistanceRanking {
public:
    float operator()(float t) {
        if (!std::isfinite(t)) return t;
        if (!is_finished_) {
            distances_.push_back(t);
            return t;
        }
        return get_rank(t) - get_rank(0);
    }

    void finish_collection() {
        std::ranges::sort(distances_);
        const auto duplicates =
            std::ranges::unique(distances_, [](float a, float b) { return b - a <= 1e-5F * std::abs(b); });
        distances_.erase(duplicates.begin(), duplicates.end());
        is_finished_ = true;
    }

private:
    float get_rank(float t) const {
        return static_cast<float>(std::ranges::upper_bound(distances_, t) - distances_.begin());
    }

    std::vector<float> distances_{0};
    bool is_finished_ = false;
};

Transform get_canonical_transform(const Transform& transform, bool keeps_reflection = true) {
    if (transform == Transform{}) return transform;
    if (keeps_reflection && transform.determinant() < 0) return {{{{-1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {}};
    return {{{{0, -2, 0}, {2, 0, 0}, {0, 0, 2}}}, {1, 2, 4}};
}

constexpr float miss_offset = 8;

/// Canonicalizes the geometry of one instance. `origin` and `direction` are the original ray in the original object
/// space, and `to_world` is the new instance transform.
class InstanceCanonicalizer {
public:
    InstanceCanonicalizer(DistanceRanking& rank, DVec3 origin, DVec3 direction, const Transform& to_world)
        : rank_(rank), origin_(origin), direction_(direction), to_object_(to_world.inverse()) {}

    void canonicalize(Geometry& geometry, bool keep_transform) {
        const DTransform old_transform = geometry.transform.value_or(Transform{}).as<double>();
        geometry.transform = keep_transform && geometry.transform
                                 ? std::optional(get_canonical_transform(*geometry.transform))
                                 : std::nullopt;
        if (!keep_transform) geometry.layout.vertex_format = {};
        const Transform inverse_transform = geometry.transform.value_or(Transform{}).inverse();
        for (Triangle& triangle : geometry.triangles) {
            const Triangle old = triangle;
            const bool has_entry = geometry.linkage && !triangle.micromap.is_special();
            canonicalize(triangle, old_transform,
                         has_entry ? geometry.linkage->get_micromap(triangle.micromap).level : 0);
            for (std::size_t corner = 0; corner < 3; ++corner) {
                Vec3& vertex = triangle.vertices[corner];
                vertex = quantize(geometry.layout.vertex_format, inverse_transform.point(vertex) + Vec3{});
                if (std::isnan(old.vertices[corner].x)) vertex.x = old.vertices[corner].x;
            }
        }
        for (Box& box : geometry.boxes) canonicalize(box);
    }

private:
    void canonicalize(Triangle& triangle, const DTransform& geometry_transform, std::uint32_t subdivision_level) {
        const DVec3 a = geometry_transform.point(triangle.vertices[0].as<double>()) - origin_;
        const DVec3 b = geometry_transform.point(triangle.vertices[1].as<double>()) - origin_;
        const DVec3 c = geometry_transform.point(triangle.vertices[2].as<double>()) - origin_;
        const DVec3 normal = cross(b - a, c - a);
        const double facing = dot(normal, direction_);
        const auto inside = [&](DVec3 p, DVec3 q) { return dot(cross(p, q), direction_) * facing >= 0; };
        const bool hit = facing != 0 && inside(a, b) && inside(b, c) && inside(c, a);

        const float z = hit ? rank_(static_cast<float>(dot(normal, a) / facing)) : 1;
        const float x = hit || triangle.is_inactive() ? -1 : miss_offset;
        const bool is_degenerate = traits::is_degenerate(triangle);
        triangle.vertices = {Vec3{x, -1, z}, Vec3{x, 3, z}, is_degenerate ? Vec3{x, -1, z} : Vec3{x + 4, -1, z}};
        if ((facing > 0) != (to_object_.determinant() < 0)) std::swap(triangle.vertices[1], triangle.vertices[2]);
        if (hit && subdivision_level > 0) {
            // The ray keeps its barycentrics, to a sixteenth of a micro-triangle, in place of (1/4, 1/4).
            const double scale = 16 << subdivision_level;
            const auto get_shift = [&](DVec3 p, DVec3 q) {
                return static_cast<float>(0.25 - std::rint(dot(cross(p, q), direction_) / facing * scale) / scale);
            };
            const auto [v0, v1, v2] = triangle.vertices;
            for (Vec3& vertex : triangle.vertices)
                vertex = vertex + (v1 - v0) * get_shift(c, a) + (v2 - v0) * get_shift(a, b);
        }
        for (Vec3& vertex : triangle.vertices) vertex = to_object_.point(vertex);
    }

    void canonicalize(Box& box) {
        if (box.is_inverted() || box.min == box.max) return;
        const bool inactive = box.is_inactive();
        const std::optional<BoxInterval> interval =
            inactive ? std::nullopt : passage_through(box, origin_.as<float>(), direction_.as<float>());
        std::erase_if(box.reports, [&](const Report& report) { return !reported_t(report, interval); });
        for (Report& report : box.reports) {
            report.value = rank_(reported_t(report, interval).value_or(0));
            report.placement = Report::Placement::fixed;
        }
        const float x = interval || inactive ? -1 : miss_offset;
        const Vec3 a = to_object_.point({x, -1, interval ? rank_(interval->enter) : 1});
        const Vec3 b = to_object_.point({x + 2, 1, interval ? rank_(interval->leave) : 2});
        const float old_x = box.min.x;
        box.min = min(a, b) + Vec3{};
        box.max = max(a, b) + Vec3{};
        if (inactive) box.min.x = old_x;
    }

    DistanceRanking& rank_;
    DVec3 origin_, direction_;
    Transform to_object_;
};

Case build_canonical_case(const Case& scene, PreservedTransforms preserved, DistanceRanking& rank) {
    Case result = scene;
    result.blas.clear();
    const Ray& ray = scene.rays[0];
    for (Instance& instance : result.instances) {
        const DTransform to_object = instance.transform.as<double>().inverse();
        instance.transform =
            preserved == PreservedTransforms::nothing || preserved == PreservedTransforms::geometry_transforms
                ? Transform{}
                : get_canonical_transform(instance.transform,
                                          preserved != PreservedTransforms::unmirrored_instance_transforms);
        if (!instance.blas) continue;
        Blas& blas = result.blas.emplace_back(scene.blas[*instance.blas]);
        instance.blas = static_cast<std::uint32_t>(result.blas.size() - 1);
        InstanceCanonicalizer canonicalizer(rank, to_object.point(ray.origin.as<double>()),
                                            to_object.direction(ray.direction.as<double>()), instance.transform);
        for (Geometry& geometry : blas.geometries)
            canonicalizer.canonicalize(geometry, preserved >= PreservedTransforms::geometry_transforms);
    }
    Ray& canonical_ray = result.rays[0];
    canonical_ray.origin = {};
    canonical_ray.direction = traits::has_negative_zero(ray.direction) ? Vec3{-0.0F, -0.0F, 1} : Vec3{0, 0, 1};
    canonical_ray.tmin = rank(ray.tmin);
    canonical_ray.tmax = rank(ray.tmax);
    return result;
}

}  // namespace

bool can_canonicalize(const Case& scene) {
    // Each instance gets its own copy of its BLAS, so the instanced primitive count must be small.
    std::size_t instanced = 0;
    for (const Instance& instance : scene.instances) {
        if (!instance.blas) continue;
        for (const Geometry& geometry : scene.blas[*instance.blas].geometries) instanced += geometry.size();
    }
    return scene.rays.size() == 1 && !scene.probe &&
           instanced <= std::max<std::size_t>(std::min<std::size_t>(scene.get_primitive_count(), 64), 12);
}

void canonicalize_case(Case& scene, PreservedTransforms preserved, Distances distances) {
    DistanceRanking rank;
    Case with_unchanged_distances = build_canonical_case(scene, preserved, rank);
    rank.finish_collection();
    scene = distances == Distances::ranked ? build_canonical_case(scene, preserved, rank)
                                           : std::move(with_unchanged_distances);
}

}  // namespace rayfuzz
