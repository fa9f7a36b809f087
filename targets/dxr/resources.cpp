#include "targets/dxr/resources.h"

namespace rayfuzz::dxr {
namespace {

using shaders::TlasBinding;

constexpr UINT max_descriptor_count = 8192;
constexpr UINT launch_word_count = sizeof(shaders::LaunchConstants) / sizeof(std::uint32_t);

/// In the order of the root signature. `root_tlas` exists only if a launch has a single TLAS.
enum RootParameter : std::uint8_t { root_constants, root_script, root_log, root_state, root_scenes, root_tlas };

D3D12_ROOT_PARAMETER make_descriptor_parameter(D3D12_ROOT_PARAMETER_TYPE type, UINT shader_register) {
    return {.ParameterType = type, .Descriptor = {shader_register, 0}};
}

D3D12_ROOT_PARAMETER make_table_parameter(const D3D12_DESCRIPTOR_RANGE& range) {
    return {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, .DescriptorTable = {1, &range}};
}

/// A command list has each of these methods once for compute and ray tracing, and once for graphics.
struct RootSetters {
    using List = ID3D12GraphicsCommandList;
    decltype(&List::SetComputeRootSignature) set_signature;
    decltype(&List::SetComputeRoot32BitConstants) set_constants;
    decltype(&List::SetComputeRootShaderResourceView) set_srv, set_uav;
    decltype(&List::SetComputeRootDescriptorTable) set_table;
};

RootSetters get_root_setters(ShaderStage launch_stage) {
    using List = ID3D12GraphicsCommandList;
    if (launch_stage == ShaderStage::vertex || launch_stage == ShaderStage::fragment) {
        return {&List::SetGraphicsRootSignature, &List::SetGraphicsRoot32BitConstants,
                &List::SetGraphicsRootShaderResourceView, &List::SetGraphicsRootUnorderedAccessView,
                &List::SetGraphicsRootDescriptorTable};
    }
    return {&List::SetComputeRootSignature, &List::SetComputeRoot32BitConstants,
            &List::SetComputeRootShaderResourceView, &List::SetComputeRootUnorderedAccessView,
            &List::SetComputeRootDescriptorTable};
}

}  // namespace

ShaderResources::ShaderResources(const Runtime& runtime)
    : runtime_(runtime),
      descriptor_size_(RAYFUZZ_CALL_METHOD(*runtime.device, GetDescriptorHandleIncrementSize,
                                           D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV)) {
    const D3D12_DESCRIPTOR_RANGE all_scenes{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, UINT_MAX, 0, 1, 0};
    const D3D12_DESCRIPTOR_RANGE one_scene{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 1, 0, 0};
    for (const TlasBinding tlas_binding :
         {TlasBinding::descriptor_array, TlasBinding::descriptor, TlasBinding::root_descriptor}) {
        std::vector parameters{D3D12_ROOT_PARAMETER{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                                    .Constants = {0, 0, launch_word_count}},
                               make_descriptor_parameter(D3D12_ROOT_PARAMETER_TYPE_SRV, 0),
                               make_descriptor_parameter(D3D12_ROOT_PARAMETER_TYPE_UAV, 0),
                               make_descriptor_parameter(D3D12_ROOT_PARAMETER_TYPE_UAV, 1),
                               make_table_parameter(all_scenes)};
        if (tlas_binding == TlasBinding::descriptor) parameters.push_back(make_table_parameter(one_scene));
        if (tlas_binding == TlasBinding::root_descriptor)
            parameters.push_back(make_descriptor_parameter(D3D12_ROOT_PARAMETER_TYPE_SRV, 2));
        root_signatures_[tlas_binding] = runtime.create_root_signature(
            {.NumParameters = static_cast<UINT>(parameters.size()), .pParameters = parameters.data()});
    }
    const D3D12_DESCRIPTOR_HEAP_DESC heap{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, max_descriptor_count,
                                          D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    heap_ = create_object<ID3D12DescriptorHeap>(runtime.checker, "CreateDescriptorHeap", [&](REFIID id, void** out) {
        return runtime.device->CreateDescriptorHeap(&heap, id, out);
    });
    add_tlas_descriptor(0);
}

std::uint32_t ShaderResources::add_tlas_descriptor(gpu::Address tlas) {
    const auto index = static_cast<std::uint32_t>(descriptor_addresses_.size());
    if (index == max_descriptor_count)
        throw std::length_error(fmt::format("a batch has more than {} scenes", max_descriptor_count - 1));
    const D3D12_SHADER_RESOURCE_VIEW_DESC view{.ViewDimension = D3D12_SRV_DIMENSION_RAYTRACING_ACCELERATION_STRUCTURE,
                                               .Shader4ComponentMapping = D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING,
                                               .RaytracingAccelerationStructure = {tlas}};
    const D3D12_CPU_DESCRIPTOR_HANDLE descriptor{runtime_.abi.get_cpu_heap_start(*heap_).ptr +
                                                 index * descriptor_size_};
    RAYFUZZ_CALL_METHOD(*runtime_.device, CreateShaderResourceView, nullptr, &view, descriptor);
    descriptor_addresses_.push_back(tlas);
    return index;
}

void ShaderResources::reset_descriptors() {
    descriptor_addresses_.resize(1);
}

void ShaderResources::bind(ID3D12GraphicsCommandList& commands, const gpu::Bindings& bindings,
                           const gpu::Launch& launch) const {
    const TlasBinding tlas_binding = launch.pipeline->shape.tlas_binding;
    const RootSetters setters = get_root_setters(launch.pipeline->shape.launch_stage);
    const D3D12_GPU_DESCRIPTOR_HANDLE heap_start = runtime_.abi.get_gpu_heap_start(*heap_);
    ID3D12DescriptorHeap* heap = heap_.get();
    RAYFUZZ_CALL_METHOD(commands, SetDescriptorHeaps, 1, &heap);
    const ApiCallScope scope("SetRootSignature");
    (commands.*setters.set_signature)(get_root_signature(tlas_binding));
    (commands.*setters.set_constants)(root_constants, launch_word_count, &launch.constants, 0);
    (commands.*setters.set_srv)(root_script, bindings.script.get_address());
    (commands.*setters.set_uav)(root_log, bindings.log.get_address());
    (commands.*setters.set_uav)(root_state, bindings.state.get_address());
    (commands.*setters.set_table)(root_scenes, heap_start);
    if (tlas_binding == TlasBinding::root_descriptor) (commands.*setters.set_srv)(root_tlas, launch.tlas.address);
    if (tlas_binding != TlasBinding::descriptor) return;
    const auto index = std::ranges::find(descriptor_addresses_, launch.tlas.address) - descriptor_addresses_.begin();
    (commands.*setters.set_table)(root_tlas, {heap_start.ptr + static_cast<std::size_t>(index) * descriptor_size_});
}

}  // namespace rayfuzz::dxr
