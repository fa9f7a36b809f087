#include "targets/gpu/device_capabilities.h"

namespace rayfuzz::gpu {
namespace {

bool meets_requirement(DeviceRequirement requirement, const ProgramSupport& support, Profile profile) {
    using enum shaders::ShaderFeature;
    using Needs = DeviceRequirement;
    const shaders::ShaderFeatures features = support.shader_features;
    switch (requirement) {
        case Needs::none:
        case Needs::tlas_descriptors: return true;
        case Needs::types_16_bit: return features.has(int16) && features.has(float16);
        case Needs::types_64_bit: return features.has(int64) && features.has(float64);
        case Needs::query_structs: return profile == Profile::dxr;
        case Needs::pipeline_queries: return features.has(ray_pipeline) && features.has(ray_query);
        case Needs::vertex_queries: return features.has(vertex_stores);
        case Needs::fragment_queries: return features.has(fragment_stores);
        case Needs::libraries: return support.has_libraries;
        case Needs::additions: return support.has_additions;
        case Needs::tlas_root_descriptors: return support.has_root_descriptors;
        case Needs::hit_objects: return features.has(hit_objects);
        case Needs::hit_objects_nv: return features.has(hit_objects) && !features.has(hit_objects_ext);
        case Needs::hit_objects_ext: return features.has(hit_objects_ext) && features.has(ray_query);
    }
    return false;
}

}  // namespace

void add_supported_features(Capabilities& capabilities, const ProgramSupport& support, bool has_compiler) {
    const Recording& recording = capabilities.recording;
    Features& supported = capabilities.supported;
    supported |= get_extended_input_features(recording.profile);
    // The hit table of a pipeline would need 1 GiB or more. A query has no table.
    if (recording.api == Api::pipeline) supported.remove(Feature::large_contribution);
    capabilities.any_constant_flags = has_compiler;
    if (!has_compiler) return;

    if (support.shader_features.has(shaders::ShaderFeature::position_fetch)) supported.add(Feature::position_fetch);
    if (support.shader_features.has(shaders::ShaderFeature::micromaps)) supported |= get_micromap_features();
    for (const TransformationType type : TransformationTypes::all().values()) {
        if (applies_to(type, recording.api) && meets_requirement(get_requirement(type), support, recording.profile))
            supported.add(get_feature(type));
    }
    using enum TransformationType;
    // A D3D12 collection cannot contain another one.
    if (recording.profile == Profile::dxr) supported.remove(get_feature(nested_libraries));
    constexpr std::uint32_t max_transformed_recursion_depth = 4;
    if (support.max_recursion_depth >= max_transformed_recursion_depth) return;
    for (const TransformationType type :
         {auxiliary_trace, excess_limits, hit_object_made_miss, hit_object_nop, hit_object_never_invoked})
        supported.remove(get_feature(type));
}

}  // namespace rayfuzz::gpu
