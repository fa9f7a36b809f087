// The definitions of the features of a single part of a case. `visit_traits(part, visit)` calls `visit(feature,
// present, reset)` for each feature that `part` can have, where `reset(part)` removes the feature.
#pragma once

#include "scene/features.h"
#include "scene/shader_table.h"

namespace rayfuzz {
namespace traits {

/// The `reset` of a feature that only erasing parts can remove.
inline constexpr auto no_reset = [](auto& /*part*/) {};

template <class Part, Flag Enum, class Visit>
void visit_flag(const Part& part, FlagSet<Enum> Part::* member, Enum value, Feature feature, const Visit& visit) {
    visit(feature, (part.*member).has(value), [=](Part& edited) { (edited.*member).remove(value); });
}

/// Visits a feature that is present if `member` differs from its default value.
template <class Part, class Value, class Visit>
void visit_non_default(const Part& part, Value Part::* member, Feature feature, const Visit& visit) {
    visit(feature, !(part.*member == Part{}.*member), [=](Part& edited) { edited.*member = Part{}.*member; });
}

inline bool has_negative_zero(Vec3 v) {
    return (v.x == 0 && std::signbit(v.x)) || (v.y == 0 && std::signbit(v.y)) || (v.z == 0 && std::signbit(v.z));
}

inline bool has_late_nan(const Triangle& triangle) {
    return triangle.is_inactive() && !std::isnan(triangle.vertices[0].x);
}

inline bool is_degenerate(const Triangle& triangle) {
    const auto& [a, b, c] = triangle.vertices;
    return cross(b.as<double>() - a.as<double>(), c.as<double>() - a.as<double>()) == DVec3{};
}

bool has_verdict(const Geometry& geometry, AnyHit verdict);
void replace_verdict(Geometry& geometry, AnyHit from, AnyHit to);
bool has_shared_edge(const Geometry& geometry);

/// `geometry` must have a linkage.
Features get_linkage_features(const Geometry& geometry);
void remove_linkage_feature(Geometry& geometry, Feature feature);

inline BuildFlags get_required_flags(const Build& build) {
    BuildFlags required;
    required.set(BuildFlag::allow_update, build.has_update());
    required.set(BuildFlag::allow_compaction, std::ranges::count(build.steps, BuildStep::compact) > 0);
    return required;
}

}  // namespace traits

template <class Visit>
void visit_traits(const Ray& ray, const Visit& visit) {
    using enum Feature;
    using traits::visit_non_default;
    const auto visit_flag = [&](RayFlag value, Feature feature) {
        traits::visit_flag(ray, &Ray::flags, value, feature, visit);
    };
    visit_flag(RayFlag::force_opaque, force_opaque);
    visit_flag(RayFlag::force_non_opaque, force_non_opaque);
    visit_flag(RayFlag::accept_first_hit_and_end_search, accept_first_hit);
    visit_flag(RayFlag::skip_closest_hit_shader, skip_closest_hit);
    visit_flag(RayFlag::cull_back_facing_triangles, cull_back);
    visit_flag(RayFlag::cull_front_facing_triangles, cull_front);
    visit_flag(RayFlag::cull_opaque, cull_opaque);
    visit_flag(RayFlag::cull_non_opaque, cull_non_opaque);
    visit_flag(RayFlag::skip_triangles, skip_triangles);
    visit_flag(RayFlag::skip_procedural_primitives, skip_procedural);
    visit_flag(RayFlag::force_omm_2_state, force_omm_2_state);
    visit_flag(RayFlag::coherent_rays_hint, coherence_hint);

    const auto visit_read = [&](Read value, Feature feature) {
        traits::visit_flag(ray, &Ray::reads, value, feature, visit);
    };
    visit_read(Read::ray_flags, reads_ray_flags);
    visit_read(Read::instance_id, reads_instance_id);
    visit_read(Read::record, reads_record);
    visit_read(Read::attributes, reads_attributes);
    visit_read(Read::payload, reads_payload);
    visit_read(Read::t_current, reads_t_current);
    visit_read(Read::report_result, reads_report_result);
    visit_read(Read::t_after_report, reads_t_after_report);
    visit(get_feature(ray.builtin), ray.builtin != Builtin::none, [](Ray& r) { r.builtin = Builtin::none; });

    traits::visit_flag(ray, &Ray::actions, Action::nested, nested_trace, visit);
    traits::visit_flag(ray, &Ray::actions, Action::call, callable, visit);
    traits::visit_flag(ray, &Ray::actions, Action::scribble, scribbled_attributes, visit);
    traits::visit_flag(ray, &Ray::actions, Action::restart, restarted_query, visit);
    visit_non_default(ray, &Ray::query_steps, abandoned_query, visit);
    visit_non_default(ray, &Ray::miss_shader, null_miss, visit);
    visit_non_default(ray, &Ray::null_tlas, null_tlas, visit);
    visit_non_default(ray, &Ray::tmin, tmin, visit);
    visit_non_default(ray, &Ray::tmax, tmax, visit);

    visit(masks, (ray.mask & 0xFF) != 0xFF, [](Ray& r) { r.mask |= 0xFF; });
    visit(miss_index, (ray.miss_index & 0xFFFF) != 0, [](Ray& r) { r.miss_index &= ~0xFFFFU; });
    visit(zero_multiplier, (ray.multiplier & 15) == 0, [](Ray& r) { r.multiplier |= 1; });
    visit(table_offsets, (ray.contribution & 15) != 0, [](Ray& r) { r.contribution &= ~15U; });
    visit(table_offsets, (ray.multiplier & 15) > 1, [](Ray& r) { r.multiplier = (r.multiplier & ~15U) | 1; });
    visit(high_bits, ray.mask > 0xFF, [](Ray& r) { r.mask &= 0xFF; });
    visit(high_bits, ray.contribution > 15, [](Ray& r) { r.contribution &= 15; });
    visit(high_bits, ray.multiplier > 15, [](Ray& r) { r.multiplier &= 15; });
    visit(high_bits, ray.miss_index > 0xFFFF, [](Ray& r) { r.miss_index &= 0xFFFF; });

    const Vec3 d = ray.direction;
    visit(oblique_ray, int{d.x != 0} + int{d.y != 0} + int{d.z != 0} > 1, traits::no_reset);
    visit(negative_zero, traits::has_negative_zero(d), [](Ray& r) { r.direction = r.direction + Vec3{}; });
    visit(extreme_scale, get_max_norm(d) > 0x1p13F || get_max_norm(d) < 0x1p-13F, traits::no_reset);
}

template <class Visit>
void visit_traits(const Instance& instance, const Visit& visit) {
    using enum Feature;
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::triangle_cull_disable, instance_cull_disable, visit);
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::triangle_front_counterclockwise,
                       instance_counterclockwise, visit);
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::force_opaque, instance_force_opaque, visit);
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::force_non_opaque, instance_force_non_opaque, visit);
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::force_omm_2_state, instance_force_omm_2_state, visit);
    traits::visit_flag(instance, &Instance::flags, InstanceFlag::disable_omms, instance_disable_omms, visit);
    traits::visit_non_default(instance, &Instance::record_gap, record_gap, visit);
    traits::visit_non_default(instance, &Instance::id, reads_instance_id, visit);
    traits::visit_non_default(instance, &Instance::transform, instance_transform, visit);
    visit(instance.mask == 0 ? zero_mask_instance : masks, instance.mask != 0xFF, [](Instance& i) { i.mask = 0xFF; });
    visit(mirrored_instance, instance.transform.determinant() < 0, [](Instance& i) { i.transform = {}; });
    visit(null_instance, !instance.blas, traits::no_reset);
}

