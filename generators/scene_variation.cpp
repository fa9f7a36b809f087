#include "generators/scene_variation.h"

#include <utility>

#include "generators/scene_variation_rays.h"
#include "scene/shader_table.h"

namespace rayfuzz {
namespace {

std::size_t get_part_count(const Case& scene) {
    return scene.get_primitive_count() + scene.instances.size();
}

std::vector<AnyHit> get_verdicts(const Geometry& geometry) {
    std::vector<AnyHit> verdicts;
    verdicts.reserve(geometry.size());
    for (const Triangle& triangle : geometry.triangles) verdicts.push_back(triangle.any_hit);
    for (const Box& box : geometry.boxes) verdicts.push_back(box.any_hit);
    if (verdicts.empty()) verdicts.push_back(AnyHit::accept);
    return verdicts;
}

void copy_layout(const Layout& source, Geometry& geometry) {
    Layout& layout = geometry.layout;
    const VertexFormat vertex_format = layout.vertex_format;
    layout = source;
    layout.vertex_format = vertex_format;
    if (vertex_format == VertexFormat::r10g10b10a2_unorm) layout.padding = 0;
    if (layout.index_format == IndexFormat::uint16 && 3 * geometry.size() > 0xFFFF)
        layout.index_format = IndexFormat::uint32;
    if (geometry.kind == PrimitiveKind::box) layout.index_format = IndexFormat::none;
}

/// The properties that one generated geometry gives to a geometry of the original.
struct GeometryVariation {
    const Geometry* source;
    std::vector<AnyHit> verdicts;

    void apply(Choices& choices, Geometry& geometry) const {
        geometry.flags = source->flags;
        geometry.closest_hit = source->closest_hit;
        geometry.null_hit_group = source->null_hit_group;
        copy_layout(source->layout, geometry);
        for (Triangle& triangle : geometry.triangles) triangle.any_hit = choices.choose_from(verdicts);
        for (Box& box : geometry.boxes) {
            box.any_hit = choices.choose_from(verdicts);
            for (Report& report : box.reports) report.any_hit.reset();
        }
    }
};

void vary_structures(Choices& choices, const Case& generated, Case& scene) {
    static const Geometry default_geometry;
    std::vector<GeometryVariation> variations;
    for (const Blas& blas : generated.blas) {
        for (const Geometry& geometry : blas.geometries) variations.push_back({&geometry, get_verdicts(geometry)});
    }
    if (variations.empty()) variations.push_back({&default_geometry, get_verdicts(default_geometry)});
    for (Blas& blas : scene.blas) {
        blas.build = generated.blas.empty() ? Build{} : choices.choose_from(generated.blas).build;
        for (Geometry& geometry : blas.geometries) {
            choices.choose_from(variations).apply(choices, geometry);
            if (!geometry.linkage) continue;
            std::erase(blas.build.steps, BuildStep::serialize);
            if (!blas.build.has_update()) geometry.linkage->updated = false;
            scene.micromap_build = generated.micromap_build;
        }
    }
}

void vary_instances(Choices& choices, const Case& generated, Case& scene) {
    // Each gap is used only once, so that their sum does not grow with the instance count.
    std::vector<Instance> sources = generated.instances;
    if (sources.empty()) sources.emplace_back();
    for (Instance& instance : scene.instances) {
        Instance& source = sources[choices.choose_below(static_cast<std::uint32_t>(sources.size()))];
        instance.flags = source.flags;
        instance.mask = source.mask;
        instance.id = source.id;
        instance.record_gap = std::exchange(source.record_gap, 0);
    }
}

void vary_rays(GeneratorContext& context, const Case& original, const Case& generated, Case& scene) {
    // The ray count grows with the scene, so that building it does not take most of the time.
    const std::size_t count = generated.rays.size() == 1
                                  ? 1
                                  : std::clamp<std::size_t>(get_part_count(original) / 4, 512, std::size_t{1} << 16);
    MeshRayAimer aimer(context, original);
    scene.rays.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
        // Keeping the order keeps each nested ray after one that is not nested.
        Ray& ray = scene.rays.emplace_back(generated.rays[i % generated.rays.size()]);
        aimer.aim_anywhere(ray);
    }
}

}  // namespace

Case vary_scene(const Case& original, const Case& generated, Choices choices) {
    const GeneratorConfig config;
    GeneratorContext context(choices, config);
    Case scene{.blas = original.blas,
               .instances = original.instances,
               .tlas_build = generated.tlas_build,
               .program = generated.program,
               .dispatch = generated.dispatch};
    vary_structures(context, generated, scene);
    vary_instances(context, generated, scene);
    vary_rays(context, original, generated, scene);
    for (const Feature feature : {Feature::record_gap, Feature::table_offsets}) {
        if (ShaderTable(scene).size() > limits::hit_records) remove_feature(scene, feature);
    }
    return scene;
}

Features get_geometry_features() {
    using enum Feature;
    return Features{triangles,
                    boxes,
                    several_primitives,
                    several_geometries,
                    several_instances,
                    reports_along,
                    several_reports,
                    report_hit_kind,
                    null_instance,
                    dozens_of_primitives,
                    thousands_of_primitives,
                    dozens_of_instances,
                    shared_edges,
                    instance_transform,
                    mirrored_instance,
                    geometry_transform,
                    mirrored_geometry,
                    vertex_format,
                    nan_geometry_transform,
                    singular_geometry_transform,
                    non_manifold_edges,
                    cross_geometry_edges,
                    mixed_format_edges,
                    mixed_scales} |
           Features::between(inactive_primitive, empty_tlas) | Features::between(micromaps, micromap_shared_array);
}

std::uint32_t get_variation_batch_size(const Case& original, std::uint32_t scene_count) {
    constexpr std::size_t max_parts_per_batch = 100'000;
    return static_cast<std::uint32_t>(
        std::clamp<std::size_t>(max_parts_per_batch / (get_part_count(original) + 1), 1, scene_count));
}

}  // namespace rayfuzz
