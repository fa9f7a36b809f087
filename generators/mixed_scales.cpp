// Scenes whose primitives differ in size by up to 2^20. The factors are powers of two, so coordinates stay exact.
#include "generators/generator_context.h"

namespace rayfuzz {
namespace {

float choose_scale_factor(GeneratorContext& context) {
    return std::ldexp(1.0F, context.choose_one_in(4) ? 20 : context.choose_between(5, 19));
}

/// Returns `factor` on every axis except `unscaled_axis`, which may be 3 to scale all of them.
Vec3 make_axis_factors(float factor, std::size_t unscaled_axis) {
    Vec3 factors{factor, factor, factor};
    if (unscaled_axis < 3) factors[unscaled_axis] = 1;
    return factors;
}

/// Either scales `triangle` about the origin, or makes it a wide axis-aligned triangle that crosses the rest of the
/// scene.
void enlarge_triangle(GeneratorContext& context, Triangle& triangle) {
    const auto [a, b, c] = triangle.vertices;
    const Vec3 normal = abs_components(cross(b - a, c - a));
    if (triangle.is_inactive() || normal == Vec3{}) return;
    const float factor = choose_scale_factor(context);
    if (context.choose_one_in(3)) {
        for (Vec3& vertex : triangle.vertices) vertex = vertex * factor;
        return;
    }
    const std::size_t axis = normal.z == get_max_norm(normal) ? 2 : normal.y == get_max_norm(normal) ? 1 : 0;
    const Vec3 center = a * 0.5F + (b + c) * 0.25F;
    for (Vec3& vertex : triangle.vertices) {
        vertex = (vertex - center) * factor;
        vertex[axis] = a[axis];
    }
}

void enlarge_box(GeneratorContext& context, Box& box) {
    const float factor = choose_scale_factor(context);
    const Vec3 factors = make_axis_factors(factor, context.choose_below(4));
    box.min = multiply_components(box.min, factors);
    box.max = multiply_components(box.max, factors);
}

/// Scales the input of `transform` on two or three axes.
void enlarge_transform(GeneratorContext& context, Transform& transform) {
    const float factor = choose_scale_factor(context);
    const Vec3 factors = make_axis_factors(factor, context.choose_below(6));
    for (Vec3& row : transform.rows) row = multiply_components(row, factors);
}

}  // namespace

void enlarge_parts(GeneratorContext& context, Case& scene) {
    // Only one kind of part is enlarged, so that the factors do not multiply. Enlarging a BLAS with many instances
    // would make every ray hit all of them.
    const bool has_many_instances = scene.instances.size() > 16;
    if (context.config.has(Feature::instance_transform) && (has_many_instances || context.choose_one_in(3))) {
        enlarge_transform(
            context,
            scene.instances[context.choose_below(static_cast<std::uint32_t>(scene.instances.size()))].transform);
        return;
    }
    for (Blas& blas : scene.blas) {
        if (blas.geometries.empty()) continue;
        Geometry& geometry = blas.geometries[context.choose_below(static_cast<std::uint32_t>(blas.geometries.size()))];
        const VertexEncoding encoding = get_vertex_encoding(geometry.layout.vertex_format);
        // The transform of a unorm geometry cancels an offset, which would be scaled too.
        if (geometry.transform && encoding.number != VertexEncoding::Number::unorm && context.choose_one_in(3)) {
            enlarge_transform(context, *geometry.transform);
        } else if (geometry.size() > 0 && encoding.bits == 32) {
            const std::uint32_t index = context.choose_below(static_cast<std::uint32_t>(geometry.size()));
            geometry.kind == PrimitiveKind::box ? enlarge_box(context, geometry.boxes[index])
                                                : enlarge_triangle(context, geometry.triangles[index]);
        }
    }
}

}  // namespace rayfuzz
