#include "targets/dxr/device_factory.h"

#include <fmt/ranges.h>

#include "platform/core/environment.h"
#include "targets/dxr/abi.h"

namespace rayfuzz::dxr {
namespace {

// The headers declare these class identifiers but do not define them.
constexpr GUID debug_class{0xf2352aeb, 0xdd84, 0x49fe, {0xb9, 0x7b, 0xa9, 0xdc, 0xfd, 0xcc, 0x1b, 0x4f}};
constexpr GUID dred_class{0x4a75bbc4, 0x9ff4, 0x4ad8, {0x9f, 0x18, 0xab, 0xae, 0x84, 0xdc, 0x5f, 0xf2}};
constexpr GUID sdk_configuration_class{0x7cda6aca, 0xa03e, 0x49c8, {0x94, 0x58, 0x03, 0x34, 0xd2, 0x0e, 0x07, 0xce}};

DynamicLibrary load_runtime(const std::optional<std::string>& library_name) {
    // Under Wine there are adapters too, so only the created device shows whether the runtime is vkd3d-proton.
    set_default_environment_variable("VKD3D_SHADER_CACHE_PATH", "0");
    set_default_environment_variable("VKD3D_DEBUG", "err");
    if (library_name) {
        if (const auto library = DynamicLibrary::load(*library_name)) return *library;
        throw TargetError("cannot load the D3D12 runtime: " + DynamicLibrary::get_load_error());
    }
    for (const char* name : runtime_names) {
        if (const auto library = DynamicLibrary::load(name)) return *library;
    }
    throw TargetError(fmt::format("no D3D12 runtime: cannot load {}; name one with runtime=LIBRARY",
                                  fmt::join(runtime_names, " or ")));
}

/// The runtime rejects an SDK whose version differs from the requested one, so the version is read from the SDK.
UINT read_sdk_version(const std::filesystem::path& directory) {
    for (const char* name : core_library_names) {
        const std::filesystem::path path = directory / name;
        if (!std::filesystem::exists(path)) continue;
        const std::optional<DynamicLibrary> core = DynamicLibrary::load(path.string());
        if (!core)
            throw TargetError(fmt::format("cannot load {}: {}", path.string(), DynamicLibrary::get_load_error()));
        if (const auto* version = core->find_function<const UINT*>("D3D12SDKVersion")) return *version;
        throw TargetError(path.string() + " does not export D3D12SDKVersion");
    }
    throw TargetError(
        fmt::format("the sdk directory {} has no {}", directory.string(), fmt::join(core_library_names, " or ")));
}

}  // namespace

template <class Function>
Function DeviceFactory::get_function(const char* name) const {
    const auto found = library_.find_function<Function>(name);
    if (found == nullptr) throw TargetError(fmt::format("the D3D12 runtime has no {}", name));
    return found;
}

DeviceFactory::DeviceFactory(const std::optional<std::string>& library_name) : library_(load_runtime(library_name)) {}

// Unlike SetSDKVersion, a device factory needs neither developer mode nor a path relative to the executable.
void DeviceFactory::select_agility_sdk(const std::filesystem::path& directory) {
    const std::filesystem::path absolute_directory = (std::filesystem::absolute(directory) / "").make_preferred();
    const UINT version = read_sdk_version(absolute_directory);
    const auto get_interface = get_function<PFN_D3D12_GET_INTERFACE>("D3D12GetInterface");
    const auto configuration = create_object<ID3D12SDKConfiguration1>(
        {}, "D3D12GetInterface",
        [&](REFIID id, void** out) { return get_interface(sdk_configuration_class, id, out); });
    const std::u8string utf8_directory = absolute_directory.u8string();
    sdk_factory_ = create_object<ID3D12DeviceFactory>({}, "CreateDeviceFactory", [&](REFIID id, void** out) {
        return configuration->CreateDeviceFactory(version, reinterpret_cast<LPCSTR>(utf8_directory.c_str()), id, out);
    });
}

HRESULT DeviceFactory::get_configuration(const GUID& class_id, REFIID interface_id, void** configuration) const {
    const ApiCallScope scope("D3D12GetDebugInterface");
    if (sdk_factory_) return sdk_factory_->GetConfigurationInterface(class_id, interface_id, configuration);
    const auto get_interface = library_.find_function<PFN_D3D12_GET_DEBUG_INTERFACE>("D3D12GetDebugInterface");
    return get_interface == nullptr ? E_NOINTERFACE : get_interface(interface_id, configuration);
}

void DeviceFactory::enable_debug_layer() const {
    const auto debug = create_object<ID3D12Debug>(
        {}, "D3D12GetDebugInterface", [&](REFIID id, void** out) { return get_configuration(debug_class, id, out); });
    RAYFUZZ_CALL_METHOD(*debug, EnableDebugLayer);
}

void DeviceFactory::enable_dred() const {
    void* object = nullptr;
    if (FAILED(get_configuration(dred_class, __uuidof(ID3D12DeviceRemovedExtendedDataSettings), &object))) return;
    const Com<ID3D12DeviceRemovedExtendedDataSettings> settings(
        static_cast<ID3D12DeviceRemovedExtendedDataSettings*>(object));
    RAYFUZZ_CALL_METHOD(*settings, SetAutoBreadcrumbsEnablement, D3D12_DRED_ENABLEMENT_FORCED_ON);
    RAYFUZZ_CALL_METHOD(*settings, SetPageFaultEnablement, D3D12_DRED_ENABLEMENT_FORCED_ON);
}

Com<ID3D12Device5> DeviceFactory::create_device(IUnknown* adapter) const {
    const auto create_system_device = get_function<PFN_D3D12_CREATE_DEVICE>("D3D12CreateDevice");
    return create_object<ID3D12Device5>({}, "D3D12CreateDevice", [&](REFIID id, void** out) {
        const HRESULT result = sdk_factory_ ? sdk_factory_->CreateDevice(adapter, D3D_FEATURE_LEVEL_11_0, id, out)
                                            : create_system_device(adapter, D3D_FEATURE_LEVEL_11_0, id, out);
        constexpr auto dxgi_error_unsupported = static_cast<HRESULT>(0x887A0004);
        return result == dxgi_error_unsupported || result == E_NOINTERFACE ? S_OK : result;
    });
}

Com<ID3DBlob> DeviceFactory::serialize_root_signature(const D3D12_ROOT_SIGNATURE_DESC& description) const {
    const auto serialize = get_function<PFN_D3D12_SERIALIZE_ROOT_SIGNATURE>("D3D12SerializeRootSignature");
    ID3DBlob* bytes = nullptr;
    CallChecker{}.call("D3D12SerializeRootSignature",
                       [&] { return serialize(&description, D3D_ROOT_SIGNATURE_VERSION_1_0, &bytes, nullptr); });
    return Com<ID3DBlob>(bytes);
}

}  // namespace rayfuzz::dxr
