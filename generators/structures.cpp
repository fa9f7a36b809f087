// The BLASes and instances of a case, and their builds.
#include "generators/feature_requirements.h"
#include "generators/generator_context.h"
#include "generators/pipeline_config.h"
#include "scene/traits.h"

namespace rayfuzz {
namespace {

using enum Feature;

std::uint32_t choose_primitive_count(GeneratorContext& context) {
    if (context.config.size == SceneSize::single) return 1;
    if (context.config.size == SceneSize::full && context.choose_feature(thousands_of_primitives, 500))
        return context.choose_size(1024, 100'000);
    if (context.choose_feature(dozens_of_primitives, 24))
        return context.choose_size(32, context.config.size == SceneSize::full ? 1000 : 64);
    return context.choose_count(several_primitives, {1, 2, 2, 3, 3, 4, 5});
}

PrimitiveKind choose_primitive_kind(GeneratorContext& context, SceneStyle style) {
    const bool is_box =
        !context.config.has(triangles) || context.choose_feature(boxes, style == SceneStyle::mesh ? 6 : 2);
    return is_box ? PrimitiveKind::box : PrimitiveKind::triangle;
}

bool has_several_primitives(const GeneratorConfig& config) {
    return config.size != SceneSize::single && config.has(several_primitives);
}

Blas generate_blas(GeneratorContext& context, SceneStyle style) {
    Blas blas{.build = generate_build(context)};
    const bool is_single_primitive = context.config.size == SceneSize::single;
    if (!is_single_primitive && context.choose_feature(empty_blas, 16)) return blas;
    const PrimitiveKind kind = choose_primitive_kind(context, style);
    for (std::uint32_t remaining =
             has_several_primitives(context.config) ? context.choose_count(several_geometries, {1, 1, 2, 2, 3}) : 1;
         remaining > 0; --remaining) {
        const std::uint32_t count =
            !is_single_primitive && context.choose_feature(empty_geometry, 8) ? 0 : choose_primitive_count(context);
        blas.geometries.push_back(generate_geometry(context, style, kind, count));
    }
    if (style == SceneStyle::mesh) split_mesh(context, blas);
    add_micromaps(context, blas);
    return blas;
}

Instance generate_instance(GeneratorContext& context, SceneStyle style, std::uint32_t blas) {
    Instance instance{.blas = blas};
    InstanceFlags allowed;
    allowed.set(InstanceFlag::triangle_cull_disable, context.config.has(instance_cull_disable));
    allowed.set(InstanceFlag::triangle_front_counterclockwise, context.config.has(instance_counterclockwise));
    allowed.set(InstanceFlag::force_opaque, context.config.has(instance_force_opaque));
    allowed.set(InstanceFlag::force_non_opaque, context.config.has(instance_force_non_opaque));
    instance.flags = context.choose_from(get_legal_instance_flags()) & allowed;
    instance.flags.set(InstanceFlag::force_omm_2_state, context.choose_feature(instance_force_omm_2_state, 3));
    instance.flags.set(InstanceFlag::disable_omms, context.choose_feature(instance_disable_omms, 5));
    if (context.choose_feature(masks, 2))
        instance.mask = context.choose_one_in(2) ? 1U << context.choose_below(8) : 1 + context.choose_below(0xFF);
    if (context.config.has(reads_instance_id)) instance.id = context.choose_below(1 << 24);
    if (context.choose_feature(record_gap, 4))
        instance.record_gap = context.config.size == SceneSize::full && context.choose_one_in(400)
                                  ? 0x10000
                                  : 1 + context.choose_below(context.choose_one_in(8) ? 300 : 8);
    if (context.config.has(instance_transform) && !context.choose_one_in(4))
        instance.transform = generate_transform(context, style, context.choose_feature(mirrored_instance, 2));
    return instance;
}

void generate_instances(GeneratorContext& context, SceneStyle style, Case& scene) {
    const auto blas_count = static_cast<std::uint32_t>(scene.blas.size());
    const bool is_single_primitive = context.config.size == SceneSize::single;
    std::uint32_t count = is_single_primitive || !context.config.has(several_instances)
                              ? 1
                              : blas_count + context.choose_from({0U, 0U, 1U, 2U});
    // Without instance transforms, all instances would overlap.
    const bool has_many_instances = !is_single_primitive && context.config.has(instance_transform) &&
                                    scene.get_primitive_count() <= 32 &&
                                    context.choose_feature(dozens_of_instances, 24);
    if (has_many_instances) count = context.choose_size(17, context.config.size == SceneSize::full ? 4000 : 34);

    for (std::uint32_t i = 0; i < count; ++i) {
        Instance& instance = scene.instances.emplace_back(
            generate_instance(context, style, i < blas_count ? i : context.choose_below(blas_count)));
        if (!has_many_instances) continue;
        instance.record_gap %= 8;
        instance.transform.translation =
            context.choose_lattice_point(4 * std::floor(std::sqrt(static_cast<float>(count))), 1);
    }
    // Null and zero-mask instances are additional instances, inserted at a random index.
    for (const Feature kind : {null_instance, zero_mask_instance}) {
        if (is_single_primitive || !context.choose_feature(kind, 4)) continue;
        Instance invisible_instance = generate_instance(context, style, context.choose_below(blas_count));
        if (kind == null_instance)
            invisible_instance.blas.reset();
        else
            invisible_instance.mask = 0;
        scene.instances.insert(scene.instances.begin() + context.choose_below(count + 1), invisible_instance);
    }
}

Case generate_independent_structures(GeneratorContext& context, SceneStyle style) {
    Case scene;
    for (std::uint32_t remaining =
             has_several_primitives(context.config) ? context.choose_count(several_instances, {1, 1, 2, 2, 2, 3}) : 1;
         remaining > 0; --remaining)
        scene.blas.push_back(generate_blas(context, style));
    generate_instances(context, style, scene);
    return scene;
}

/// Returns the features that `generate_case` supplies without the help of a BLAS or an instance.
Features get_non_structure_features() {
    Features features =
        get_program_features() | Features::between(micromap_build_flags, micromap_serialize) |
        Features::between(reads_ray_flags, reads_matrices) |
        Features{position_fetch, several_rays, identical_rays, large_contribution, mixed_scales, empty_tlas};
    const auto add_feature = [&](Feature feature, bool /*present*/, const auto& /*reset*/) { features.add(feature); };
    visit_traits(Ray{}, add_feature);
    visit_traits(Dispatch{}, add_feature);
    return features;
}

void append_structures(Case& scene, Case added) {
    for (Instance& instance : added.instances) {
        if (instance.blas) *instance.blas += static_cast<std::uint32_t>(scene.blas.size());
        scene.instances.push_back(instance);
    }
    std::ranges::move(added.blas, std::back_inserter(scene.blas));
}

/// Generating again until all required features meet by chance would take exponential time. So after a few attempts,
/// further structures are appended for the features that are still missing.
void supply_required_features(GeneratorContext& context, SceneStyle style, Case& scene) {
    constexpr int replacement_attempt_count = 8;
    constexpr int max_attempt_count = 256;
    static const Features non_structure_features = get_non_structure_features();
    const Features required = context.config.required - non_structure_features;
    Features missing = required - get_features(scene);
    for (int attempt = 0; attempt < max_attempt_count && !missing.empty(); ++attempt) {
        const bool replaces = attempt < replacement_attempt_count || !context.config.has(several_instances);
        context.boosted = replaces ? required : add_prerequisites(missing);
        Case candidate = generate_independent_structures(context, style);
        const Features supplied = get_features(candidate);
        if (replaces && (required - supplied).size() < missing.size()) {
            scene = std::move(candidate);
            missing = required - supplied;
        } else if (!replaces && !(supplied & missing).empty()) {
            append_structures(scene, std::move(candidate));
            missing = missing - supplied;
        }
    }
    context.boosted = context.config.required;
}

}  // namespace

Build generate_build(GeneratorContext& context) {
    Build build;
    build.dirty_memory = context.choose_feature(dirty_memory, 2);
    if (context.choose_feature(build_flags, 2)) {
        build.flags = context.choose_from(
            {BuildFlags{}, BuildFlags{BuildFlag::prefer_fast_trace}, BuildFlags{BuildFlag::prefer_fast_build}});
        for (const BuildFlag flag :
             {BuildFlag::allow_update, BuildFlag::allow_compaction, BuildFlag::minimize_memory}) {
            build.flags.set(flag, context.choose_one_in(3));
        }
    }
    constexpr std::array<std::pair<BuildStep, Feature>, 5> steps = {{{BuildStep::update, update},
                                                                     {BuildStep::update_copy, update_copy},
                                                                     {BuildStep::compact, compact},
                                                                     {BuildStep::clone, clone},
                                                                     {BuildStep::serialize, serialize}}};
    for (std::uint32_t attempt = context.choose_one_in(4) ? 1 + context.choose_below(3) : 0; attempt > 0; --attempt) {
        const auto [step, feature] = context.choose_from(steps);
        if (context.config.has(feature)) build.steps.push_back(step);
    }
    for (const auto& [step, feature] : steps) {
        // One step is left for the update of a micromap linkage.
        if (context.boosted.has(feature) && context.choose_one_in(2) && build.steps.size() + 1 < limits::build_steps)
            build.steps.push_back(step);
    }
    build.flags |= traits::get_required_flags(build);
    if (build.has_update()) build.initial_scale = context.choose_from({0.5F, 0.25F, 1.0F, 0.0F});
    return build;
}

void generate_structures(GeneratorContext& context, SceneStyle style, Case& scene) {
    Case structures = generate_independent_structures(context, style);
    if (!context.config.required.empty()) supply_required_features(context, style, structures);
    append_structures(scene, std::move(structures));
}

}  // namespace rayfuzz
