#include "generators/generator_context.h"

namespace rayfuzz {

Transform generate_transform(GeneratorContext& context, SceneStyle style, bool mirrored) {
    Transform transform;
    const bool layers = style == SceneStyle::layers;
    if (layers) {
        if (context.choose_one_in(2)) std::swap(transform.rows[0], transform.rows[1]);
    } else {
        std::ranges::rotate(transform.rows, transform.rows.begin() + context.choose_below(3));
        if (context.choose_one_in(2)) std::swap(transform.rows[1], transform.rows[2]);
    }
    const bool is_scaled = context.choose_one_in(2);
    for (Vec3& row : transform.rows) {
        const float sign = context.choose_one_in(2) ? -1 : 1;
        row = row * (is_scaled ? sign * context.choose_from({0.5F, 1.0F, 2.0F}) : sign) + Vec3{};
    }
    if (!layers && context.choose_one_in(3)) {
        // Two shears give a matrix whose inverse is not exact in single precision.
        transform.rows[0] = transform.rows[0] + transform.rows[1] * context.choose_lattice_value(0.75F, 0.25F);
        transform.rows[1] = transform.rows[1] * 0.75F + transform.rows[2] * context.choose_lattice_value(0.75F, 0.25F);
    }
    if ((transform.determinant() < 0) != mirrored) transform.rows[0] = Vec3{} - transform.rows[0];
    transform.translation = context.choose_lattice_point(layers ? 1 : 2, layers ? 1 : 0.25F);
    return transform;
}

void make_singular(GeneratorContext& context, Transform& transform) {
    for (std::uint32_t remaining = context.choose_from({1U, 1U, 1U, 2U, 2U, 3U}); remaining > 0; --remaining) {
        const std::uint32_t row = context.choose_below(3);
        const float factor = context.choose_from({0.0F, 0.0F, 1.0F, -0.5F});
        transform.rows[row] = transform.rows[(row + 1) % 3] * factor + Vec3{};
    }
}

void inject_nan(GeneratorContext& context, Transform& transform) {
    constexpr Vec3 nan_vector{quiet_nan, quiet_nan, quiet_nan};
    const std::uint32_t column = context.choose_below(5);
    if (column < 3)
        transform.rows[0][column] = quiet_nan;
    else if (column == 3)
        transform.translation.x = quiet_nan;
    else
        transform = {{nan_vector, nan_vector, nan_vector}, nan_vector};
}

}  // namespace rayfuzz
