#include "oracle/geometry/prepared_scene.h"

#include "oracle/geometry/exact_arithmetic.h"

namespace rayfuzz {
namespace {

PreparedPrimitive prepare_triangle(const Triangle& triangle, const Geometry& geometry) {
    PreparedPrimitive primitive{.any_hit = triangle.any_hit};
    for (std::size_t corner = 0; corner < 3; ++corner) {
        primitive.points[corner] = triangle.vertices[corner].as<double>();
        primitive.magnitude = max(primitive.magnitude, abs_components(primitive.points[corner]));
    }
    if (geometry.transform) {
        const DTransform transform = geometry.transform->as<double>();
        for (DVec3& point : primitive.points) point = transform.point(point);
        primitive.magnitude = abs_components(transform).point(primitive.magnitude);
    }
    primitive.shape = get_triangle_shape(triangle, geometry, primitive.points);
    return primitive;
}

PreparedPrimitive prepare_box(const Box& box) {
    const DVec3 low = box.min.as<double>();
    const DVec3 high = box.max.as<double>();
    return {.points = {low, high, high},
            .magnitude = max(abs_components(low), abs_components(high)),
            .box = &box,
            .shape = get_box_shape(box)};
}

Bounds pad_bounds(const Bounds& bounds, DVec3 magnitude, double margin = 0) {
    const DVec3 padding = DVec3{1, 1, 1} * (Bvh::relative_padding * get_max_norm(magnitude) + margin);
    return {bounds.min - padding, bounds.max + padding};
}

PreparedBlas prepare_blas(const Blas& blas, double bounds_margin) {
    PreparedBlas prepared;
    std::vector<Bvh::Item> items;
    std::size_t primitive_count = 0;
    for (const Geometry& geometry : blas.geometries) primitive_count += geometry.size();
    items.reserve(primitive_count);
    prepared.primitives.reserve(primitive_count);

    for (std::uint32_t g = 0; g < blas.geometries.size(); ++g) {
        const Geometry& geometry = blas.geometries[g];
        prepared.geometry_offsets.push_back(static_cast<std::uint32_t>(prepared.primitives.size()));
        const bool has_exact_encoding = !get_vertex_encoding(geometry.layout.vertex_format).is_normalized() &&
                                        (!geometry.transform || is_exact_transform(*geometry.transform));
        for (std::uint32_t p = 0; p < geometry.size(); ++p) {
            const auto index = static_cast<std::uint32_t>(prepared.primitives.size());
            PreparedPrimitive& primitive = prepared.primitives.emplace_back(
                geometry.kind == PrimitiveKind::box ? prepare_box(geometry.boxes[p])
                                                    : prepare_triangle(geometry.triangles[p], geometry));
            primitive.geometry = g;
            primitive.index = p;
            primitive.has_exact_encoding = has_exact_encoding;
            if (primitive.box != nullptr) prepared.report_count += primitive.box->reports.size();
            if (primitive.shape >= Shape::inactive) continue;

            Bounds bounds;
            for (const DVec3 point : primitive.points) bounds.add(point);
            primitive.extent = bounds.max - bounds.min;
            bounds = pad_bounds(bounds, primitive.magnitude, bounds_margin * get_max_norm(primitive.extent));
            items.push_back({bounds, index});
            prepared.bounds.add(bounds.min);
            prepared.bounds.add(bounds.max);
            primitive.has_fixed_report =
                primitive.box != nullptr &&
                std::ranges::count(primitive.box->reports, Report::Placement::fixed, &Report::placement) > 0;
            if (primitive.has_fixed_report) prepared.fixed_report_boxes.push_back(index);
        }
    }
    prepared.geometry_offsets.push_back(static_cast<std::uint32_t>(prepared.primitives.size()));
    prepared.bvh = Bvh(items);
    return prepared;
}

PreparedInstance prepare_instance(const Instance& source, const PreparedBlas& blas, double relative_error) {
    const DTransform to_world = source.transform.as<double>();
    // Elimination with pivoting on the 4x4 matrix can choose a translation as its pivot, which spreads the rounding
    // error over all axes. Otherwise the coupling only has to cover the oracle's own double-precision arithmetic.
    PreparedInstance instance{.source = &source,
                              .blas = &blas,
                              .to_object = to_world.inverse(),
                              .translation_magnitude = abs_components(to_world.translation),
                              .axis_coupling = to_world.translation == DVec3{} ? 0x1p-20 : 1,
                              .relative_error = relative_error,
                              .has_exact_transform = is_exact_transform(source.transform)};
    // With W the inverse of M, |W| |M| |W| bounds the error of each element of W. Inversion by cofactors also scales
    // all of W by the error of the determinant, which grows if its terms cancel.
    const DTransform forward = abs_components(to_world);
    const DTransform inverse = abs_components(instance.to_object);
    instance.to_world_norm = get_max_row_sum(to_world);
    instance.to_object_norm = get_max_row_sum(instance.to_object);
    const double cancellation = bound_determinant(to_world) / std::abs(to_world.determinant()) - 1;
    for (std::size_t c = 0; c < 3; ++c) {
        const DVec3 column = inverse.direction(forward.direction(inverse.column(c))) + inverse.column(c) * cancellation;
        for (std::size_t r = 0; r < 3; ++r) instance.error_matrix.rows[r][c] = relative_error * column[r];
    }
    return instance;
}

}  // namespace

PreparedScene::PreparedScene(const Case& scene, double error_scale, double bounds_margin)
    : source_(scene), table_(scene) {
    blas_.reserve(scene.blas.size());
    for (const Blas& blas : scene.blas) {
        const PreparedBlas& prepared = blas_.emplace_back(prepare_blas(blas, bounds_margin));
        has_collinear_triangles_ |=
            std::ranges::count(prepared.primitives, Shape::collinear, &PreparedPrimitive::shape) > 0;
    }
    instances_.reserve(scene.instances.size());
    for (const Instance& instance : scene.instances) {
        if (!instance.blas) {
            instances_.push_back({.source = &instance});
            continue;
        }
        const PreparedBlas& blas = blas_[*instance.blas];
        if (!blas.fixed_report_boxes.empty())
            fixed_report_instances_.push_back(static_cast<std::uint32_t>(instances_.size()));
        max_candidate_count_ += blas.primitives.size() + blas.report_count;
        instances_.push_back(prepare_instance(instance, blas, base_relative_error * error_scale));
        instances_.back().geometries = scene.blas[*instance.blas].geometries.data();
    }
    constexpr std::size_t max_linear_instance_count = 6;
    if (instances_.size() > max_linear_instance_count) build_top_level();
}

void PreparedScene::build_top_level() {
    std::vector<Bvh::Item> items;
    for (std::uint32_t i = 0; i < instances_.size(); ++i) {
        const PreparedBlas* blas = instances_[i].blas;
        if (blas == nullptr || blas->bounds.empty()) continue;
        const DTransform to_world = source_.instances[i].transform.as<double>();
        const auto [low, high] = blas->bounds;
        Bounds bounds;
        for (const double x : {low.x, high.x}) {
            for (const double y : {low.y, high.y}) {
                for (const double z : {low.z, high.z}) bounds.add(to_world.point({x, y, z}));
            }
        }
        items.push_back({pad_bounds(bounds, max(abs_components(bounds.min), abs_components(bounds.max))), i});
    }
    top_level_bvh_.emplace(items);
}

const PreparedPrimitive* PreparedScene::find(PrimitiveId id) const {
    if (id.instance >= instances_.size()) return nullptr;
    const PreparedBlas* blas = instances_[id.instance].blas;
    if (blas == nullptr || id.geometry >= blas->geometry_offsets.size() - 1) return nullptr;
    const std::uint32_t first = blas->geometry_offsets[id.geometry];
    return id.primitive < blas->geometry_offsets[id.geometry + 1] - first ? &blas->primitives[first + id.primitive]
                                                                          : nullptr;
}

}  // namespace rayfuzz
