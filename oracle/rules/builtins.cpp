#include "oracle/rules/builtins.h"

namespace rayfuzz {
namespace {

ExpectedBuiltin with_uniform_error(DVec3 value, double error) {
    return {value, {error, error, error}};
}

// A driver may store one vertex and two edges, so the error on an axis depends on the magnitudes of all three vertices.
std::optional<ExpectedBuiltin> get_expected_position(const PreparedScene& scene, PrimitiveId id, std::size_t vertex) {
    const PreparedPrimitive& triangle = *scene.find(id);
    if (triangle.box != nullptr || triangle.shape >= Shape::inactive) return std::nullopt;
    constexpr double flush_error = 4.0 * std::numeric_limits<float>::min();
    return ExpectedBuiltin{triangle.points[vertex], triangle.magnitude * scene.instance(id.instance).relative_error +
                                                        DVec3{flush_error, flush_error, flush_error}};
}

std::size_t get_column_index(Builtin builtin, Builtin first_column) {
    return static_cast<std::size_t>(builtin) - static_cast<std::size_t>(first_column);
}

}  // namespace

// A driver may store the ray in one space, or one of the two matrices, and derive the other. So only TMin is exact.
std::optional<ExpectedBuiltin> get_expected_builtin(const PreparedScene& scene, const Ray& ray, const PrimitiveId* id) {
    if (id == nullptr && ray.builtin >= Builtin::object_ray_origin) return std::nullopt;
    static constexpr PreparedInstance identity{.relative_error = base_relative_error};
    const PreparedInstance& instance = id != nullptr ? scene.instance(id->instance) : identity;
    const DTransform& inverse = instance.to_object;
    const double forward_norm = instance.to_world_norm;
    const double inverse_norm = instance.to_object_norm;
    const double error = instance.relative_error * forward_norm * inverse_norm;
    const auto get_translation_norm = [&] { return get_max_norm(instance.translation_magnitude); };
    const auto get_origin_error = [&] {
        return error * inverse_norm * (get_max_norm(ray.origin) + get_translation_norm());
    };

    using enum Builtin;
    switch (ray.builtin) {
        case none: return std::nullopt;
        case t_min: return ExpectedBuiltin{{ray.tmin, 0, 0}};
        case world_ray_origin: return with_uniform_error(ray.origin.as<double>(), forward_norm * get_origin_error());
        case world_ray_direction:
            return with_uniform_error(
                ray.direction.as<double>(),
                error * forward_norm * get_max_norm(inverse.direction(ray.direction.as<double>())));
        case object_ray_origin: return with_uniform_error(inverse.point(ray.origin.as<double>()), get_origin_error());
        case object_ray_direction:
            return with_uniform_error(inverse.direction(ray.direction.as<double>()),
                                      error * inverse_norm * get_max_norm(ray.direction));
        case object_to_world_0:
        case object_to_world_1:
        case object_to_world_2:
            return with_uniform_error(
                instance.source->transform.column(get_column_index(ray.builtin, object_to_world_0)).as<double>(),
                error * forward_norm);
        case object_to_world_3:
            return with_uniform_error(instance.source->transform.translation.as<double>(),
                                      error * forward_norm * inverse_norm * get_translation_norm());
        case world_to_object_0:
        case world_to_object_1:
        case world_to_object_2:
            return with_uniform_error(inverse.column(get_column_index(ray.builtin, world_to_object_0)),
                                      error * inverse_norm);
        case world_to_object_3:
            return with_uniform_error(inverse.translation, error * inverse_norm * get_translation_norm());
        default: return get_expected_position(scene, *id, get_fetched_vertex(ray.builtin));
    }
}

}  // namespace rayfuzz
