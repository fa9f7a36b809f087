#include "generators/primitive_conversion.h"

#include <utility>

#include "generators/ray_geometry.h"
#include "generators/rewrites.h"
#include "scene/features.h"
#include "scene/script.h"

namespace rayfuzz {
namespace {

void convert_to_triangles(Geometry& geometry, const ObjectSpaceRay& ray) {
    if (geometry.kind != PrimitiveKind::box) return;
    // Each box keeps its primitive index, so the triangles of its further reports go last.
    std::vector<Triangle> further_triangles;
    for (const Box& box : std::exchange(geometry.boxes, {})) {
        const std::optional<BoxInterval> interval =
            box.is_inactive() ? std::nullopt : passage_through(box, ray.origin, ray.direction);
        // A box without reports matters where the ray enters it.
        const Report first = box.reports.empty() ? Report{Report::Placement::along, 0.0625F} : box.reports[0];
        Triangle& triangle = geometry.triangles.emplace_back(
            make_triangle_across(ray, interval ? reported_t(first, interval) : std::nullopt, box.any_hit_of(first)));
        if (box.is_inactive()) triangle.vertices[0].x = box.min.x;
        for (std::size_t i = 1; i < box.reports.size() && interval; ++i)
            further_triangles.push_back(
                make_triangle_across(ray, reported_t(box.reports[i], interval), box.any_hit_of(box.reports[i])));
    }
    std::ranges::move(further_triangles, std::back_inserter(geometry.triangles));
    geometry.kind = PrimitiveKind::triangle;
}

void convert_to_boxes(Geometry& geometry, const ObjectSpaceRay& ray) {
    if (geometry.kind != PrimitiveKind::triangle) return;
    for (const Triangle& triangle : std::exchange(geometry.triangles, {})) {
        const auto [a, b, c] = get_transformed_vertices(geometry, triangle);
        Box& box = geometry.boxes.emplace_back(Box{min(a, min(b, c)), max(a, max(b, c)), triangle.any_hit});
        if (triangle.is_inactive()) box = {{std::numeric_limits<float>::quiet_NaN(), 0, 0}, {1, 1, 1}};
        const std::optional<float> t = find_hit_distance({a, b, c}, ray);
        if (!t) continue;
        box.reports = {{.value = *t}};
        for (const float offset : {-0.5F, 0.5F}) {
            box.min = min(box.min, ray.origin + ray.direction * (*t + offset));
            box.max = max(box.max, ray.origin + ray.direction * (*t + offset));
        }
    }
    geometry.kind = PrimitiveKind::box;
    geometry.transform.reset();
    geometry.linkage.reset();
    geometry.layout.vertex_format = {};
    geometry.layout.index_format = {};
}

void swap_skip_flags(Case& scene, RayFlag from, RayFlag to) {
    replace_ray_flag(scene, from, to);
    if (as_ray_flags(scene.program.pipeline_flags) == from)
        scene.program.pipeline_flags = PipelineFlags::from_bits(RayFlags(to).bits());
}

}  // namespace

/// The hit kind of a triangle differs from that of a report, so its replacement gets a distinct one too.
void use_only_boxes(Case& scene) {
    if (!get_features(scene).includes({Feature::triangles, Feature::boxes})) return;
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        if (geometry.kind == PrimitiveKind::box) return;
        convert_to_boxes(geometry, ray);
        for (Box& box : geometry.boxes) {
            for (Report& report : box.reports) report.hit_kind = 1;
        }
    });
}

void replace_boxes_with_triangles(Case& scene) {
    // An intersection shader may run for a box that the ray misses, but a triangle has to be hit.
    visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& ray) {
        if (scene.get_primitive_count() != 1 || geometry.boxes.empty()) return;
        Box& box = geometry.boxes[0];
        if (box.reports.empty() || !passage_through(box, ray.origin, ray.direction))
            box = make_box_around(ray, scene.rays[0].tmin + 1, box.any_hit);
    });
    visit_geometries(scene, convert_to_triangles);
    swap_skip_flags(scene, RayFlag::skip_procedural_primitives, RayFlag::skip_triangles);
}

void replace_triangles_with_boxes(Case& scene) {
    visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& ray) {
        convert_to_boxes(geometry, ray);
        // Each ray hit the triangle at its own t, which a fixed report cannot express.
        for (Box& box : geometry.boxes) {
            if (scene.rays.size() > 1) box.reports = {{Report::Placement::along, 0.5F}};
        }
    });
    swap_skip_flags(scene, RayFlag::skip_triangles, RayFlag::skip_procedural_primitives);
}

void replace_reads_with_hits(Case& scene) {
    if (scene.rays[0].reads.empty() || scene.blas.size() != 1 || scene.blas[0].geometries.size() != 1) return;
    scene.rays[0].reads = {};
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        if (geometry.size() == 0) return;
        const AnyHit any_hit = geometry.boxes.empty() ? geometry.triangles[0].any_hit : geometry.boxes[0].any_hit;
        Geometry added;
        for (const float t : {0.25F, 0.75F, 1.5F, 2.5F, 3.5F, 4.5F})
            added.triangles.push_back(make_triangle_across(ray, t, any_hit));
        if (geometry.kind == PrimitiveKind::box) convert_to_boxes(added, ray);
        std::ranges::move(added.triangles, std::back_inserter(geometry.triangles));
        std::ranges::move(added.boxes, std::back_inserter(geometry.boxes));
    });
}

}  // namespace rayfuzz
