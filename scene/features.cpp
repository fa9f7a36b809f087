#include "scene/features.h"

#include "scene/cross_part_features.h"
#include "scene/traits.h"

namespace rayfuzz {
namespace traits {

bool has_verdict(const Geometry& geometry, AnyHit verdict) {
    using std::ranges::any_of;
    return any_of(geometry.triangles, [&](const Triangle& triangle) { return triangle.any_hit == verdict; }) ||
           any_of(geometry.boxes, [&](const Box& box) {
               return box.any_hit == verdict ||
                      any_of(box.reports, [&](const Report& report) { return report.any_hit == verdict; });
           });
}

void replace_verdict(Geometry& geometry, AnyHit from, AnyHit to) {
    for (Triangle& triangle : geometry.triangles) {
        if (triangle.any_hit == from) triangle.any_hit = to;
    }
    for (Box& box : geometry.boxes) {
        if (box.any_hit == from) box.any_hit = to;
        for (Report& report : box.reports) {
            if (report.any_hit == from) report.any_hit = to;
        }
    }
}

// Adjacent triangles of a mesh have close indices, so a short window finds a shared edge in linear time.
bool has_shared_edge(const Geometry& geometry) {
    constexpr std::size_t window = 8;
    const std::vector<Triangle>& triangles = geometry.triangles;
    for (std::size_t i = 0; i < triangles.size(); ++i) {
        for (std::size_t j = i + 1; j < std::min(triangles.size(), i + window); ++j) {
            const auto shared = [&](Vec3 vertex) { return std::ranges::count(triangles[j].vertices, vertex) > 0; };
            if (std::ranges::count_if(triangles[i].vertices, shared) == 2) return true;
        }
    }
    return false;
}

}  // namespace traits

Features get_transformation_features() {
    return Features::between(Feature::first_transformation, static_cast<Feature>(feature_count - 1));
}

Features get_micromap_features() {
    return Features::between(Feature::force_omm_2_state, Feature::micromap_serialize);
}

std::span<const std::pair<Feature, Feature>> get_prerequisites() {
    using enum Feature;
    static const auto prerequisites = [] {
        std::vector<std::pair<Feature, Feature>> pairs = {
            {mirrored_instance, instance_transform},
            {mirrored_geometry, geometry_transform},
            {update_copy, update},
            {late_nan, inactive_primitive},
            {thousands_of_primitives, dozens_of_primitives},
            {nested_trace, deep_program},
            {callable, deep_program},
            {inverted_box, degenerate_primitive},
            {nan_geometry_transform, geometry_transform},
            {singular_geometry_transform, geometry_transform},
            {large_contribution, record_gap},
            {non_manifold_edges, shared_edges},
            {cross_geometry_edges, shared_edges},
            {mixed_format_edges, shared_edges},
            {mixed_format_edges, vertex_format},
            {micromap_high_level, micromap_subdivision},
            {micromap_linkage_update, update},
        };
        for (const Feature feature : Features::between(micromap_special_index, micromap_serialize).values())
            pairs.emplace_back(feature, micromaps);
        return pairs;
    }();
    return prerequisites;
}

Features remove_implied_features(Features features) {
    Features implied;
    for (const auto& [feature, prerequisite] : get_prerequisites()) {
        if (features.has(feature)) implied.add(prerequisite);
    }
    return features - implied;
}

Features ordinary_features() {
    using enum Feature;
    return {triangles,    boxes,      several_primitives, several_geometries, several_instances,
            several_rays, ignore_hit, opaque_geometry,    oblique_ray,        reports_along};
}

Features get_features(const Case& scene, std::span<const Ray> rays) {
    using enum Feature;
    Features features = get_cross_part_features(scene, rays);
    const auto add_part_features = [&](const auto& part) {
        visit_traits(part,
                     [&](Feature feature, bool present, const auto& /*reset*/) { features.add_if(feature, present); });
    };
    visit_scene_parts(scene, add_part_features);
    for (const Ray& ray : rays) add_part_features(ray);

    const std::size_t primitives = scene.get_primitive_count();
    features.add_if(several_primitives, primitives > 1);
    features.add_if(dozens_of_primitives, primitives > 32);
    features.add_if(thousands_of_primitives, primitives > 1000);
    features.add_if(several_instances, scene.instances.size() > 1);
    features.add_if(dozens_of_instances, scene.instances.size() > 16);
    features.add_if(empty_tlas, scene.instances.empty());
    features.add_if(several_rays, scene.rays.size() > 1);
    for (const Blas& blas : scene.blas) {
        features.add_if(several_geometries, blas.geometries.size() > 1);
        features.add_if(empty_blas, blas.geometries.empty());
    }
    return features;
}

Features get_features(const Case& scene) {
    return get_features(scene, scene.rays);
}

Features get_features(std::span<const Case> batch) {
    Features features;
    for (const Case& scene : batch) features |= get_features(scene);
    if (batch.size() > 1) features.add(Feature::neighbours);
    return features;
}

void remove_feature(Case& scene, Feature feature) {
    const auto reset_part = [&](auto& part) {
        visit_traits(part, [&](Feature found, bool present, const auto& reset) {
            if (present && found == feature) reset(part);
        });
    };
    visit_scene_parts(scene, reset_part);
    for (Ray& ray : scene.rays) reset_part(ray);

    const auto is_empty = [](const Geometry& geometry) { return geometry.size() == 0; };
    switch (feature) {
        case Feature::null_instance: std::erase_if(scene.instances, [](const Instance& i) { return !i.blas; }); break;
        case Feature::empty_blas:
            std::erase_if(scene.instances,
                          [&](const Instance& i) { return i.blas && scene.blas[*i.blas].geometries.empty(); });
            break;
        case Feature::deep_program:
            for (Ray& ray : scene.rays) ray.actions.remove(Action::nested | Action::call);
            break;
        case Feature::update: remove_feature(scene, Feature::micromap_linkage_update); break;
        case Feature::micromaps: scene.micromap_build = {}; break;
        case Feature::empty_geometry:
            std::erase_if(scene.instances, [&](const Instance& i) {
                return i.blas && !scene.blas[*i.blas].geometries.empty() &&
                       std::ranges::all_of(scene.blas[*i.blas].geometries, is_empty);
            });
            for (Blas& blas : scene.blas) std::erase_if(blas.geometries, is_empty);
            break;
        default: remove_cross_part_feature(scene, feature);
    }
}

}  // namespace rayfuzz
