#include "generators/placeholder_steps.h"

#include "generators/canonicalize.h"
#include "generators/ray_geometry.h"
#include "generators/rewrites.h"
#include "scene/features.h"
#include "scene/script.h"

namespace rayfuzz {
namespace {

void replace_missed_primitives(Case& scene) {
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        for (Triangle& triangle : geometry.triangles) {
            if (!find_hit_distance(get_transformed_vertices(geometry, triangle), ray))
                triangle = {.vertices = make_triangle_across(ray, std::nullopt).vertices,
                            .micromap = triangle.micromap};
        }
        for (Box& box : geometry.boxes) {
            if (box.is_inactive() || box.min == box.max || !passage_through(box, ray.origin, ray.direction))
                box = make_box_beside(ray);
        }
    });
}

/// An implementation may enumerate a box that the ray misses. This makes the enumeration of its reports mandatory.
void move_boxes_onto_ray(Case& scene) {
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        for (Box& box : geometry.boxes) {
            if (box.is_inactive() || box.reports.empty() || box.reports[0].placement != Report::Placement::fixed)
                continue;
            const Box at_origin = make_box_around(ray, 0, box.any_hit);
            const Box at_report = make_box_around(ray, box.reports[0].value, box.any_hit);
            box.min = min(at_origin.min, at_report.min);
            box.max = max(at_origin.max, at_report.max);
        }
    });
}

/// For a failure in an intersection shader that ran for a box that the ray misses.
void keep_one_box_on_ray(Case& scene) {
    visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& ray) {
        if (geometry.boxes.size() > 1) geometry.boxes = {make_box_around(ray, scene.rays[0].tmin + 1, AnyHit::accept)};
    });
}

/// Replaces a primitive with an ordinary one at `t`, or beside the ray. `index` counts the primitives of all
/// geometries.
void replace_primitive(Case& scene, std::size_t index, std::optional<float> t) {
    std::size_t next_index = 0;
    visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& ray) {
        for (Triangle& triangle : geometry.triangles) {
            if (next_index++ != index) continue;
            triangle = {make_triangle_across(ray, t).vertices, t ? triangle.any_hit : AnyHit::accept,
                        triangle.micromap};
            if (geometry.size() == 1) geometry.transform.reset();
        }
        for (Box& box : geometry.boxes) {
            if (next_index++ == index) box = t ? make_box_around(ray, *t, box.any_hit) : make_box_beside(ray);
        }
    });
}

/// Returns whether `step` takes away a feature that could be part of a trigger.
bool removes_trigger_feature(const ReductionStep& step, const Case& scene) {
    Case changed = scene;
    step(changed);
    return !(get_features(changed) | ordinary_features()).includes(get_features(scene));
}

void add_placeholder(Geometry& geometry, const ObjectSpaceRay& ray) {
    if (geometry.kind == PrimitiveKind::box)
        geometry.boxes.push_back(make_box_beside(ray));
    else
        geometry.triangles.push_back(make_triangle_across(ray, std::nullopt));
}

void fill_empty_structures(Case& scene) {
    const PrimitiveKind kind = get_features(scene).has(Feature::boxes) ? PrimitiveKind::box : PrimitiveKind::triangle;
    if (scene.instances.empty()) {
        scene.blas.resize(1);
        scene.instances = {{.blas = 0}};
    }
    for (Blas& blas : scene.blas) {
        if (blas.geometries.empty()) blas.geometries = {{.kind = kind}};
    }
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        if (geometry.size() == 0) add_placeholder(geometry, ray);
    });
}

/// Replaces the instance at `index`, or with `keeps_index` all the others.
void replace_instances(Case& scene, std::size_t index, bool keeps_index, PrimitiveKind kind) {
    Geometry geometry{.kind = kind};
    add_placeholder(geometry, {scene.rays[0].origin, scene.rays[0].direction});
    scene.blas.push_back({{geometry}});
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        if ((i == index) != keeps_index)
            scene.instances[i] = {.blas = static_cast<std::uint32_t>(scene.blas.size() - 1)};
    }
}

/// Returns the type of the primitives of the instance at `index`.
PrimitiveKind get_instance_kind(const Case& scene, std::size_t index) {
    const std::optional<std::uint32_t> blas = scene.instances[index].blas;
    return blas && !scene.blas[*blas].geometries.empty() ? scene.blas[*blas].geometries[0].kind
                                                         : PrimitiveKind::triangle;
}

}  // namespace

void replace_all_but_pipeline(Case& scene) {
    const Features features = get_features(scene);
    const Ray ray{.direction = {0, 0, 1},
                  .reads = {},
                  .builtin = features.has(Feature::position_fetch) ? Builtin::triangle_vertex_0 : Builtin::none};
    scene = {.blas = {{{{.triangles = {make_triangle_across({ray.origin, ray.direction}, std::nullopt)}}}}},
             .instances = {{.blas = 0}},
             .rays = {ray},
             .program = scene.program};
    if (!features.has(Feature::boxes)) return;
    scene.blas.push_back({{{.kind = PrimitiveKind::box, .boxes = {make_box_beside({ray.origin, ray.direction})}}}});
    scene.instances.push_back({.blas = 1});
}

std::vector<ReductionStep> get_placeholder_steps(const Case& scene) {
    constexpr std::size_t max_instance_count = 40;
    constexpr std::size_t max_primitive_count = 8;
    if (scene.rays.size() > 2 || scene.instances.size() > max_instance_count) return {};
    std::vector<ReductionStep> steps{move_boxes_onto_ray, replace_missed_primitives, fill_empty_structures};
    // The order of traversal can depend on the distances, so the plainest form of the case is tried at several scales.
    for (const float factor : {1.0F, 2.0F, 4.0F, 8.0F, 16.0F, 32.0F}) {
        const ReductionStep step = [=](Case& edited) {
            separate_reports(edited);
            move_boxes_onto_ray(edited);
            replace_missed_primitives(edited);
            canonicalize_case(edited, PreservedTransforms::nothing);
            make_distance_scaling_step(factor)(edited);
        };
        if (!can_canonicalize(scene) || !removes_trigger_feature(step, scene)) break;
        steps.push_back(step);
    }
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        const bool keeps_index = scene.instances.size() > 1;
        steps.emplace_back(
            [=, kind = get_instance_kind(scene, i)](Case& edited) { replace_instances(edited, i, keeps_index, kind); });
    }
    const std::size_t primitive_count = scene.get_primitive_count();
    for (std::size_t i = 0; i < primitive_count && primitive_count <= max_primitive_count; ++i) {
        steps.emplace_back([=](Case& edited) { replace_primitive(edited, i, std::nullopt); });
        for (const float distance : {0.5F, 1.0F, 2.0F, 5.0F}) {
            const ReductionStep step = [=](Case& edited) {
                replace_primitive(edited, i, edited.rays[0].tmin + distance);
            };
            if (!removes_trigger_feature(step, scene)) break;
            steps.push_back(step);
        }
    }
    steps.emplace_back(keep_one_box_on_ray);
    return steps;
}

}  // namespace rayfuzz
