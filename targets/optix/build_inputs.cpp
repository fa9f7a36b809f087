#include "targets/optix/build_inputs.h"

#include <cstring>

namespace rayfuzz::optix {
namespace {

template <class Enum>
constexpr bool is_same_flag(Enum flag, unsigned optix_flag) {
    return static_cast<unsigned>(flag) == optix_flag;
}

// These flags are passed through unchanged.
static_assert(is_same_flag(GeometryFlag::opaque, OPTIX_GEOMETRY_FLAG_DISABLE_ANYHIT) &&
              is_same_flag(GeometryFlag::no_duplicate_anyhit_invocation,
                           OPTIX_GEOMETRY_FLAG_REQUIRE_SINGLE_ANYHIT_CALL));
static_assert(is_same_flag(InstanceFlag::triangle_cull_disable, OPTIX_INSTANCE_FLAG_DISABLE_TRIANGLE_FACE_CULLING) &&
              is_same_flag(InstanceFlag::triangle_front_counterclockwise, OPTIX_INSTANCE_FLAG_FLIP_TRIANGLE_FACING) &&
              is_same_flag(InstanceFlag::force_opaque, OPTIX_INSTANCE_FLAG_DISABLE_ANYHIT) &&
              is_same_flag(InstanceFlag::force_non_opaque, OPTIX_INSTANCE_FLAG_ENFORCE_ANYHIT) &&
              is_same_flag(InstanceFlag::force_omm_2_state, OPTIX_INSTANCE_FLAG_FORCE_OPACITY_MICROMAP_2_STATE) &&
              is_same_flag(InstanceFlag::disable_omms, OPTIX_INSTANCE_FLAG_DISABLE_OPACITY_MICROMAPS));
static_assert(sizeof(MicromapUsage) == sizeof(OptixOpacityMicromapUsageCount) &&
              sizeof(MicromapUsage) == sizeof(OptixOpacityMicromapHistogramEntry) &&
              sizeof(MicromapDescriptor) == sizeof(OptixOpacityMicromapDesc));

// MINIMIZE_MEMORY has no equivalent, and position fetch needs no flag.
unsigned convert_build_flags(const gpu::BuildInput& input) {
    const bool has_triangles = !input.geometries.empty() && input.geometries[0].kind == PrimitiveKind::triangle;
    unsigned flags = 0;
    if (input.flags.has(BuildFlag::allow_update)) flags |= OPTIX_BUILD_FLAG_ALLOW_UPDATE;
    if (input.flags.has(BuildFlag::allow_compaction)) flags |= OPTIX_BUILD_FLAG_ALLOW_COMPACTION;
    if (input.flags.has(BuildFlag::prefer_fast_trace)) flags |= OPTIX_BUILD_FLAG_PREFER_FAST_TRACE;
    if (input.flags.has(BuildFlag::prefer_fast_build)) flags |= OPTIX_BUILD_FLAG_PREFER_FAST_BUILD;
    if (input.opt_ins.linkage_update) flags |= OPTIX_BUILD_FLAG_ALLOW_OPACITY_MICROMAP_UPDATE;
    if (input.opt_ins.disable_micromaps && has_triangles) flags |= OPTIX_BUILD_FLAG_ALLOW_DISABLE_OPACITY_MICROMAPS;
    return flags;
}

OptixVertexFormat convert_vertex_format(VertexFormat format) {
    // In the order of VertexFormat. The stride skips a fourth component.
    constexpr std::array<OptixVertexFormat, tier_1_0_vertex_formats> formats{
        OPTIX_VERTEX_FORMAT_FLOAT3, OPTIX_VERTEX_FORMAT_FLOAT2,    OPTIX_VERTEX_FORMAT_HALF3,
        OPTIX_VERTEX_FORMAT_HALF2,  OPTIX_VERTEX_FORMAT_SNORM16_3, OPTIX_VERTEX_FORMAT_SNORM16_2};
    return formats.at(static_cast<std::size_t>(format));
}

OptixBuildInputOpacityMicromap convert_linkage(const gpu::MicromapLinkageInput& linkage,
                                               gpu::Address placeholder_array) {
    const MicromapBinding& binding = *linkage.binding;
    return {.indexingMode = binding.index_format == MicromapIndexFormat::none
                                ? OPTIX_OPACITY_MICROMAP_ARRAY_INDEXING_MODE_LINEAR
                                : OPTIX_OPACITY_MICROMAP_ARRAY_INDEXING_MODE_INDEXED,
            .opacityMicromapArray = binding.array ? linkage.array.address : placeholder_array,
            .indexBuffer = linkage.indices,
            .indexSizeInBytes = static_cast<unsigned>(binding.index_format),
            .indexOffset = binding.base_location,
            .numMicromapUsageCounts = static_cast<unsigned>(binding.usage.size()),
            .micromapUsageCounts = reinterpret_cast<const OptixOpacityMicromapUsageCount*>(binding.usage.data())};
}

void convert_triangles(const gpu::GeometryInput& geometry, gpu::Address placeholder_array,
                       OptixBuildInputTriangleArray& triangles) {
    triangles.numVertices = geometry.vertex_count;
    triangles.vertexFormat = convert_vertex_format(geometry.vertex_format);
    triangles.vertexStrideInBytes = geometry.stride;
    if (geometry.index_format != IndexFormat::none) {
        triangles.indexBuffer = geometry.indices + geometry.index_offset;
        triangles.numIndexTriplets = geometry.primitive_count;
        triangles.indexFormat = geometry.index_format == IndexFormat::uint16 ? OPTIX_INDICES_FORMAT_UNSIGNED_SHORT3
                                                                             : OPTIX_INDICES_FORMAT_UNSIGNED_INT3;
    }
    if (geometry.transform != 0) {
        triangles.preTransform = geometry.transform + geometry.transform_offset;
        triangles.transformFormat = OPTIX_TRANSFORM_FORMAT_MATRIX_FLOAT12;
    }
    if (geometry.linkage && geometry.primitive_count > 0)
        triangles.opacityMicromap = convert_linkage(*geometry.linkage, placeholder_array);
}

}  // namespace

// Each geometry has one SBT record, so that the SBT index of a hit is DXR's geometry index.
AccelerationStructureInput::AccelerationStructureInput(const gpu::BuildInput& input, gpu::Address instances,
                                                       gpu::Address placeholder_array)
    : options{.buildFlags = convert_build_flags(input), .operation = OPTIX_BUILD_OPERATION_BUILD},
      inputs(input.type == gpu::StructureType::tlas ? 1 : input.geometries.size()),
      geometries_(input.geometries.size()) {
    // Value initialization would clear only the first member of the union.
    for (OptixBuildInput& converted : inputs) std::memset(&converted, 0, sizeof converted);
    if (input.type == gpu::StructureType::tlas) {
        inputs[0].type = OPTIX_BUILD_INPUT_TYPE_INSTANCES;
        inputs[0].instanceArray = {.instances = instances, .numInstances = input.instance_count};
    }
    for (std::size_t i = 0; i < geometries_.size(); ++i) {
        const gpu::GeometryInput& geometry = input.geometries[i];
        const GeometryStorage& storage = geometries_[i] = {
            geometry.primitive_count == 0 ? 0 : geometry.elements + geometry.element_offset, geometry.flags.bits()};
        if (geometry.kind == PrimitiveKind::box) {
            inputs[i].type = OPTIX_BUILD_INPUT_TYPE_CUSTOM_PRIMITIVES;
            inputs[i].customPrimitiveArray = {.aabbBuffers = &storage.elements,
                                              .numPrimitives = geometry.primitive_count,
                                              .strideInBytes = geometry.stride,
                                              .flags = &storage.flags,
                                              .numSbtRecords = 1};
        } else {
            inputs[i].type = OPTIX_BUILD_INPUT_TYPE_TRIANGLES;
            inputs[i].triangleArray = {.vertexBuffers = &storage.elements, .flags = &storage.flags, .numSbtRecords = 1};
            convert_triangles(geometry, placeholder_array, inputs[i].triangleArray);
        }
    }
}

OptixOpacityMicromapArrayBuildInput convert_micromap_array(const gpu::BuildInput& input) {
    const gpu::MicromapArrayInput& array = input.micromap_array;
    return {.flags = input.flags.has(BuildFlag::prefer_fast_trace)   ? OPTIX_OPACITY_MICROMAP_FLAG_PREFER_FAST_TRACE
                     : input.flags.has(BuildFlag::prefer_fast_build) ? OPTIX_OPACITY_MICROMAP_FLAG_PREFER_FAST_BUILD
                                                                     : OPTIX_OPACITY_MICROMAP_FLAG_NONE,
            .inputBuffer = array.data,
            .perMicromapDescBuffer = array.descriptors,
            .numMicromapHistogramEntries = static_cast<unsigned>(array.histogram.size()),
            .micromapHistogramEntries =
                reinterpret_cast<const OptixOpacityMicromapHistogramEntry*>(array.histogram.data())};
}

OptixInstance convert_instance(const gpu::InstanceInput& instance, OptixTraversableHandle blas) {
    constexpr std::uint32_t low_24_bits = 0xFFFFFF;
    OptixInstance converted{.instanceId = instance.id_and_mask & low_24_bits,
                            .sbtOffset = instance.contribution_and_flags & low_24_bits,
                            .visibilityMask = instance.id_and_mask >> 24,
                            .flags = instance.contribution_and_flags >> 24,
                            .traversableHandle = blas};
    std::memcpy(converted.transform, instance.transform.data(), sizeof converted.transform);
    return converted;
}

}  // namespace rayfuzz::optix
