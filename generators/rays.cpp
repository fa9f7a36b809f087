// Most rays pass through points of two different primitives, so that traversal has an order to choose.
#include "generators/aim_targets.h"
#include "generators/feature_requirements.h"
#include "scene/limits.h"

namespace rayfuzz {
namespace {

using enum Feature;

class RayGenerator {
public:
    RayGenerator(GeneratorContext& context, SceneStyle style, bool has_mixed_scales, const Case& scene)
        : context_(context), style_(style), aim_targets_(choose_aim_targets(context, scene, has_mixed_scales)) {
        RayFlags allowed;
        for (const RayFlag flag : get_ray_flags(context.config.features)) allowed |= flag;
        const RayFlags added = scene.program.constant_flags | as_ray_flags(scene.program.pipeline_flags);
        for (const RayFlags legal : get_legal_ray_flags()) {
            if (legal.without(allowed).empty() && find_flag_conflict(legal | added).empty())
                legal_flags_.push_back(legal);
        }
        for (std::size_t i = 0; i < (context.config.size == SceneSize::full ? 32 : 4); ++i)
            templates_.push_back(generate_template());
    }

    Ray generate_ray() {
        Ray ray = context_.choose_from(templates_);
        // Half of the rays have fewer flags, so that not every candidate is culled.
        RayFlags flags = context_.choose_from(legal_flags_);
        if (context_.choose_one_in(2)) flags = flags & context_.choose_from(legal_flags_);
        ray.flags |= flags;

        const std::uint32_t first = context_.choose_below(static_cast<std::uint32_t>(aim_targets_.size()));
        const bool on_edge = style_ == SceneStyle::mesh && context_.choose_one_in(8);
        const Vec3 target = on_edge ? choose_edge_point(context_, aim_targets_[first])
                                    : choose_interior_point(context_, aim_targets_[first]);
        const bool is_axis_parallel =
            !context_.config.has(oblique_ray) ||
            (style_ == SceneStyle::layers ? !context_.choose_one_in(4) : context_.choose_one_in(12));
        is_axis_parallel ? aim_along_axis(ray, target, aim_targets_[first], on_edge)
                         : aim_through_two_targets(ray, target, first);
        return ray;
    }

private:
    /// Generates every field of a ray except its origin, direction, extents and traversal flags.
    Ray generate_template() {
        GeneratorContext& context = context_;
        Ray ray{.reads = {}};
        constexpr std::array<std::pair<Read, Feature>, 8> reads = {{
            {Read::ray_flags, reads_ray_flags},
            {Read::instance_id, reads_instance_id},
            {Read::record, reads_record},
            {Read::attributes, reads_attributes},
            {Read::payload, reads_payload},
            {Read::t_current, reads_t_current},
            {Read::report_result, reads_report_result},
            {Read::t_after_report, reads_t_after_report},
        }};
        for (const auto& [read, feature] : reads)
            ray.reads.set(read, context.config.has(feature) && !context.choose_one_in(4));
        const auto builtin =
            static_cast<Builtin>(context.choose_below(static_cast<std::uint32_t>(Builtin::world_to_object_3) + 1));
        if (context.config.has(get_feature(builtin))) ray.builtin = builtin;
        if (context.choose_feature(position_fetch, 3))
            ray.builtin = context.choose_from(
                {Builtin::triangle_vertex_0, Builtin::triangle_vertex_1, Builtin::triangle_vertex_2});

        ray.flags.set(RayFlag::force_omm_2_state, context.choose_feature(force_omm_2_state, 3));
        ray.flags.set(RayFlag::coherent_rays_hint, context.choose_feature(coherence_hint, 4));
        if (context.choose_feature(masks, 4))
            ray.mask = context.choose_one_in(4) ? 1U << context.choose_below(8) : context.choose_below(0x100);
        if (context.choose_feature(table_offsets, 2)) ray.contribution = context.choose_below(16);
        if (context.choose_feature(table_offsets, 2)) ray.multiplier = 1 + context.choose_below(15);
        if (context.choose_feature(zero_multiplier, 4)) ray.multiplier = 0;
        if (context.choose_feature(miss_index, 2))
            ray.miss_index =
                context.choose_one_in(8) ? limits::miss_records - 1 : context.choose_below(limits::miss_records);
        for (const auto& [argument, used_bits] :
             {std::pair{&ray.mask, 8}, {&ray.contribution, 4}, {&ray.multiplier, 4}, {&ray.miss_index, 16}}) {
            if (context.choose_feature(high_bits, 4))
                *argument |= (context.choose_one_in(2) ? 1 + context.choose_below(0xFF) : ~0U) << used_bits;
        }
        ray.miss_shader = !context.choose_feature(null_miss, 6);
        ray.null_tlas = context.choose_feature(null_tlas, 48);
        ray.actions.set(Action::nested, context.choose_feature(nested_trace, 3));
        ray.actions.set(Action::call, context.choose_feature(callable, 3));
        ray.actions.set(Action::scribble, context.choose_feature(scribbled_attributes, 2));
        ray.actions.set(Action::restart, context.choose_feature(restarted_query, 3));
        if (context.choose_feature(abandoned_query, 6))
            ray.query_steps = static_cast<std::uint8_t>(context.choose_below(4));
        return ray;
    }

