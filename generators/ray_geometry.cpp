#include "generators/ray_geometry.h"

namespace rayfuzz {

void visit_geometries(Case& scene, const std::function<void(Geometry&, const ObjectSpaceRay&)>& visit) {
    std::vector<DTransform> to_object(scene.blas.size());
    for (const Instance& instance : scene.instances) {
        if (instance.blas) to_object[*instance.blas] = instance.transform.as<double>().inverse();
    }
    for (std::size_t i = 0; i < scene.blas.size(); ++i) {
        const ObjectSpaceRay ray{to_object[i].point(scene.rays[0].origin.as<double>()).as<float>(),
                                 to_object[i].direction(scene.rays[0].direction.as<double>()).as<float>()};
        for (Geometry& geometry : scene.blas[i].geometries) visit(geometry, ray);
    }
}

std::array<Vec3, 3> get_transformed_vertices(const Geometry& geometry, const Triangle& triangle) {
    std::array<Vec3, 3> vertices = triangle.vertices;
    for (Vec3& vertex : vertices) vertex = geometry.transform.value_or(Transform{}).point(vertex);
    return vertices;
}

std::optional<float> find_hit_distance(const std::array<Vec3, 3>& vertices, const ObjectSpaceRay& ray) {
    const auto get_corner = [&](std::size_t i) { return vertices[i % 3].as<double>() - ray.origin.as<double>(); };
    const auto get_edge = [&](std::size_t i) {
        return dot(ray.direction.as<double>(), cross(get_corner(i), get_corner(i + 1)));
    };
    const auto [lowest, highest] = std::minmax({get_edge(0), get_edge(1), get_edge(2)});
    if (!(lowest > 0 || highest < 0)) return std::nullopt;
    return static_cast<float>(dot(get_corner(0), cross(get_corner(1), get_corner(2))) /
                              (get_edge(0) + get_edge(1) + get_edge(2)));
}

Triangle make_triangle_across(const ObjectSpaceRay& ray, std::optional<float> t, AnyHit any_hit) {
    const Vec3 direction = ray.direction;
    const float length = get_max_norm(direction);
    const Vec3 right = cross(std::abs(direction.y) < length ? Vec3{0, 1, 0} : Vec3{1, 0, 0}, direction);
    const Vec3 up = cross(direction, right) * (1 / length);
    const Vec3 corner = ray.origin + direction * t.value_or(1) - up + right * (t ? -1.0F : 8.0F);
    return {{corner, corner + up * 4, corner + right * 4}, any_hit};
}

Box make_box_around(const ObjectSpaceRay& ray, float t, AnyHit any_hit) {
    const Vec3 center = ray.origin + ray.direction * t;
    const Vec3 extent = Vec3{1, 1, 1} * (get_max_norm(ray.direction) / 2);
    return {center - extent, center + extent, any_hit, {{.value = t}}};
}

Box make_box_beside(const ObjectSpaceRay& ray) {
    const auto [a, b, c] = make_triangle_across(ray, std::nullopt).vertices;
    const Vec3 d = a + ray.direction;
    return {min(min(a, b), min(c, d)), max(max(a, b), max(c, d))};
}

}  // namespace rayfuzz
