#include "generators/substitutions.h"

#include "base/json.h"
#include "generators/primitive_conversion.h"
#include "generators/ray_geometry.h"
#include "generators/rewrites.h"
#include "scene/features.h"
#include "scene/io/case_io.h"
#include "scene/script.h"

namespace rayfuzz {
namespace {

void make_unhittable_instances_null(Case& scene) {
    const auto is_entirely_inactive = [](const Geometry& geometry) {
        return std::ranges::all_of(geometry.triangles, &Triangle::is_inactive) &&
               std::ranges::all_of(geometry.boxes, &Box::is_inactive);
    };
    for (Instance& instance : scene.instances) {
        if (instance.mask == 0 ||
            (instance.blas && std::ranges::all_of(scene.blas[*instance.blas].geometries, is_entirely_inactive)))
            instance = {};
    }
}

void make_null_instances_in_dirty_memory(Case& scene) {
    make_unhittable_instances_null(scene);
    if (get_features(scene).has(Feature::null_instance)) scene.tlas_build.dirty_memory = true;
}

void reverse_winding(Case& scene) {
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            for (Triangle& triangle : geometry.triangles) std::swap(triangle.vertices[1], triangle.vertices[2]);
        }
    }
}

void cull_back_faces_instead(Case& scene) {
    if (replace_ray_flag(scene, RayFlag::cull_front_facing_triangles, RayFlag::cull_back_facing_triangles))
        reverse_winding(scene);
}

/// A bug that confuses the two faces both loses one and hits the other.
void cull_other_face(Case& scene) {
    if (scene.rays[0].flags.has(RayFlag::cull_back_facing_triangles | RayFlag::cull_front_facing_triangles))
        reverse_winding(scene);
}

/// A report after the end of the search is rejected, and so is one that any-hit ignores.
void ignore_later_reports_instead(Case& scene) {
    const Features features = get_features(scene);
    if (!features.has(Feature::several_reports) ||
        !(features.has(Feature::accept_first_hit) || features.has(Feature::end_search)))
        return;
    remove_feature(scene, Feature::accept_first_hit);
    remove_feature(scene, Feature::end_search);
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& /*ray*/) {
        for (Box& box : geometry.boxes) {
            for (std::size_t i = 1; i < box.reports.size(); ++i) box.reports[i].any_hit = AnyHit::ignore;
        }
    });
}

void mask_ray_instead_of_instance(Case& scene) {
    if (scene.instances.size() != 1 || scene.instances[0].mask != 0) return;
    scene.instances[0].mask = 0xFF;
    scene.rays[0].mask &= ~0xFFU;
}

/// A committed hit becomes the ray's TMax, so a bug with two hits at the same t may be a bug with one hit at TMax.
void end_ray_at_tie(Case& scene) {
    std::vector<float> distances;
    visit_geometries(scene, [&](const Geometry& geometry, const ObjectSpaceRay& ray) {
        const auto add = [&](std::optional<float> t) {
            if (t && !std::isnan(*t)) distances.push_back(*t);
        };
        for (const Triangle& triangle : geometry.triangles)
            add(find_hit_distance(get_transformed_vertices(geometry, triangle), ray));
        for (const Box& box : geometry.boxes) {
            for (const Report& report : box.reports)
                add(reported_t(report, passage_through(box, ray.origin, ray.direction)));
        }
    });
    std::ranges::sort(distances);
    if (const auto tie = std::ranges::adjacent_find(distances); tie != distances.end()) scene.rays[0].tmax = *tie;
}

void cull_opaque_instead(Case& scene) {
    if (!replace_ray_flag(scene, RayFlag::cull_non_opaque, RayFlag::cull_opaque)) return;
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) geometry.flags = geometry.flags ^ GeometryFlag::opaque;
    }
}

/// A bug that mixes up two rays shows whenever their flags differ, whichever flags those are.
void distinguish_rays_by_one_flag(Case& scene) {
    if (scene.rays.size() != 2 || scene.rays[0].flags == scene.rays[1].flags) return;
    const Ray ray{.direction = {0, 0, 1}, .reads = {}};
    scene.blas = {{{{.triangles = {make_triangle_across({ray.origin, ray.direction}, 1.0F)}}}}};
    scene.instances = {{.blas = 0}};
    scene.rays = {ray, ray};
    scene.rays[0].flags = RayFlag::force_opaque;
}

void skip_triangles_instead(Case& scene) {
    if (scene.program.pipeline_flags == PipelineFlag::skip_procedural_primitives)
        scene.program.pipeline_flags = PipelineFlag::skip_triangles;
}

