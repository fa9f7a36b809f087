#include "targets/dxr/build_inputs.h"

namespace rayfuzz::dxr {
namespace {

static_assert(sizeof(gpu::InstanceInput) == sizeof(D3D12_RAYTRACING_INSTANCE_DESC));

constexpr std::array<DXGI_FORMAT, vertex_format_count> vertex_formats = {
    DXGI_FORMAT_R32G32B32_FLOAT,    DXGI_FORMAT_R32G32_FLOAT,       DXGI_FORMAT_R16G16B16A16_FLOAT,
    DXGI_FORMAT_R16G16_FLOAT,       DXGI_FORMAT_R16G16B16A16_SNORM, DXGI_FORMAT_R16G16_SNORM,
    DXGI_FORMAT_R16G16B16A16_UNORM, DXGI_FORMAT_R16G16_UNORM,       DXGI_FORMAT_R10G10B10A2_UNORM,
    DXGI_FORMAT_R8G8B8A8_UNORM,     DXGI_FORMAT_R8G8_UNORM,         DXGI_FORMAT_R8G8B8A8_SNORM,
    DXGI_FORMAT_R8G8_SNORM};
constexpr std::array index_formats{DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_R16_UINT, DXGI_FORMAT_R32_UINT};

D3D12_RAYTRACING_GEOMETRY_DESC to_d3d12_geometry(const gpu::GeometryInput& input) {
    const auto flags = static_cast<D3D12_RAYTRACING_GEOMETRY_FLAGS>(input.flags.bits());
    const D3D12_GPU_VIRTUAL_ADDRESS_AND_STRIDE elements{input.elements + input.element_offset, input.stride};
    if (input.kind == PrimitiveKind::box)
        return {.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_PROCEDURAL_PRIMITIVE_AABBS,
                .Flags = flags,
                .AABBs = {input.primitive_count, elements}};
    return {.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES,
            .Flags = flags,
            .Triangles = {.Transform3x4 = input.transform + input.transform_offset,
                          .IndexFormat = index_formats[static_cast<std::size_t>(input.index_format)],
                          .VertexFormat = vertex_formats[static_cast<std::size_t>(input.vertex_format)],
                          .IndexCount = input.index_format == IndexFormat::none ? 0 : 3 * input.primitive_count,
                          .VertexCount = input.vertex_count,
                          .IndexBuffer = input.indices + input.index_offset,
                          .VertexBuffer = elements}};
}

D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS get_build_flags(const gpu::BuildInput& input) {
    auto flags = static_cast<D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS>(input.flags.bits());
#if RAYFUZZ_HAS_D3D12_MICROMAPS
    // The specification and the headers name this flag differently.
    constexpr auto allow_omm_linkage_update = static_cast<D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS>(0x40);
    if (input.opt_ins.linkage_update) flags |= allow_omm_linkage_update;
    if (input.opt_ins.disable_micromaps) flags |= D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAG_ALLOW_DISABLE_OMMS;
#endif
    return flags;
}

}  // namespace

#if RAYFUZZ_HAS_D3D12_MICROMAPS
void BuildInputConverter::link_micromaps(D3D12_RAYTRACING_GEOMETRY_DESC& geometry,
                                         const gpu::MicromapLinkageInput& linkage) {
    // Indexed by the size of an index in bytes.
    constexpr std::array formats{DXGI_FORMAT_UNKNOWN, DXGI_FORMAT_R8_UINT, DXGI_FORMAT_R16_UINT, DXGI_FORMAT_UNKNOWN,
                                 DXGI_FORMAT_R32_UINT};
    const auto index_size = static_cast<std::size_t>(linkage.binding->index_format);
    const auto& [triangles, description] = linked_triangles_.emplace_back(
        geometry.Triangles,
        D3D12_RAYTRACING_GEOMETRY_OMM_LINKAGE_DESC{
            {linkage.indices, index_size}, formats[index_size], linkage.binding->base_location, linkage.array.address});
    geometry.Type = D3D12_RAYTRACING_GEOMETRY_TYPE_OMM_TRIANGLES;
    geometry.OmmTriangles = {&triangles, &description};
}
#endif

D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS BuildInputConverter::convert_input(const gpu::BuildInput& input) {
    const D3D12_RAYTRACING_ACCELERATION_STRUCTURE_BUILD_FLAGS flags = get_build_flags(input);
    if (input.type == gpu::StructureType::tlas) {
        return {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL,
                .Flags = flags,
                .NumDescs = input.instance_count,
                .InstanceDescs = input.instances};
    }
    geometries_.resize(input.geometries.size());
    std::ranges::transform(input.geometries, geometries_.begin(), to_d3d12_geometry);
#if RAYFUZZ_HAS_D3D12_MICROMAPS
    static_assert(sizeof(MicromapUsage) == sizeof(D3D12_RAYTRACING_OPACITY_MICROMAP_HISTOGRAM_ENTRY));
    static_assert(sizeof(MicromapDescriptor) == sizeof(D3D12_RAYTRACING_OPACITY_MICROMAP_DESC));
    if (input.type == gpu::StructureType::micromap_array) {
        const gpu::MicromapArrayInput& array = input.micromap_array;
        micromap_array_ = {
            static_cast<UINT>(array.histogram.size()),
            reinterpret_cast<const D3D12_RAYTRACING_OPACITY_MICROMAP_HISTOGRAM_ENTRY*>(array.histogram.data()),
            array.data,
            {array.descriptors, sizeof(MicromapDescriptor)}};
        return {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_ARRAY,
                .Flags = flags,
                .NumDescs = 1,
                .pOpacityMicromapArrayDesc = &micromap_array_};
    }
    linked_triangles_.clear();
    for (std::size_t i = 0; i < geometries_.size(); ++i) {
        if (input.geometries[i].linkage) link_micromaps(geometries_[i], *input.geometries[i].linkage);
    }
#endif
    return {.Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL,
            .Flags = flags,
            .NumDescs = static_cast<UINT>(geometries_.size()),
            .pGeometryDescs = geometries_.data()};
}

}  // namespace rayfuzz::dxr
