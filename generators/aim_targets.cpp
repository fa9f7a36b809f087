#include "generators/aim_targets.h"

namespace rayfuzz {
namespace {

/// Returns a power of two that is about an eighth of `magnitude`, or 1 if `magnitude` is of the ordinary size.
float get_scale(float magnitude) {
    constexpr float max_ordinary_magnitude = 64;
    return magnitude > max_ordinary_magnitude ? std::ldexp(1.0F, std::ilogb(magnitude) - 2) : 1;
}

}  // namespace

AimTarget make_aim_target(const Instance& instance, const Geometry& geometry, std::size_t primitive) {
    const Transform& to_world = instance.transform;
    if (geometry.kind == PrimitiveKind::box) {
        Box box{geometry.boxes[primitive].min, geometry.boxes[primitive].max};
        if (box.is_inactive()) box.min.x = box.max.x - 2;
        const Vec3 size = box.max - box.min;
        return {to_world.point(box.min),
                {to_world.column(0) * size.x, to_world.column(1) * size.y, to_world.column(2) * size.z}};
    }
    std::array<Vec3, 3> points = geometry.triangles[primitive].vertices;
    for (Vec3& point : points) {
        // Rays are also aimed at inactive triangles, with zero in place of NaN.
        if (has_nan(point)) point = std::isnan(point.y) ? Vec3{} : Vec3{0, point.y, point.z};
        point = to_world.point(geometry.transform && !has_nan(*geometry.transform) ? geometry.transform->point(point)
                                                                                   : point);
    }
    const MicromapIndex micromap = geometry.triangles[primitive].micromap;
    return {.corner = points[0],
            .edges = {points[1] - points[0], points[2] - points[0], Vec3{}},
            .triangle = true,
            .subdivision_level =
                geometry.linkage && !micromap.is_special() ? geometry.linkage->get_micromap(micromap).level : 0};
}

/// Returns barycentrics in the unit square, on a grid whose cells are those of a micromap of `level`.
std::array<float, 2> choose_micro_triangle_point(GeneratorContext& context, std::uint32_t level) {
    // The weights within the micro-triangle have few bits, so that they are exact at every level.
    std::array<float, 3> weights{5.0F / 16, 6.0F / 16, 5.0F / 16};
    if (context.choose_one_in(8)) {
        const float edge_distance = context.choose_one_in(16) ? 0 : 1.0F / 64;
        weights = {edge_distance, 7.0F / 16, 9.0F / 16 - edge_distance};
        std::ranges::rotate(weights, weights.begin() + context.choose_below(3));
    }
    const auto choose_coordinate = [&](float weight) {
        return std::ldexp(static_cast<float>(context.choose_below(1U << level)) + weight, -static_cast<int>(level));
    };
    return {choose_coordinate(weights[0]), choose_coordinate(weights[1])};
}

std::vector<AimTarget> choose_aim_targets(GeneratorContext& context, const Case& scene, bool has_mixed_scales) {
    constexpr std::size_t max_sample_count = 64;
    const bool is_sampled = scene.get_primitive_count() > max_sample_count || scene.instances.size() > 8;
    std::vector<AimTarget> aim_targets;
    for (std::size_t i = 0; i < (is_sampled ? max_sample_count : scene.instances.size()); ++i) {
        const Instance& instance = is_sampled ? context.choose_from(scene.instances) : scene.instances[i];
        if (!instance.blas) continue;
        for (const Geometry& geometry : scene.blas[*instance.blas].geometries) {
            const auto count = static_cast<std::uint32_t>(geometry.size());
            for (std::uint32_t p = 0; p < (is_sampled ? std::min(count, 2U) : count); ++p) {
                const AimTarget aim_target =
                    make_aim_target(instance, geometry, is_sampled ? context.choose_below(count) : p);
                // A ray through a point or a line is always uncertain, so degenerate primitives get fewer rays.
                const bool is_degenerate =
                    cross(aim_target.edges[0], aim_target.edges[1]) == Vec3{} && aim_target.edges[2] == Vec3{};
                if (!is_degenerate || context.choose_one_in(8)) aim_targets.push_back(aim_target);
            }
        }
    }
    if (aim_targets.empty()) aim_targets.push_back({{-1, -1, -1}, {Vec3{2, 0, 0}, Vec3{0, 2, 0}, Vec3{0, 0, 2}}});
    if (!has_mixed_scales) return aim_targets;
    for (AimTarget& aim_target : aim_targets) {
        Vec3 magnitude = abs_components(aim_target.corner);
        for (const Vec3 edge : aim_target.edges) magnitude = max(magnitude, abs_components(edge));
        aim_target.axis_scales = {get_scale(magnitude.x), get_scale(magnitude.y), get_scale(magnitude.z)};
    }
    return aim_targets;
}

// The weights are odd multiples of different powers of two, so the point is rarely on an edge of another primitive.
Vec3 choose_interior_point(GeneratorContext& context, const AimTarget& aim_target) {
    const std::uint32_t bits = context.choose_below(1 << 16);
    float u = static_cast<float>(2 * (bits & 63) + 1) / 128;
    float v = static_cast<float>(2 * (bits >> 6 & 127) + 1) / 256;
    const float w = static_cast<float>(2 * (bits >> 13) + 1) / 16;
    if (aim_target.subdivision_level > 0) {
        const std::array<float, 2> point = choose_micro_triangle_point(context, aim_target.subdivision_level);
        u = point[0], v = point[1];
    }
    if (aim_target.triangle && u + v > 1) u = 1 - u, v = 1 - v;
    return aim_target.corner + aim_target.edges[0] * u + aim_target.edges[1] * v + aim_target.edges[2] * w;
}

Vec3 choose_edge_point(GeneratorContext& context, const AimTarget& aim_target) {
    const float along = static_cast<float>(context.choose_below(8)) / 8;
    const std::uint32_t edge = context.choose_below(3);
    return aim_target.corner + (edge < 2 ? aim_target.edges[edge] * along
                                         : aim_target.edges[0] * along + aim_target.edges[1] * (1 - along));
}

}  // namespace rayfuzz
