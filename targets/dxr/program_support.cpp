#include "targets/dxr/program_support.h"

namespace rayfuzz::dxr {
namespace {

// Older headers lack these values.
constexpr unsigned shader_model_6_9 = 0x69;
constexpr unsigned raytracing_tier_1_2 = 12;

/// Returns zeros if the runtime does not know `feature`.
template <class Data>
Data query_feature(ID3D12Device& device, D3D12_FEATURE feature, Data data = {}) {
    return SUCCEEDED(RAYFUZZ_CALL_METHOD(device, CheckFeatureSupport, feature, &data, sizeof data)) ? data : Data{};
}

}  // namespace

gpu::ProgramSupport query_program_support(ID3D12Device5& device, D3D12_RAYTRACING_TIER tier) {
    const auto options = query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(device, D3D12_FEATURE_D3D12_OPTIONS);
    const auto options_1 = query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS1>(device, D3D12_FEATURE_D3D12_OPTIONS1);
    const auto options_4 = query_feature<D3D12_FEATURE_DATA_D3D12_OPTIONS4>(device, D3D12_FEATURE_D3D12_OPTIONS4);
    // The only member of D3D12_FEATURE_DATA_SHADER_MODEL is an enumeration of this size.
    const bool has_shader_model_6_9 =
        query_feature(device, D3D12_FEATURE_SHADER_MODEL, shader_model_6_9) >= shader_model_6_9;
    const D3D_FEATURE_LEVEL level_11_1 = D3D_FEATURE_LEVEL_11_1;
    const bool has_uavs_in_every_stage =
        query_feature(device, D3D12_FEATURE_FEATURE_LEVELS, D3D12_FEATURE_DATA_FEATURE_LEVELS{1, &level_11_1})
            .MaxSupportedFeatureLevel == level_11_1;
    const bool has_tier_1_1 = tier >= D3D12_RAYTRACING_TIER_1_1;

    gpu::ProgramSupport support{.has_libraries = true,
                                .has_additions = has_tier_1_1 && query_interface<ID3D12Device7>(device) != nullptr,
                                .has_root_descriptors = true};
    const auto add_features = [&](bool is_supported, shaders::ShaderFeatures features) {
        if (is_supported) support.shader_features |= features;
    };
    using enum shaders::ShaderFeature;
    add_features(true, {ray_pipeline});
    // The fragment shader calls IsHelperLane().
    constexpr unsigned shader_model_6_6 = 0x66;
    add_features(query_feature(device, D3D12_FEATURE_SHADER_MODEL, shader_model_6_6) >= shader_model_6_6,
                 {fragment_stores});
    add_features(has_tier_1_1, {ray_query, geometry_index});
    add_features(has_uavs_in_every_stage, {vertex_stores});
    add_features(options_4.Native16BitShaderOpsSupported != 0, {int16, float16});
    add_features(options_1.Int64ShaderOps != 0, {int64});
    add_features(options.DoublePrecisionFloatShaderOps != 0, {float64});
    add_features(has_shader_model_6_9, {hit_objects, hit_objects_ext});
    add_features(
        RAYFUZZ_HAS_D3D12_MICROMAPS && has_shader_model_6_9 && static_cast<unsigned>(tier) >= raytracing_tier_1_2,
        {micromaps});
    return support;
}

}  // namespace rayfuzz::dxr