/// A lookup of the wrong state shows with any two states that differ, and unknown states are rarely its cause.
ReductionStep make_known_states_step(OpacityState unknown_replacement, OpacityState known_replacement) {
    return [=](Case& scene) {
        if (!get_features(scene).has(Feature::micromap_unknown_state)) return;
        visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& /*ray*/) {
            if (!geometry.linkage) return;
            for (Micromap& micromap : geometry.linkage->micromaps) {
                for (OpacityState& state : micromap.states)
                    state = is_unknown(state) ? unknown_replacement : known_replacement;
            }
        });
    };
}

void force_2_state_by_ray_instead(Case& scene) {
    for (Instance& instance : scene.instances) {
        if (!instance.flags.has(InstanceFlag::force_omm_2_state)) continue;
        instance.flags.remove(InstanceFlag::force_omm_2_state);
        for (Ray& ray : scene.rays) ray.flags |= RayFlag::force_omm_2_state;
    }
}

/// Positions from before an update are scaled about the origin. Near it, they can lie on the ray too, and then only the
/// extents of the ray tell them from the current ones.
void move_updated_scene_off_origin(Case& scene) {
    const Features features = get_features(scene);
    if (!features.has(Feature::update) || features.has(Feature::instance_transform) ||
        features.has(Feature::geometry_transform) || !(features.has(Feature::tmin) || features.has(Feature::tmax)))
        return;
    const Vec3 offset{16, 32, 48};
    visit_geometries(scene, [&](Geometry& geometry, const ObjectSpaceRay& /*ray*/) {
        for (Triangle& triangle : geometry.triangles) {
            for (Vec3& vertex : triangle.vertices) vertex = vertex + offset;
        }
        for (Box& box : geometry.boxes) box.min = box.min + offset, box.max = box.max + offset;
    });
    for (Ray& ray : scene.rays) ray.origin = ray.origin + offset;
}

/// Whether a box that the ray misses is enumerated depends on all other primitives, so none of them can be removed.
void extend_missed_boxes_to_ray(Case& scene) {
    if (!get_features(scene).has(Feature::several_primitives)) return;
    visit_geometries(scene, [](Geometry& geometry, const ObjectSpaceRay& ray) {
        const Box around_origin = make_box_around(ray, 0, AnyHit::accept);
        for (Box& box : geometry.boxes) {
            const std::optional<BoxInterval> passage = passage_through(box, ray.origin, ray.direction);
            if (box.is_inactive() || (passage && passage->leave >= 0) ||
                std::ranges::count(box.reports, Report::Placement::fixed, &Report::placement) == 0)
                continue;
            box.min = min(box.min, around_origin.min);
            box.max = max(box.max, around_origin.max);
        }
    });
}

void swap_two_rays(Case& scene) {
    if (scene.rays.size() == 2) std::swap(scene.rays[0], scene.rays[1]);
}

}  // namespace

std::vector<ReductionStep> get_substitutions() {
    return {make_unhittable_instances_null,
            make_null_instances_in_dirty_memory,
            cull_back_faces_instead,
            cull_other_face,
            cull_opaque_instead,
            ignore_later_reports_instead,
            mask_ray_instead_of_instance,
            end_ray_at_tie,
            distinguish_rays_by_one_flag,
            swap_two_rays,
            skip_triangles_instead,
            make_known_states_step(OpacityState::transparent, OpacityState::opaque),
            make_known_states_step(OpacityState::opaque, OpacityState::transparent),
            force_2_state_by_ray_instead,
            move_updated_scene_off_origin,
            extend_missed_boxes_to_ray,
            use_only_boxes,
            bake_geometry_transforms};
}

std::vector<ReductionStep> get_null_instance_alternatives() {
    const auto make_step = [](const Blas& blas, std::uint32_t mask) {
        return [=](Case& scene) {
            scene.blas.push_back(blas);
            for (Instance& instance : scene.instances) {
                if (!instance.blas)
                    instance = {.blas = static_cast<std::uint32_t>(scene.blas.size() - 1), .mask = mask};
            }
        };
    };
    const Geometry triangle{.triangles = {make_triangle_across({{}, {0, 0, 1}}, std::nullopt)}};
    return {make_step({{triangle}}, 0), make_step({}, 0xFF), make_step({{Geometry{}}}, 0xFF)};
}

void use_dirty_memory(Case& scene) {
    scene.tlas_build.dirty_memory = true;
    for (Blas& blas : scene.blas) blas.build.dirty_memory = true;
}

bool changes_case(const ReductionStep& step, const Case& scene) {
    const std::optional<Case> changed = apply_reduction_step(step, scene);
    return changed && case_to_json(*changed) != case_to_json(scene);
}

}  // namespace rayfuzz