    void aim_through_two_targets(Ray& ray, Vec3 target, std::uint32_t first) {
        const auto count = static_cast<std::uint32_t>(aim_targets_.size());
        const AimTarget& second = aim_targets_[(first + 1 + context_.choose_below(std::max(count - 1, 1U))) % count];
        Vec3 second_point = choose_interior_point(context_, second);
        // The ray starts near the smaller primitive, which rounding would make uncertain from far away.
        const float scale = std::min(aim_targets_[first].get_scale(), second.get_scale());
        if (scale < aim_targets_[first].get_scale()) std::swap(target, second_point);
        Vec3 step = (second_point - target) * (1 / scale);
        if (second.get_scale() != aim_targets_[first].get_scale() && get_max_norm(step) > 8)
            step = step * std::ldexp(1.0F, 2 - std::ilogb(get_max_norm(step)));
        // If both points are in the plane of a triangle, the ray is coplanar with it and the hit is uncertain.
        const auto is_grazing = [&](const AimTarget& aim_target) {
            const Vec3 normal = cross(aim_target.edges[0], aim_target.edges[1]);
            return aim_target.triangle && 64 * std::abs(dot(normal, step)) < get_max_norm(normal) * get_max_norm(step);
        };
        for (int attempt = 0;
             attempt < 4 && (get_max_norm(step) < 0.25F || is_grazing(aim_targets_[first]) || is_grazing(second));
             ++attempt) {
            step = context_.choose_lattice_point(2, 0.125F) + Vec3{0.0625F, 0.03125F, 0.015625F};
        }
        const float distance = context_.choose_from({0.25F, 1.0F, 1.0F, 2.0F, 3.0F});
        const float t_per_step = context_.choose_from({0.5F, 1.0F, 2.0F, 4.0F});
        ray.origin = target - step * (distance * scale);
        ray.direction = step * (1 / t_per_step);
        // The extents are offset from the two points, because the t of an oblique ray is not exact.
        choose_extents(ray, scale,
                       [&] { return t_per_step * (static_cast<float>(context_.choose_below(16)) / 4 + 0.109375F); });
    }

    void aim_along_axis(Ray& ray, Vec3 target, const AimTarget& aim_target, bool on_edge) {
        const std::size_t axis = style_ == SceneStyle::soup ? context_.choose_below(3) : 2;
        const float direction_component = context_.choose_from({1.0F, -1.0F, 1.0F, -1.0F, 0.5F, -2.0F});
        // Coordinates with few significant bits keep the products of the intersection test exact.
        if (style_ == SceneStyle::layers && !on_edge && aim_target.subdivision_level <= guaranteed_micromap_level)
            target = {std::floor(target.x * 8) / 8 + 0.0625F, std::floor(target.y * 4) / 4 + 0.125F, target.z};
        // From a primitive that is wide only across the ray, the origin keeps a distance that is small but not
        // negligible.
        const float scale = std::max(aim_target.axis_scales[axis], aim_target.get_scale() / 4096);
        ray.origin = target;
        ray.origin[axis] = std::floor(target[axis]) -
                           direction_component * scale *
                               static_cast<float>(context_.choose_between(context_.choose_one_in(8) ? 0 : 3, 6));
        if (style_ != SceneStyle::layers) ray.origin[axis] += 0.046875F * scale;
        if (context_.choose_feature(negative_zero, 2)) ray.direction = {-0.0F, -0.0F, -0.0F};
        ray.direction[axis] = direction_component;
        choose_extents(ray, scale, [&] { return static_cast<float>(context_.choose_below(18)) / 2; });
    }

    template <class Distance>
    void choose_extents(Ray& ray, float scale, const Distance& distance) {
        if (context_.choose_feature(tmin, 3)) ray.tmin = scale * distance() / 2;
        if (context_.choose_feature(tmax, 2))
            ray.tmax = context_.choose_one_in(4) ? 1000 * scale : ray.tmin + scale * distance();
    }

    GeneratorContext& context_;
    SceneStyle style_;
    std::vector<AimTarget> aim_targets_;
    std::vector<RayFlags> legal_flags_;
    std::vector<Ray> templates_;
};

}  // namespace

void generate_rays(GeneratorContext& context, SceneStyle style, bool has_mixed_scales, Case& scene) {
    RayGenerator generator(context, style, has_mixed_scales, scene);
    const std::uint32_t count = !context.config.has(several_rays)        ? 1
                                : context.config.size == SceneSize::full ? 448 + context.choose_below(128)
                                                                         : 1 + context.choose_below(16);
    scene.rays.reserve(count);
    for (bool can_nest = false; scene.rays.size() < count;) {
        const bool is_copy = !scene.rays.empty() && context.choose_feature(identical_rays, 16);
        Ray& ray = scene.rays.emplace_back(is_copy ? context.choose_from(scene.rays) : generator.generate_ray());
        if (!can_nest) ray.actions.remove(Action::nested);
        can_nest = !ray.actions.has(Action::nested);
    }
}

}  // namespace rayfuzz
