#include "generators/scene_variation_rays.h"

namespace rayfuzz {
namespace {

struct SceneBounds {
    Vec3 low{infinity, infinity, infinity}, high{-infinity, -infinity, -infinity};

    /// Adds the corners of `primitive` that are finite.
    void add(const AimTarget& primitive) {
        for (unsigned corner = 0; corner < (primitive.triangle ? 3U : 8U); ++corner) {
            Vec3 point = primitive.corner;
            for (unsigned edge = 0; edge < 3; ++edge) {
                if ((corner >> edge & 1) != 0) point = point + primitive.edges[edge];
            }
            if (is_finite(point)) low = min(low, point), high = max(high, point);
        }
    }
};

float get_length(Vec3 v) {
    return static_cast<float>(std::sqrt(dot(v.as<double>(), v.as<double>())));
}

DVec3 get_normal(const AimTarget& target) {
    return cross(target.edges[0].as<double>(), target.edges[1].as<double>());
}

float flush_denormal(float value) {
    return std::fpclassify(value) == FP_SUBNORMAL ? 0 : value;
}

Vec3 flush_denormals(Vec3 v) {
    return {flush_denormal(v.x), flush_denormal(v.y), flush_denormal(v.z)};
}

}  // namespace

MeshRayAimer::MeshRayAimer(GeneratorContext& context, const Case& scene)
    : context_(context), scene_(scene), geometry_ends_(scene.blas.size()) {
    std::vector<SceneBounds> blas_bounds(scene.blas.size());
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        for (std::uint32_t end = 0; const Geometry& geometry : scene.blas[b].geometries) {
            geometry_ends_[b].push_back(end += static_cast<std::uint32_t>(geometry.size()));
            for (std::size_t p = 0; p < geometry.size(); ++p) blas_bounds[b].add(make_aim_target({}, geometry, p));
        }
    }
    SceneBounds bounds;
    for (const Instance& instance : scene.instances) {
        if (!instance.blas || !is_finite(blas_bounds[*instance.blas].low)) continue;
        visible_instances_.push_back(&instance);
        const auto [low, high] = blas_bounds[*instance.blas];
        bounds.add(make_aim_target(instance, {.kind = PrimitiveKind::box, .boxes = {{low, high}}}, 0));
    }
    if (const float diameter = get_length(bounds.high - bounds.low); std::isnormal(4 * diameter)) diameter_ = diameter;
}

AimTarget MeshRayAimer::choose_target() {
    if (visible_instances_.empty()) return {};
    const Instance& instance = *context_.choose_from(visible_instances_);
    const std::vector<std::uint32_t>& ends = geometry_ends_[*instance.blas];
    const std::uint32_t index = context_.choose_below(ends.back());
    const auto end = std::ranges::upper_bound(ends, index);
    const Geometry& geometry = scene_.blas[*instance.blas].geometries[static_cast<std::size_t>(end - ends.begin())];
    const AimTarget target = make_aim_target(instance, geometry, index + geometry.size() - *end);
    return is_finite(target.corner + target.edges[0] + target.edges[1] + target.edges[2]) ? target : AimTarget{};
}

/// Returns a number between 0 and 1, exclusive.
float MeshRayAimer::choose_fraction() {
    return (static_cast<float>(context_.choose_below(1 << 16)) + 0.5F) / (1 << 16);
}

/// Returns a unit vector that does not graze `target`, because the hit would then be uncertain.
Vec3 MeshRayAimer::choose_direction(const AimTarget& target) {
    const DVec3 normal = get_normal(target);
    Vec3 direction;
    for (int attempt = 0; attempt < 8; ++attempt) {
        direction = Vec3{choose_fraction(), choose_fraction(), choose_fraction()} - Vec3{0.5F, 0.5F, 0.5F};
        direction = direction * (1 / get_length(direction));
        if (8 * std::abs(dot(normal, direction.as<double>())) >= get_max_norm(normal)) break;
    }
    return direction;
}

void MeshRayAimer::aim_from_outside(Ray& ray) {
    // From this distance, rounding makes a hit on a tiny triangle uncertain, so larger ones are preferred.
    std::array<AimTarget, 8> candidates;
    for (AimTarget& candidate : candidates) candidate = choose_target();
    const AimTarget target = std::ranges::max(
        candidates, {}, [](const AimTarget& candidate) { return get_max_norm(get_normal(candidate)); });
    const Vec3 point = choose_interior_point(context_, target);
    ray.direction = choose_direction(target);
    ray.origin = flush_denormals(point - ray.direction * (1.125F * diameter_));
}

void MeshRayAimer::aim_anywhere(Ray& ray) {
    const AimTarget target = choose_target();
    const Vec3 point = target.triangle && context_.choose_one_in(16) ? choose_edge_point(context_, target)
                                                                     : choose_interior_point(context_, target);
    const auto [x, y, z] = ray.direction;
    const bool is_oblique = int{x != 0} + int{y != 0} + int{z != 0} > 1;
    ray.direction = is_oblique ? choose_direction(target) : ray.direction * (1 / get_max_norm(ray.direction));

    // Rounding errors grow with the distance, so a ray that starts nearby checks small primitives more strictly.
    const float size = get_length(target.edges[0]) + get_length(target.edges[1]);
    const float nearby = std::min(diameter_, size * static_cast<float>(1U << context_.choose_below(6)));
    const float distance = (context_.choose_one_in(2) ? diameter_ : nearby) * (0.25F + choose_fraction());
    // Like a secondary ray, some start on the surface and rely on tmin to leave it.
    const bool is_secondary = ray.tmin > 0 && context_.choose_one_in(4);
    ray.origin = flush_denormals(is_secondary ? point : point - ray.direction * distance);
    if (ray.tmin > 0) ray.tmin = flush_denormal((is_secondary ? nearby / 16 : 1.25F * distance) * choose_fraction());
    if (ray.tmax < infinity) ray.tmax = flush_denormal(ray.tmin + 3 * distance * choose_fraction());
}

std::vector<Ray> generate_outside_rays(const Case& scene, std::size_t count) {
    const GeneratorConfig config;
    GeneratorContext context(Choices(0), config);
    MeshRayAimer aimer(context, scene);
    std::vector<Ray> rays(count);
    for (Ray& ray : rays) aimer.aim_from_outside(ray);
    return rays;
}

}  // namespace rayfuzz
