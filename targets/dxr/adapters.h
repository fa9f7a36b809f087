// Enumerates and describes adapters.
#pragma once

#include "targets/dxr/com.h"
#include "targets/gpu/adapter_selection.h"

namespace rayfuzz::dxr {

struct Adapter {
    Com<IUnknown> handle;  ///< Null for the runtime's default adapter.
    std::string device = "unnamed adapter";
    std::string driver;
    std::uint32_t vendor = 0;
    gpu::AdapterKind kind = gpu::AdapterKind::discrete;
    std::string id;  ///< The LUID, or the UUID of a Vulkan device.
};

/// Returns the adapters that DXGI lists on Windows, or DXCore in WSL. The list is empty elsewhere.
std::vector<Adapter> list_adapters();

/// Describes the Vulkan device that `device` runs on. Returns nothing if the runtime is not vkd3d-proton.
std::optional<Adapter> find_vkd3d_adapter(ID3D12Device& device);

}  // namespace rayfuzz::dxr
