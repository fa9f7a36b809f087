#include "generators/generator_context.h"

namespace rayfuzz {
namespace {

using enum Feature;

/// The spread grows with `count`, so that the number of primitives along a ray is independent of the scene size.
Vec3 choose_center(GeneratorContext& context, std::uint32_t count) {
    return count <= 8 ? Vec3{} : context.choose_lattice_point(std::floor(std::sqrt(static_cast<float>(count))), 1);
}

Triangle generate_random_triangle(GeneratorContext& context, Vec3 center) {
    // BVH builders apply spatial splits to long slivers.
    const bool is_sliver = context.choose_one_in(8);
    for (int attempt = 0; attempt < 8; ++attempt) {
        const Vec3 a = context.choose_lattice_point(is_sliver ? 12 : 4, 0.25F);
        const Vec3 b = is_sliver ? context.choose_lattice_point(1, 0.25F) - a : context.choose_lattice_point(4, 0.25F);
        const Vec3 c = is_sliver ? a + context.choose_lattice_point(1, 0.25F) : context.choose_lattice_point(4, 0.25F);
        if (get_max_norm(cross(b - a, c - a)) >= 8) return {{a + center, b + center, c + center}};
    }
    return {{center, center + Vec3{0, 4, 1}, center + Vec3{4, 0, 1}}};
}

// The lengths of the legs are powers of two, so the reciprocal of the determinant is exact.
Triangle generate_layer_triangle(GeneratorContext& context, Vec3 center) {
    const float width = context.choose_from({-8.0F, -4.0F, 4.0F, 8.0F});
    const float up = context.choose_from({-8.0F, -4.0F, 4.0F, 8.0F});
    const Vec3 corner =
        center + Vec3{context.choose_lattice_value(1, 0.5F) - width / 4, context.choose_lattice_value(1, 0.5F) - up / 4,
                      context.choose_lattice_value(2, 1)};
    Triangle triangle{{corner, corner + Vec3{width, 0, 0}, corner + Vec3{0, up, 0}}};
    std::ranges::rotate(triangle.vertices, triangle.vertices.begin() + context.choose_below(3));
    return triangle;
}

void make_degenerate_or_inactive(GeneratorContext& context, Triangle& triangle, bool can_be_nan) {
    auto& [a, b, c] = triangle.vertices;
    if (context.choose_feature(degenerate_primitive, 10)) c = context.choose_from({a, (a + b) * 0.5F});
    if (!can_be_nan || !context.choose_feature(inactive_primitive, 6)) return;
    if (context.choose_feature(late_nan, 2))
        triangle.vertices[1 + context.choose_below(2)].x = quiet_nan;
    else if (context.choose_one_in(2))
        a.x = quiet_nan;
    else
        a = b = c = {quiet_nan, quiet_nan, quiet_nan};
}

AnyHit choose_verdict(GeneratorContext& context) {
    return context.choose_feature(end_search, 5)   ? AnyHit::end_search
           : context.choose_feature(ignore_hit, 2) ? AnyHit::ignore
                                                   : AnyHit::accept;
}

Report generate_report(GeneratorContext& context, SceneStyle style, bool has_own_verdict) {
    Report report;
    if (!context.config.has(reports_along) || context.choose_one_in(style == SceneStyle::layers ? 2 : 12)) {
        report.value = static_cast<float>(context.choose_between(0, 16)) / 2;
    } else {
        report.placement = Report::Placement::along;
        report.value = static_cast<float>(context.choose_one_in(6) ? 32 * context.choose_below(2)
                                                                   : 1 + 2 * context.choose_below(16)) /
                       32;
    }
    if (context.config.has(report_hit_kind)) report.hit_kind = static_cast<std::uint16_t>(context.choose_below(128));
    if (has_own_verdict) report.any_hit = choose_verdict(context);
    return report;
}

Box generate_box(GeneratorContext& context, SceneStyle style, Vec3 center, bool has_any_hit) {
    const float step = style == SceneStyle::layers ? 1 : 0.25F;
    const Vec3 middle = center + context.choose_lattice_point(2, step);
    Vec3 half = Vec3{2, 2, 2} + context.choose_lattice_point(1, step);
    if (context.choose_one_in(12)) half[context.choose_below(3)] = 0;
    if (context.choose_feature(degenerate_primitive, 12))
        half = context.choose_feature(inverted_box, 2) ? Vec3{half.x, half.y, -1} : Vec3{};
    Box box{.min = middle - half, .max = middle + half};
    if (context.choose_feature(inactive_primitive, 6)) box.min.x = quiet_nan;

    const std::uint32_t reports = context.config.has(several_reports) ? context.choose_from({1U, 2U, 2U, 3U, 3U, 0U})
                                  : context.choose_one_in(8)          ? 0
                                                                      : 1;
    const bool has_own_verdicts = has_any_hit && reports > 1 && context.choose_one_in(2);
    for (std::uint32_t r = 0; r < reports; ++r) {
        Report report = generate_report(context, style, has_own_verdicts);
        if (r > 0 && context.choose_one_in(5)) {
            report.placement = box.reports[0].placement;
            report.value = box.reports[0].value;
        }
        box.reports.push_back(report);
    }
    return box;
}

/// Quantizes the vertices to the geometry's format. For a normalized format they are first scaled into its range, and
/// the geometry transform, if present, undoes that scaling.
void quantize_geometry(Geometry& geometry) {
    const VertexFormat format = geometry.layout.vertex_format;
    const VertexEncoding encoding = get_vertex_encoding(format);
    const float scale = encoding.number == VertexEncoding::Number::unorm ? 32.0F
                        : encoding.is_normalized()                       ? 16.0F
                                                                         : 1.0F;
    const Vec3 shift =
        encoding.number == VertexEncoding::Number::unorm ? Vec3{16, 16, encoding.components > 2 ? 16.0F : 0} : Vec3{};
    for (Triangle& triangle : geometry.triangles) {
        for (Vec3& vertex : triangle.vertices) vertex = quantize(format, (vertex + shift) * (1 / scale));
    }
    if (!geometry.transform) return;
    geometry.transform->translation = geometry.transform->point(Vec3{} - shift);
    for (Vec3& row : geometry.transform->rows) row = row * scale;
}

void generate_triangles(GeneratorContext& context, SceneStyle style, std::uint32_t count, Geometry& geometry) {
    Layout& layout = geometry.layout;
    if (context.choose_feature(vertex_format, 2))
        layout.vertex_format = context.choose_from(context.config.vertex_formats);
    const VertexEncoding encoding = get_vertex_encoding(layout.vertex_format);
    // In a plane or in the unit cube, more than 8 primitives would mostly overlap.
    if (count > 8 && (encoding.is_normalized() || encoding.components == 2)) layout.vertex_format = {};
    if (layout.vertex_format == VertexFormat::r10g10b10a2_unorm) layout.padding = 0;
    if (context.choose_feature(indices, 2))
        layout.index_format = count < 20'000 && context.choose_one_in(2) ? IndexFormat::uint16 : IndexFormat::uint32;
    if (context.choose_feature(geometry_transform, 2))
        geometry.transform = generate_transform(context, style, context.choose_feature(mirrored_geometry, 2));

    if (style == SceneStyle::mesh && count > 0)
        geometry.triangles = generate_mesh(context, count, encoding.components == 2);
    for (std::uint32_t i = 0; i < count && style != SceneStyle::mesh; ++i) {
        const Vec3 center = choose_center(context, count);
        geometry.triangles.push_back(style == SceneStyle::layers || encoding.components == 2
                                         ? generate_layer_triangle(context, center)
                                         : generate_random_triangle(context, center));
    }
    for (Triangle& triangle : geometry.triangles)
        make_degenerate_or_inactive(context, triangle, !get_vertex_encoding(layout.vertex_format).is_normalized());
    if (layout.vertex_format != Layout{}.vertex_format) quantize_geometry(geometry);

    if (!geometry.transform) return;
    // DXR says both that a transform can inject NaN and that a normalized format cannot be inactive.
    if (!get_vertex_encoding(layout.vertex_format).is_normalized() && context.choose_feature(nan_geometry_transform, 6))
        inject_nan(context, *geometry.transform);
    else if (count <= 64 && context.choose_feature(singular_geometry_transform, 4))
        make_singular(context, *geometry.transform);
}

}  // namespace

Geometry generate_geometry(GeneratorContext& context, SceneStyle style, PrimitiveKind kind, std::uint32_t primitives) {
    Geometry geometry{.kind = kind};
    geometry.flags.set(GeometryFlag::opaque, context.choose_feature(opaque_geometry, 3));
    geometry.flags.set(GeometryFlag::no_duplicate_anyhit_invocation, context.choose_feature(no_duplicate, 2));
    geometry.closest_hit = !context.choose_feature(no_closest_hit, 6);
    geometry.null_hit_group = context.choose_feature(null_hit_group, 10);
    if (context.choose_feature(buffer_padding, 2))
        geometry.layout = {.padding = context.choose_below(6), .offset = context.choose_below(6)};
    geometry.layout.junk = context.choose_feature(junk_padding, 2);

    const bool has_any_hit = !context.choose_feature(no_any_hit, 4);
    if (kind == PrimitiveKind::triangle) generate_triangles(context, style, primitives, geometry);
    for (std::uint32_t i = 0; i < primitives && kind == PrimitiveKind::box; ++i) {
        geometry.boxes.push_back(generate_box(
            context, style, choose_center(context, 4 * primitives > 32 ? 4 * primitives : 0), has_any_hit));
    }

    const bool uniform = context.choose_one_in(3);
    const AnyHit common = has_any_hit ? choose_verdict(context) : AnyHit::none;
    const auto assign = [&](auto& primitive) {
        primitive.any_hit = uniform || !has_any_hit ? common : choose_verdict(context);
    };
    std::ranges::for_each(geometry.triangles, assign);
    std::ranges::for_each(geometry.boxes, assign);
    return geometry;
}

}  // namespace rayfuzz