template <class Visit>
void visit_traits(const Build& build, const Visit& visit) {
    using enum Feature;
    const auto visit_step = [&](BuildStep value, Feature feature) {
        visit(feature, std::ranges::count(build.steps, value) > 0, [=](Build& b) { std::erase(b.steps, value); });
    };
    visit(update, build.has_update(), [](Build& b) { std::erase_if(b.steps, is_update); });
    visit(update_copy, std::ranges::count(build.steps, BuildStep::update_copy) > 0,
          [](Build& b) { std::ranges::replace(b.steps, BuildStep::update_copy, BuildStep::update); });
    visit_step(BuildStep::compact, compact);
    visit_step(BuildStep::clone, clone);
    visit_step(BuildStep::serialize, serialize);
    traits::visit_non_default(build, &Build::dirty_memory, dirty_memory, visit);

    const BuildFlags required = traits::get_required_flags(build);
    visit(build_flags, build.flags != required, [=](Build& b) { b.flags = required; });
}

template <class Visit>
void visit_traits(const Geometry& geometry, const Visit& visit) {
    using enum Feature;
    using std::ranges::any_of;
    traits::visit_flag(geometry, &Geometry::flags, GeometryFlag::opaque, opaque_geometry, visit);
    traits::visit_flag(geometry, &Geometry::flags, GeometryFlag::no_duplicate_anyhit_invocation, no_duplicate, visit);
    traits::visit_non_default(geometry, &Geometry::closest_hit, no_closest_hit, visit);
    traits::visit_non_default(geometry, &Geometry::null_hit_group, null_hit_group, visit);
    traits::visit_non_default(geometry, &Geometry::transform, geometry_transform, visit);
    visit(mirrored_geometry, geometry.transform && geometry.transform->determinant() < 0,
          [](Geometry& g) { g.transform = Transform{}; });

    const bool has_nan_transform = geometry.transform && has_nan(*geometry.transform);
    visit(nan_geometry_transform, has_nan_transform, [](Geometry& g) { g.transform = Transform{}; });
    visit(singular_geometry_transform, geometry.transform && !has_nan_transform && is_singular(*geometry.transform),
          [](Geometry& g) { g.transform = Transform{}; });

    const auto visit_verdict = [&](AnyHit value, Feature feature) {
        visit(feature, traits::has_verdict(geometry, value),
              [=](Geometry& g) { traits::replace_verdict(g, value, AnyHit::accept); });
    };
    visit_verdict(AnyHit::ignore, ignore_hit);
    visit_verdict(AnyHit::end_search, end_search);
    visit_verdict(AnyHit::none, no_any_hit);
    visit(partial_any_hit, get_hit_group(geometry).partial_any_hit, traits::no_reset);

    const Layout& layout = geometry.layout;
    visit(vertex_format, layout.vertex_format != Layout{}.vertex_format,
          [](Geometry& g) { g.layout.vertex_format = Layout{}.vertex_format; });
    visit(indices, layout.index_format != IndexFormat::none, [](Geometry& g) { g.layout.index_format = {}; });
    visit(buffer_padding, layout.padding != 0, [](Geometry& g) { g.layout.padding = 0; });
    visit(buffer_padding, layout.offset != 0, [](Geometry& g) { g.layout.offset = 0; });
    visit(junk_padding, layout.junk, [](Geometry& g) { g.layout.junk = false; });

    // These features are removed by erasing the primitives that have them.
    const auto visit_triangle_trait = [&](Feature feature, auto has) {
        visit(feature, any_of(geometry.triangles, has), [=](Geometry& g) { std::erase_if(g.triangles, has); });
    };
    const auto visit_box_trait = [&](Feature feature, auto has) {
        visit(feature, any_of(geometry.boxes, has), [=](Geometry& g) { std::erase_if(g.boxes, has); });
    };
    visit_triangle_trait(inactive_primitive, [](const Triangle& triangle) { return triangle.is_inactive(); });
    visit_triangle_trait(degenerate_primitive, traits::is_degenerate);
    visit_box_trait(inactive_primitive, [](const Box& box) { return box.is_inactive(); });
    visit_box_trait(degenerate_primitive, [](const Box& box) { return box.min == box.max; });
    visit_box_trait(inverted_box, [](const Box& box) { return box.is_inverted(); });
    visit(late_nan, any_of(geometry.triangles, traits::has_late_nan), [](Geometry& g) {
        for (Triangle& triangle : g.triangles) {
            if (triangle.is_inactive()) triangle.vertices[0].x = std::numeric_limits<float>::quiet_NaN();
        }
    });

    const auto has_report = [&](auto has) {
        return any_of(geometry.boxes, [&](const Box& box) { return any_of(box.reports, has); });
    };
    visit(reports_along, has_report([](const Report& r) { return r.placement == Report::Placement::along; }),
          traits::no_reset);
    visit(report_hit_kind, has_report([](const Report& r) { return r.hit_kind != 0; }), [](Geometry& g) {
        for (Box& box : g.boxes) {
            for (Report& report : box.reports) report.hit_kind = 0;
        }
    });
    visit(several_reports, any_of(geometry.boxes, [](const Box& box) { return box.reports.size() > 1; }),
          [](Geometry& g) {
              for (Box& box : g.boxes) box.reports.resize(std::min<std::size_t>(box.reports.size(), 1));
          });

    visit(triangles, !geometry.triangles.empty(), traits::no_reset);
    visit(boxes, !geometry.boxes.empty(), traits::no_reset);
    visit(empty_geometry, geometry.size() == 0, traits::no_reset);
    visit(shared_edges, traits::has_shared_edge(geometry), traits::no_reset);

    if (!geometry.linkage) return;
    const Features linkage_features = traits::get_linkage_features(geometry);
    for (auto i = static_cast<unsigned>(micromaps); i <= static_cast<unsigned>(micromap_linkage_update); ++i) {
        const auto feature = static_cast<Feature>(i);
        visit(feature, linkage_features.has(feature), [=](Geometry& g) { traits::remove_linkage_feature(g, feature); });
    }
}

