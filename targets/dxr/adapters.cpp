#include "targets/dxr/adapters.h"

#include <filesystem>

#include <vulkan/vulkan_core.h>

#include "platform/core/dynamic_library.h"
#include "targets/dxr/abi.h"
#include "targets/gpu/device.h"

#ifdef _WIN32
#include <dxgi.h>
#endif

namespace rayfuzz::dxr {
namespace {

std::string format_driver_version(std::uint64_t version) {
    return fmt::format("driver {}.{}.{}.{}", version >> 48, version >> 32 & 0xFFFF, version >> 16 & 0xFFFF,
                       version & 0xFFFF);
}

template <class Id>
std::string format_adapter_id(const Id& id) {
    return gpu::format_device_id(std::as_bytes(std::span(&id, 1)));
}

}  // namespace

/// The first methods of vkd3d-proton's ID3D12DXVKInteropDevice. It must have external linkage: otherwise GCC infers
/// that no class implements it, and compiles each call as unreachable.
struct InteropDevice : IUnknown {
    static constexpr GUID id{0x39da4e09, 0xbd1c, 0x4198, {0x9f, 0xae, 0x86, 0xbb, 0xe3, 0xbe, 0x41, 0xfd}};

    virtual void unused_0() = 0;
    virtual void unused_1() = 0;
    virtual void unused_2() = 0;
    virtual void unused_3() = 0;
    virtual HRESULT STDMETHODCALLTYPE get_vulkan_handles(VkInstance* instance, VkPhysicalDevice* physical,
                                                         VkDevice* device) = 0;
};

#ifdef _WIN32
std::vector<Adapter> list_adapters() {
    const auto factory = create_object<IDXGIFactory1>({}, "CreateDXGIFactory1", CreateDXGIFactory1);
    const ApiCallScope scope("EnumAdapters1");
    std::vector<Adapter> adapters;
    for (IDXGIAdapter1* found = nullptr;
         SUCCEEDED(factory->EnumAdapters1(static_cast<UINT>(adapters.size()), &found));) {
        DXGI_ADAPTER_DESC1 description{};
        LARGE_INTEGER version{};
        found->GetDesc1(&description);
        found->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version);
        // DXGI has no flag for integrated GPUs. They report little dedicated memory.
        constexpr std::uint64_t min_discrete_memory_bytes = std::uint64_t{3} << 30;
        // Where the Basic Render Driver is the primary adapter, it lacks the software flag.
        const bool is_software = (description.Flags & DXGI_ADAPTER_FLAG_SOFTWARE) != 0 ||
                                 (description.VendorId == 0x1414 && description.DeviceId == 0x8C);
        const gpu::AdapterKind kind = is_software ? gpu::AdapterKind::software
                                      : description.DedicatedVideoMemory >= min_discrete_memory_bytes
                                          ? gpu::AdapterKind::discrete
                                          : gpu::AdapterKind::integrated;
        adapters.push_back({Com<IUnknown>(found), std::filesystem::path(description.Description).string(),
                            format_driver_version(version.QuadPart), description.VendorId, kind,
                            format_adapter_id(description.AdapterLuid)});
    }
    return adapters;
}
#else
std::vector<Adapter> list_adapters() {
    const std::optional<DynamicLibrary> library = DynamicLibrary::load("libdxcore.so");
    if (!library) return {};
    const auto factory = create_object<IDXCoreAdapterFactory>(
        {}, "DXCoreCreateAdapterFactory",
        library->find_function<HRESULT (*)(REFIID, void**)>("DXCoreCreateAdapterFactory"));
    // DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS, which the headers declare but do not define.
    constexpr GUID graphics{0x0c9ece4d, 0x2f6e, 0x4f01, {0x8c, 0x96, 0xe8, 0x9e, 0x33, 0x1b, 0x47, 0xb1}};
    const auto list = create_object<IDXCoreAdapterList>({}, "CreateAdapterList", [&](REFIID id, void** out) {
        return factory->CreateAdapterList(1, &graphics, id, out);
    });
    const ApiCallScope scope("GetAdapter");
    std::vector<Adapter> adapters;
    for (std::uint32_t i = 0; i < list->GetAdapterCount(); ++i) {
        auto found = create_object<IDXCoreAdapter>({}, "GetAdapter",
                                                   [&](REFIID id, void** out) { return list->GetAdapter(i, id, out); });
        std::array<char, 256> name{};
        std::uint64_t version = 0;
        DXCoreHardwareID hardware{};
        LUID luid{};
        bool is_hardware = true;
        bool is_integrated = false;
        found->GetProperty(DXCoreAdapterProperty::DriverDescription, name.size() - 1, name.data());
        found->GetProperty(DXCoreAdapterProperty::DriverVersion, &version);
        found->GetProperty(DXCoreAdapterProperty::HardwareID, &hardware);
        found->GetProperty(DXCoreAdapterProperty::InstanceLuid, &luid);
        found->GetProperty(DXCoreAdapterProperty::IsHardware, &is_hardware);
        found->GetProperty(DXCoreAdapterProperty::IsIntegrated, &is_integrated);
        const gpu::AdapterKind kind = !is_hardware    ? gpu::AdapterKind::software
                                      : is_integrated ? gpu::AdapterKind::integrated
                                                      : gpu::AdapterKind::discrete;
        adapters.push_back({std::move(found), name.data(), format_driver_version(version), hardware.vendorID, kind,
                            format_adapter_id(luid)});
    }
    return adapters;
}
#endif

std::optional<Adapter> find_vkd3d_adapter(ID3D12Device& device) {
    const auto interop = query_interface<InteropDevice>(device, InteropDevice::id);
    if (!interop) return std::nullopt;
    VkInstance instance = nullptr;
    VkPhysicalDevice physical = nullptr;
    VkDevice logical = nullptr;
    CallChecker{}.call("GetVulkanHandles", [&] { return interop->get_vulkan_handles(&instance, &physical, &logical); });
    const std::optional<DynamicLibrary> loader = DynamicLibrary::load(vulkan_loader_name);
    if (!loader) return Adapter{.driver = "vkd3d-proton"};

    const auto get_function = loader->find_function<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
    const ApiCallScope scope("vkGetPhysicalDeviceProperties2");
    VkPhysicalDeviceIDProperties identifiers{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
                                            .pNext = &identifiers};
    VkPhysicalDeviceProperties2 all{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    reinterpret_cast<PFN_vkGetPhysicalDeviceProperties2>(get_function(instance, "vkGetPhysicalDeviceProperties2"))(
        physical, &all);
    return Adapter{nullptr,
                   all.properties.deviceName,
                   fmt::format("vkd3d-proton on {} {}", driver.driverName, driver.driverInfo),
                   all.properties.vendorID,
                   all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? gpu::AdapterKind::software
                                                                            : gpu::AdapterKind::discrete,
                   format_adapter_id(identifiers.deviceUUID)};
}

}  // namespace rayfuzz::dxr
