#include "scene/capabilities.h"

#include <fmt/format.h>

#include "base/names.h"
#include "scene/micromap_arrays.h"

namespace rayfuzz {
namespace {

// Describes the first input in `probe` that DXR leaves unspecified and that a Vulkan valid usage rule forbids.
std::optional<std::string> find_invalid_vulkan_usage(const Case& probe) {
    for (const Ray& ray : probe.rays) {
        if (!is_finite(ray.origin) || !is_finite(ray.direction)) return "a ray that is not finite";
        if (!(ray.tmin >= 0) || !(ray.tmin <= ray.tmax)) return "these ray extents";
        if (!find_flag_conflict(ray.flags | probe.program.constant_flags | as_ray_flags(probe.program.pipeline_flags))
                 .empty())
            return "these ray flags";
    }
    for (const Instance& instance : probe.instances) {
        if (!find_flag_conflict(instance.flags).empty()) return "these instance flags";
    }
    for (const Blas& blas : probe.blas) {
        for (const Geometry& geometry : blas.geometries) {
            for (const Triangle& triangle : geometry.triangles) {
                if (!triangle.is_inactive() && std::ranges::any_of(triangle.vertices, has_nan<float>))
                    return "a NaN in an active triangle";
            }
            for (const Box& box : geometry.boxes) {
                if (!box.is_inactive() && (has_nan(box.min) || has_nan(box.max))) return "a NaN in an active box";
                if (std::ranges::any_of(box.reports, [](const Report& report) { return report.hit_kind > 127; }))
                    return "a hit kind above 127";
            }
        }
    }
    return std::nullopt;
}

}  // namespace

Features get_protocol_1_features() {
    return Features::between(Feature::triangles, Feature::neighbours);
}

Features get_extended_input_features(Profile profile) {
    using enum Feature;
    Features features{large_contribution, non_manifold_edges, cross_geometry_edges,
                      mixed_format_edges, identical_rays,     mixed_scales};
    // Vulkan requires every transform to be invertible (VUID-VkTransformMatrixKHR-matrix-03799).
    if (profile == Profile::dxr) features |= {nan_geometry_transform, singular_geometry_transform};
    return features;
}

Capabilities Capabilities::of(const Recording& recording) {
    using enum Feature;
    Capabilities capabilities{.recording = recording,
                              .supported = get_protocol_1_features(),
                              .ignored_features = {partial_any_hit, neighbours}};
    if (recording.api == Api::query) {
        capabilities.refused = {skip_closest_hit};
        capabilities.ignored_features |= {pipeline_skip_triangles,
                                          pipeline_skip_procedural,
                                          no_any_hit,
                                          no_closest_hit,
                                          null_hit_group,
                                          null_miss,
                                          table_offsets,
                                          zero_multiplier,
                                          miss_index,
                                          record_padding,
                                          indirect_dispatch,
                                          library,
                                          shared_intersection,
                                          callable,
                                          scribbled_attributes,
                                          reads_payload,
                                          reads_report_result};
    } else {
        capabilities.ignored_features |= {restarted_query, abandoned_query};
    }
    if (recording.profile == Profile::vulkan) capabilities.refused.add(inverted_box);
    return capabilities;
}

RayFlags Capabilities::get_refused_ray_flags() const {
    RayFlags flags;
    for (const RayFlag flag : get_all_values<RayFlag>()) {
        const Ray ray{.direction = {0, 0, 1}, .flags = flag, .reads = {}};
        flags.set(flag,
                  !(get_features(Case{.instances = {Instance{}}}, {&ray, 1}) & get_unsupported_features()).empty());
    }
    return flags;
}

std::optional<std::string> Capabilities::obstacle(const Case& scene) const {
    const Features unsupported = get_unsupported_features();
    if (const Features present = unsupported.empty() ? unsupported : get_features(scene) & unsupported;
        !present.empty())
        return fmt::format("the target cannot do {}", get_name(present.values()[0]));
    for (const Blas& blas : scene.blas) {
        for (const Geometry& geometry : blas.geometries) {
            const VertexFormat format = geometry.layout.vertex_format;
            if (!vertex_formats.has(format))
                return fmt::format("the target lacks the vertex format {}", get_name(format));
            if (!geometry.linkage) continue;
            for (const MicromapIndex index : get_used_micromaps(geometry)) {
                if (geometry.linkage->get_micromap(index).level > max_subdivision_level)
                    return fmt::format("the target has no subdivision level above {}", max_subdivision_level);
            }
        }
    }
    const RayFlags constant = scene.program.constant_flags;
    if ((!constant.empty() && constant.has(get_refused_ray_flags())) ||
        (!any_constant_flags && !constant.empty() && std::ranges::count(common_constant_flags, constant) == 0)) {
        return fmt::format("the target has no shaders with the constant flags {}", format_flags(constant));
    }
    // This also applies to an instance with no BLAS, whose transform the validator does not restrict.
    if (recording.profile == Profile::vulkan && std::ranges::any_of(scene.instances, is_singular, &Instance::transform))
        return "Vulkan forbids a singular transform";
    if (scene.probe && recording.profile == Profile::vulkan) {
        if (const auto what = find_invalid_vulkan_usage(scene)) return "Vulkan forbids " + *what;
    }
    return std::nullopt;
}

Capabilities intersect_capabilities(const Capabilities& a, const Capabilities& b) {
    return {a.recording,
            a.supported & b.supported,
            a.refused | b.refused,
            a.ignored_features | b.ignored_features,
            a.vertex_formats & b.vertex_formats,
            a.any_constant_flags && b.any_constant_flags,
            std::min(a.max_subdivision_level, b.max_subdivision_level)};
}

}  // namespace rayfuzz