template <class Visit>
void visit_traits(const Program& program, const Visit& visit) {
    using enum Feature;
    traits::visit_flag(program, &Program::pipeline_flags, PipelineFlag::skip_triangles, pipeline_skip_triangles, visit);
    traits::visit_flag(program, &Program::pipeline_flags, PipelineFlag::skip_procedural_primitives,
                       pipeline_skip_procedural, visit);
    traits::visit_non_default(program, &Program::constant_flags, constant_flags, visit);
    traits::visit_non_default(program, &Program::deep, deep_program, visit);
    traits::visit_non_default(program, &Program::library, library, visit);
    traits::visit_non_default(program, &Program::shared_intersection, shared_intersection, visit);
}

/// Visits the features of the transformation list and of `micromap_build`.
template <class Visit>
void visit_traits(const Case& scene, const Visit& visit) {
    using enum Feature;
    const Build& build = scene.micromap_build;
    const auto visit_step = [&](BuildStep value, Feature feature) {
        visit(feature, std::ranges::count(build.steps, value) > 0, [=](Case& c) {
            std::erase(c.micromap_build.steps, value);
            // The flag would otherwise become the feature `micromap_build_flags`.
            if (value == BuildStep::compact) c.micromap_build.flags.remove(BuildFlag::allow_compaction);
        });
    };
    visit_step(BuildStep::compact, micromap_compact);
    visit_step(BuildStep::clone, micromap_clone);
    visit_step(BuildStep::serialize, micromap_serialize);
    const BuildFlags required = traits::get_required_flags(build);
    visit(micromap_build_flags, build.flags != required, [=](Case& c) { c.micromap_build.flags = required; });

    // `visit` may erase transformations, so the loop runs over a copy.
    for (const Transformation& transformation : std::vector(scene.program.transformations)) {
        visit(get_feature(transformation.type), true, [type = transformation.type](Case& c) {
            std::erase_if(c.program.transformations, [=](const Transformation& t) { return t.type == type; });
        });
    }
}

template <class Visit>
void visit_traits(const Dispatch& dispatch, const Visit& visit) {
    traits::visit_non_default(dispatch, &Dispatch::dimensions, Feature::dispatch_grid, visit);
    traits::visit_non_default(dispatch, &Dispatch::record_padding, Feature::record_padding, visit);
    traits::visit_non_default(dispatch, &Dispatch::indirect, Feature::indirect_dispatch, visit);
}

/// Calls `visit(part)` for each part of `scene` that has traits, except the rays.
template <class MaybeConstCase, class Visit>
void visit_scene_parts(MaybeConstCase& scene, const Visit& visit) {
    visit(scene);
    visit(scene.program);
    visit(scene.dispatch);
    visit(scene.tlas_build);
    for (auto& instance : scene.instances) visit(instance);
    for (auto& blas : scene.blas) {
        visit(blas.build);
        for (auto& geometry : blas.geometries) visit(geometry);
    }
}

}  // namespace rayfuzz
