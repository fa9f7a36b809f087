#include "generators/generate.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "generators/feature_requirements.h"
#include "generators/generator_context.h"
#include "generators/pipeline_config.h"
#include "scene/cross_part_features.h"
#include "scene/micromap_arrays.h"
#include "scene/shader_table.h"

namespace rayfuzz {
namespace {

using enum Feature;

/// Scales all coordinates by `factor`, a power of two, which leaves every t unchanged. Does nothing unless all vertex
/// formats are 32-bit.
void scale_scene(Case& scene, float factor) {
    for (const Blas& blas : scene.blas) {
        for (const Geometry& geometry : blas.geometries) {
            if (get_vertex_encoding(geometry.layout.vertex_format).bits != 32) return;
        }
    }
    const auto scale = [&](Vec3& v) { v = v * factor; };
    for (Blas& blas : scene.blas) {
        for (Geometry& geometry : blas.geometries) {
            if (geometry.transform) scale(geometry.transform->translation);
            for (Triangle& triangle : geometry.triangles) std::ranges::for_each(triangle.vertices, scale);
            for (Box& box : geometry.boxes) scale(box.min), scale(box.max);
        }
    }
    for (Instance& instance : scene.instances) scale(instance.transform.translation);
    for (Ray& ray : scene.rays) scale(ray.origin), scale(ray.direction);
}

/// Raises the contributions from one instance onwards, up to the largest 24-bit value.
void add_large_record_gap(GeneratorContext& context, Case& scene) {
    const std::uint32_t max_gap =
        limits::instance_contribution - ShaderTable(scene).get_first_record(scene.instances.size() - 1);
    Instance& instance = scene.instances[context.choose_below(static_cast<std::uint32_t>(scene.instances.size()))];
    instance.record_gap +=
        max_gap - (context.choose_one_in(4) ? 0 : context.choose_below(max_gap - limits::hit_records));
}

/// Independently generated parts can form a cross-part feature by coincidence, such as two meshes that share an edge.
void remove_disabled_features(const GeneratorConfig& config, Case& scene) {
    const auto find_disabled_features = [&] {
        const auto searched_rays = config.has(identical_rays) ? std::span<const Ray>() : scene.rays;
        return get_cross_part_features(scene, searched_rays) - config.features - Features{large_contribution};
    };
    // Each removal erases a part, so the loop terminates.
    for (Features found = find_disabled_features(); !found.empty(); found = find_disabled_features())
        remove_cross_part_feature(scene, found.values()[0]);
}

}  // namespace

Case generate_case(Choices& choices, const GeneratorConfig& config) {
    GeneratorContext context(choices, config);
    Case scene{.tlas_build = generate_build(context), .program = config.program, .dispatch = config.dispatch};
    const bool is_single_primitive = config.size == SceneSize::single;
    const SceneStyle style = !is_single_primitive && context.choose_case_feature(shared_edges, 5) ? SceneStyle::mesh
                             : context.choose_one_in(3)                                           ? SceneStyle::layers
                                                                                                  : SceneStyle::soup;
    generate_structures(context, style, scene);
    const bool has_mixed_scales = !is_single_primitive && context.choose_case_feature(mixed_scales, 4);
    if (has_mixed_scales) enlarge_parts(context, scene);
    generate_rays(context, style, has_mixed_scales, scene);
    if (context.choose_case_feature(large_contribution, 4)) add_large_record_gap(context, scene);
    if (context.choose_case_feature(empty_tlas, 50)) {
        scene.instances.clear();
        scene.rays.resize(std::min<std::size_t>(scene.rays.size(), 16));
    }
    // Enlarging parts and then scaling up would leave the range in which a product of three lengths fits in a float.
    if (has_mixed_scales && config.required.has(extreme_scale)) scale_scene(scene, 0x1p-20F);
    if (!has_mixed_scales && context.choose_case_feature(extreme_scale, 8))
        scale_scene(scene, context.choose_from({0x1p-20F, 0x1p16F, 0x1p24F}));
    remove_disabled_features(config, scene);
    if (config.has(micromaps)) scene.micromap_build = generate_micromap_build(context);
    normalize_micromaps(scene);
    choices = context;  // NOLINT(*-slicing): advances the caller's stream
    return scene;
}

Case generate_case_from_bytes(std::span<const std::uint8_t> bytes, const Capabilities& capabilities,
                              std::span<const Features> avoided) {
    Choices choices(bytes);
    const GeneratorConfig config =
        choose_generator_config(choices, capabilities, SceneSize::small, {.avoided = avoided});
    return generate_case(choices, config);
}

CaseStream::CaseStream(std::uint64_t seed, const Capabilities& capabilities, std::vector<Features> avoided,
                       SceneSize size, FeatureFilter filter)
    : seed_(seed), capabilities_(capabilities), avoided_(std::move(avoided)), size_(size), filter_(std::move(filter)) {
    capabilities_.refused |= filter_.excluded;
}

GeneratorConfig CaseStream::choose_config(const ConfigKey& key) const {
    const std::uint64_t group_seed = mix_hash(mix_hash(seed_, 0), key.group);
    Choices choices(key.attempt == 0 ? group_seed : mix_hash(group_seed, key.attempt));
    Capabilities capabilities = capabilities_;
    ConfigConstraints constraints{.avoided = avoided_};
    if (key.program_seed) {
        Choices program_choices(*key.program_seed);
        constraints.program = choose_program(program_choices, capabilities, filter_, avoided_);
    } else {
        // Compiling a program can take seconds, so the first groups all use the default program.
        constexpr std::uint64_t default_program_group_count = 16;
        Features program_features =
            key.group < default_program_group_count ? get_program_features() : get_transformation_features();
        for (const Features alternatives : filter_.required)
            program_features = program_features - add_prerequisites(alternatives);
        capabilities.ignored_features |= program_features;
        if (!filter_.required.empty()) {
            constexpr std::uint32_t program_count = 8;
            Choices program_choices(mix_hash(seed_, 2 + choices.choose_below(program_count)));
            constraints.program = choose_program(program_choices, capabilities, filter_, avoided_);
        }
    }
    if (!filter_.required.empty()) {
        const Features present = get_program_features(constraints.program.value_or(Program{}));
        const Features available = (capabilities.get_generated_features() - get_program_features()) | present;
        constraints.required = get_mandatory_features(filter_, available);
        Features preferred = available;
        for (const Features avoided : avoided_)
            preferred = preferred - (avoided - constraints.required - ordinary_features());
        for (const Features alternatives : filter_.required) {
            for (const Features candidates : {preferred, available})
                constraints.required =
                    choose_alternative(choices, alternatives, candidates, constraints.required, present);
        }
    }
    return choose_generator_config(choices, capabilities, size_, constraints);
}

Case CaseStream::at(std::uint64_t index, std::optional<std::uint64_t> program_seed) {
    // The generator is not exact: parts can form an excluded feature, or lose a required one, by coincidence.
    constexpr std::uint32_t max_attempt_count = 512;
    constexpr std::uint32_t attempts_per_config = 8;
    Choices choices(mix_hash(mix_hash(seed_, 1), index));
    for (std::uint32_t attempt = 0; attempt < max_attempt_count; ++attempt) {
        const ConfigKey key{index / scenes_per_config, program_seed, attempt / attempts_per_config};
        if (key_ != key) {
            config_ = choose_config(key);
            key_ = key;
        }
        Case scene = generate_case(choices, config_);
        if (filter_.empty() || filter_.accepts(get_features(scene))) return scene;
    }
    std::string names;
    for (const Features alternatives : filter_.required)
        names += (names.empty() ? "" : ", ") + format_alternatives(alternatives);
    throw InputError(fmt::format("{} attempts gave no case that has the required features ({}) and no excluded one",
                                 max_attempt_count, names));
}

}  // namespace rayfuzz
