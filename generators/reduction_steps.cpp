#include "generators/reduction_steps.h"

#include <bit>

#include "generators/canonicalize.h"
#include "generators/micromap_steps.h"
#include "generators/placeholder_steps.h"
#include "generators/primitive_conversion.h"
#include "generators/program.h"
#include "generators/rewrites.h"
#include "scene/micromap_arrays.h"
#include "scene/traits.h"
#include "scene/validate.h"

namespace rayfuzz {
namespace {

/// Adds steps that remove halves, quarters and smaller ranges of the list that `get_list` returns.
template <class ListOf>
void add_range_removals(std::vector<ReductionStep>& steps, const Case& scene, const ListOf& get_list) {
    constexpr std::size_t max_chunk_count = 32;
    const std::size_t size = get_list(scene).size();
    for (std::size_t chunk_size = std::bit_floor(size > 1 ? size - 1 : size);
         chunk_size > 0 && size / chunk_size < 2 * max_chunk_count; chunk_size /= 2) {
        for (std::size_t first = 0; first < size; first += chunk_size) {
            steps.emplace_back([=](Case& edited) {
                auto& list = get_list(edited);
                list.erase(list.begin() + static_cast<std::ptrdiff_t>(first),
                           list.begin() + static_cast<std::ptrdiff_t>(std::min(first + chunk_size, size)));
            });
        }
    }
}

void add_removals(std::vector<ReductionStep>& steps, const Case& scene) {
    constexpr std::size_t max_box_count = 16;
    if (scene.rays.size() > 1) add_range_removals(steps, scene, [](auto& c) -> auto& { return c.rays; });
    add_range_removals(steps, scene, [](auto& c) -> auto& { return c.instances; });
    add_range_removals(steps, scene, [](auto& c) -> auto& { return c.tlas_build.steps; });
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        add_range_removals(steps, scene, [=](auto& c) -> auto& { return c.blas[b].build.steps; });
        // An empty list is a feature, which a reduction step must not introduce.
        if (scene.blas[b].geometries.size() > 1)
            add_range_removals(steps, scene, [=](auto& c) -> auto& { return c.blas[b].geometries; });
        for (std::size_t g = 0; g < scene.blas[b].geometries.size(); ++g) {
            const Geometry& geometry = scene.blas[b].geometries[g];
            if (geometry.triangles.size() > 1)
                add_range_removals(steps, scene, [=](auto& c) -> auto& { return c.blas[b].geometries[g].triangles; });
            if (geometry.boxes.size() > 1)
                add_range_removals(steps, scene, [=](auto& c) -> auto& { return c.blas[b].geometries[g].boxes; });
            for (std::size_t p = 0; p < geometry.boxes.size() && geometry.boxes.size() <= max_box_count; ++p) {
                add_range_removals(steps, scene,
                                   [=](auto& c) -> auto& { return c.blas[b].geometries[g].boxes[p].reports; });
            }
        }
    }
}

/// Adds the simpler transformation lists that are shorter, or those that are not.
void add_program_steps(std::vector<ReductionStep>& steps, const Case& scene, bool is_shorter) {
    for (const std::vector<Transformation>& simpler : get_simpler_programs(scene.program.transformations)) {
        if ((simpler.size() < scene.program.transformations.size()) == is_shorter)
            steps.emplace_back([=](Case& edited) { edited.program.transformations = simpler; });
    }
}

/// Calls `visit(part)` for the part at `target_index`, counting the scene parts first and then the rays.
template <class Visit>
void visit_part(Case& scene, std::size_t target_index, const Visit& visit) {
    std::size_t current_index = 0;
    const auto count = [&](auto& part) {
        if (current_index++ == target_index) visit(part);
    };
    visit_scene_parts(scene, count);
    std::ranges::for_each(scene.rays, count);
}

/// Adds one step for each feature of each part, for bugs that need a feature in only one part.
void add_single_resets(std::vector<ReductionStep>& steps, const Case& scene) {
    std::size_t part_index = 0;
    const auto add = [&](const auto& part) {
        std::size_t trait_index = 0;
        visit_traits(part, [&](Feature /*feature*/, bool present, const auto& /*reset*/) {
            if (present) {
                steps.emplace_back([part_index, trait_index](Case& edited) {
                    visit_part(edited, part_index, [&](auto& selected_part) {
                        std::size_t current_index = 0;
                        visit_traits(selected_part, [&](Feature /*feature*/, bool /*present*/, const auto& reset) {
                            if (current_index++ == trait_index) reset(selected_part);
                        });
                    });
                });
            }
            ++trait_index;
        });
        ++part_index;
    };
    visit_scene_parts(scene, add);
    std::ranges::for_each(scene.rays, add);
}

/// Replaces a scene that has no primitives with one triangle. A bug that is independent of the scene would otherwise
/// keep a feature such as `null_instance` in its trigger.
void add_default_triangle(Case& scene) {
    if (scene.get_primitive_count() > 0) return;
    scene.blas = {{{{.triangles = {{{{{-1, -1, 1}, {-1, 3, 1}, {3, -1, 1}}}}}}}}};
    scene.instances = {{.blas = 0}};
}

/// Every step removes the BLASes that no instance uses, so a bug in building one needs an instance to keep it.
void instantiate_unused_blas(Case& scene) {
    std::vector<bool> is_used(scene.blas.size());
    for (const Instance& instance : scene.instances) {
        if (instance.blas) is_used[*instance.blas] = true;
    }
    for (std::uint32_t i = 0; i < scene.blas.size(); ++i) {
        if (!is_used[i]) scene.instances.push_back({.blas = i});
    }
}

void remove_unused_blas(Case& scene) {
    std::vector<std::optional<std::uint32_t>> new_indices(scene.blas.size());
    for (const Instance& instance : scene.instances) {
        if (instance.blas) new_indices[*instance.blas] = 0;
    }
    std::vector<Blas> used;
    for (std::size_t b = 0; b < scene.blas.size(); ++b) {
        if (!new_indices[b]) continue;
        new_indices[b] = static_cast<std::uint32_t>(used.size());
        used.push_back(std::move(scene.blas[b]));
    }
    for (Instance& instance : scene.instances) {
        if (instance.blas) instance.blas = new_indices[*instance.blas];
    }
    scene.blas = std::move(used);
}

}  // namespace

