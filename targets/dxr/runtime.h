// A D3D12 device that supports ray tracing, and its capabilities.
#pragma once

#include <functional>

#include "targets/dxr/abi.h"
#include "targets/dxr/adapters.h"
#include "targets/dxr/device_factory.h"
#include "targets/gpu/device.h"

namespace rayfuzz::dxr {

struct Settings {
    Api api = Api::pipeline;
    std::optional<std::string> library;
    std::optional<std::string> sdk_directory;
    std::optional<std::uint32_t> device;
    bool debug = false;
    std::function<std::string()> select_vulkan_fallback;
};

class Runtime {
public:
    /// Selects a GPU that supports `settings.api`, preferably a discrete one, or else WARP. Throws TargetError.
    explicit Runtime(const Settings& settings);
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;

    Com<ID3D12RootSignature> create_root_signature(const D3D12_ROOT_SIGNATURE_DESC& description) const;

    Com<ID3D12Device5> device;
    Com<ID3D12CommandSignature> indirect_signature;  ///< Null below tier 1.1.
    CallChecker checker;
    Abi abi;
    bool has_tier_1_1 = false;
    gpu::ProgramSupport program_support;
    TargetInfo info;

private:
    /// Sets the public members. If the adapter is unsuitable, returns what it lacks.
    std::optional<std::string> create_device(const Settings& settings, const Adapter& selected_adapter);
    void create_indirect_signature();
    void fill_capabilities(Api api);

    DeviceFactory factory_;
    Com<ID3D12InfoQueue> debug_messages_;
};

}  // namespace rayfuzz::dxr
