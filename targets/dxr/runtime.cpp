#include "targets/dxr/runtime.h"

#include <fmt/ranges.h>

#include "platform/core/environment.h"
#include "targets/dxr/diagnostics.h"
#include "targets/dxr/program_support.h"
#include "targets/gpu/driver_environment.h"

namespace rayfuzz::dxr {
namespace {

/// Returns the adapters to try, in order. If the system lists none, the result is the runtime's default adapter.
std::vector<Adapter> list_candidate_adapters(const Settings& settings) {
    std::vector<Adapter> adapters = list_adapters();
    if (adapters.empty()) return std::vector<Adapter>(1);
    if (settings.device >= adapters.size())
        throw TargetError(
            fmt::format("there is no adapter {}; the system lists {}", *settings.device, adapters.size()));
    std::vector<gpu::AdapterKind> kinds(adapters.size());
    std::ranges::transform(adapters, kinds.begin(), &Adapter::kind);
    std::vector<Adapter> candidates;
    for (const std::size_t index :
         settings.device ? std::vector<std::size_t>{*settings.device} : gpu::rank_adapters(kinds))
        candidates.push_back(std::move(adapters[index]));
    return candidates;
}

/// Returns the manifest of the fallback driver, if one is selected.
std::string configure_vkd3d(const Settings& settings) {
    gpu::set_lavapipe_defaults();
    if (settings.device) set_default_environment_variable("VKD3D_VULKAN_DEVICE", std::to_string(*settings.device));
    std::string fallback_driver = settings.select_vulkan_fallback();
    // Loading the bundled Vulkan loader first makes vkd3d-proton use it.
    DynamicLibrary::load(vulkan_loader_name);
    return fallback_driver;
}

}  // namespace

Runtime::Runtime(const Settings& settings) : factory_(settings.library) {
    const std::vector<Adapter> adapters = list_candidate_adapters(settings);
    const std::string fallback_driver = adapters[0].handle ? "" : configure_vkd3d(settings);
    if (settings.sdk_directory) factory_.select_agility_sdk(*settings.sdk_directory);
    if (settings.debug) factory_.enable_debug_layer();
    factory_.enable_dred();
    std::vector<std::string> reasons;
    bool has_driver_failed = false;
    for (const Adapter& adapter : adapters) {
        // WARP replaces a GPU that lacks ray tracing, but must not hide one whose driver fails to start.
        if (has_driver_failed && adapter.kind == gpu::AdapterKind::software) break;
        try {
            const std::optional<std::string> missing_requirement = create_device(settings, adapter);
            info.fallback_driver = fallback_driver;
            if (!missing_requirement) return;
            reasons.push_back(fmt::format("{} lacks {}", info.device, *missing_requirement));
        } catch (const TargetError& error) {
            reasons.emplace_back(error.what());
            has_driver_failed = true;
        }
    }
    throw TargetError(fmt::format("{}", fmt::join(reasons, "; ")));
}

std::optional<std::string> Runtime::create_device(const Settings& settings, const Adapter& selected_adapter) {
    checker = {};
    info = {.device = selected_adapter.device};
    device = factory_.create_device(selected_adapter.handle.get());
    if (!device) return "D3D12 with ID3D12Device5";
    checker.get_dred_output = [this] { return read_dred_output(*device); };
    checker.get_removed_reason = [this] { return RAYFUZZ_CALL_METHOD(*device, GetDeviceRemovedReason); };
    debug_messages_ = settings.debug ? query_interface<ID3D12InfoQueue>(*device) : nullptr;
    if (debug_messages_) checker.take_debug_messages = [this] { return take_error_messages(*debug_messages_); };

    const std::optional<Adapter> vkd3d_adapter = find_vkd3d_adapter(*device);
    const Adapter& adapter = vkd3d_adapter ? *vkd3d_adapter : selected_adapter;
    const bool is_software = adapter.kind == gpu::AdapterKind::software;
    abi = Abi(vkd3d_adapter.has_value());
    info = {.device = adapter.device,
            .driver = adapter.driver,
            .implementation = fmt::format("vendor {:#x}", adapter.vendor),
            .batch_scene_count = gpu::get_batch_scene_count(is_software),
            .device_id = adapter.id,
            .is_hardware = !is_software};

    D3D12_FEATURE_DATA_D3D12_OPTIONS5 options{};
    checker.call("CheckFeatureSupport",
                 [&] { return device->CheckFeatureSupport(D3D12_FEATURE_D3D12_OPTIONS5, &options, sizeof options); });
    if (options.RaytracingTier < D3D12_RAYTRACING_TIER_1_0) return "ray tracing";
    has_tier_1_1 = options.RaytracingTier >= D3D12_RAYTRACING_TIER_1_1;
    if (settings.api == Api::query && !has_tier_1_1) return "ray tracing tier 1.1, which RayQuery needs";
    const auto tier = static_cast<unsigned>(options.RaytracingTier);
    info.driver += fmt::format(", tier {}.{}", tier / 10, tier % 10);
    program_support = query_program_support(*device, options.RaytracingTier);
    if (has_tier_1_1 && settings.api == Api::pipeline) create_indirect_signature();
    fill_capabilities(settings.api);
    return std::nullopt;
}

void Runtime::create_indirect_signature() {
    const D3D12_INDIRECT_ARGUMENT_DESC argument{.Type = D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_RAYS};
    const D3D12_COMMAND_SIGNATURE_DESC signature{sizeof(D3D12_DISPATCH_RAYS_DESC), 1, &argument};
    indirect_signature = create_object<ID3D12CommandSignature>(
        checker, "CreateCommandSignature",
        [&](REFIID id, void** out) { return device->CreateCommandSignature(&signature, nullptr, id, out); });
}

void Runtime::fill_capabilities(Api api) {
    using enum Feature;
    Capabilities& capabilities = info.capabilities = Capabilities::of({.api = api});
    if (api == Api::pipeline) capabilities.refused.add(partial_any_hit);
    // vkd3d-proton logs that it lacks these copy modes, and then does nothing.
    if (abi.is_vkd3d()) capabilities.refused |= {serialize, micromap_serialize};
    if (has_tier_1_1) return;
    // Without GeometryIndex() the shaders divide by the multiplier.
    capabilities.refused |= {skip_triangles,           skip_procedural,   pipeline_skip_triangles,
                             pipeline_skip_procedural, indirect_dispatch, zero_multiplier};
    capabilities.vertex_formats = VertexFormats::between(VertexFormat::r32g32b32_float, VertexFormat::r16g16_snorm);
}

Com<ID3D12RootSignature> Runtime::create_root_signature(const D3D12_ROOT_SIGNATURE_DESC& description) const {
    const Com<ID3DBlob> blob = factory_.serialize_root_signature(description);
    return create_object<ID3D12RootSignature>(checker, "CreateRootSignature", [&](REFIID id, void** out) {
        return device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), id, out);
    });
}

}  // namespace rayfuzz::dxr