std::vector<ReductionStep> get_reduction_steps(const Case& scene) {
    std::vector<ReductionStep> steps;
    add_removals(steps, scene);
    steps.emplace_back(instantiate_unused_blas);
    // Each new list needs a compilation, whereas the removals above reuse the program.
    add_program_steps(steps, scene, true);
    const std::vector<Feature> features = get_features(scene).values();
    // Most features are irrelevant to the bug, so they are first removed in groups.
    for (const std::size_t group_size : {12U, 4U, 1U}) {
        for (std::size_t first = 0; first < features.size() && (group_size == 1 || features.size() > 2 * group_size);
             first += group_size) {
            steps.emplace_back([=](Case& edited) {
                for (std::size_t i = first; i < std::min(first + group_size, features.size()); ++i)
                    remove_feature(edited, features[i]);
            });
        }
    }
    steps.insert(steps.end(), {move_constant_flags_into_rays, move_opacity_into_geometry,
                               replace_missing_shaders_with_opacity, move_winding_into_vertices});
    std::ranges::move(get_micromap_steps(scene), std::back_inserter(steps));
    add_program_steps(steps, scene, false);
    const auto has = [&](Feature feature) { return std::ranges::count(features, feature) > 0; };
    if (has(Feature::extreme_scale) && !scene.probe) steps.emplace_back(normalize_scale);
    if (can_canonicalize(scene)) {
        // The order of traversal can depend on the distances, and with it the bug.
        for (const Distances distances : {Distances::ranked, Distances::unchanged}) {
            for (const PreservedTransforms preserved :
                 {PreservedTransforms::nothing, PreservedTransforms::instance_transforms,
                  PreservedTransforms::unmirrored_instance_transforms, PreservedTransforms::geometry_transforms,
                  PreservedTransforms::both}) {
                steps.emplace_back([=](Case& edited) { canonicalize_case(edited, preserved, distances); });
            }
        }
    }
    steps.insert(steps.end(), {bake_geometry_transforms, add_default_triangle});
    for (const std::size_t axis : {0U, 1U}) {
        if (has(Feature::mirrored_instance) || has(Feature::mirrored_geometry))
            steps.emplace_back([=](Case& edited) { move_reflections_into_positions(edited, axis); });
    }
    if (has(Feature::tmin)) steps.emplace_back(move_origin_to_tmin);
    std::ranges::move(get_placeholder_steps(scene), std::back_inserter(steps));

    constexpr std::size_t max_count = 8;
    const auto is_transformed = [](const Instance& instance) { return instance.transform != Transform{}; };
    if (static_cast<std::size_t>(std::ranges::count_if(scene.instances, is_transformed)) > max_count ||
        scene.rays.size() > max_count)
        return steps;
    for (std::size_t i = 0; i < scene.instances.size(); ++i) {
        if (is_transformed(scene.instances[i]))
            steps.emplace_back([=](Case& edited) { move_into_object_space(edited, i); });
    }
    if (scene.instances.size() > max_count || scene.get_primitive_count() > 2 * max_count) return steps;
    if (has(Feature::vertex_format)) steps.emplace_back(use_half_floats);
    if (has(Feature::several_reports)) steps.emplace_back(separate_reports);
    if (has(Feature::triangles) && has(Feature::boxes))
        steps.insert(steps.end(), {replace_boxes_with_triangles, replace_triangles_with_boxes});
    add_single_resets(steps, scene);
    for (const float step : {1.0F, 0.25F, 0.0625F}) steps.emplace_back([=](Case& edited) { round_rays(edited, step); });
    return steps;
}

std::optional<Case> apply_reduction_step(const ReductionStep& step, Case scene) {
    step(scene);
    remove_unused_blas(scene);
    normalize_micromaps(scene);
    visit_scene_parts(scene, []<class Part>(Part& part) {
        if constexpr (std::is_same_v<Part, Build>) {
            if (!part.has_update()) part.initial_scale = 1;
        }
    });
    if (!scene.rays.empty()) scene.rays[0].actions.remove(Action::nested);
    return find_validation_error(scene) ? std::nullopt : std::optional(std::move(scene));
}

ReductionStep make_single_ray_step(std::size_t index) {
    return [=](Case& scene) {
        const auto nested = [&](std::size_t i) {
            return i < scene.rays.size() && scene.rays[i].actions.has(Action::nested);
        };
        const std::size_t first = nested(index) ? index - 1 : index;
        const std::span kept = std::span(scene.rays).subspan(first, nested(first + 1) ? 2 : 1);
        scene.rays = std::vector(kept.begin(), kept.end());
    };
}

}  // namespace rayfuzz
