// Loads a D3D12 runtime, optionally with the Agility SDK, and creates its devices.
#pragma once

#include <filesystem>

#include "platform/core/dynamic_library.h"
#include "targets/dxr/com.h"

namespace rayfuzz::dxr {

class DeviceFactory {
public:
    /// Loads `library_name`, or else the system's runtime. Throws TargetError.
    explicit DeviceFactory(const std::optional<std::string>& library_name);

    /// Makes the other methods use the D3D12Core library in `directory`. Throws TargetError.
    void select_agility_sdk(const std::filesystem::path& directory);
    /// Throws TargetError if the debug layer is not installed.
    void enable_debug_layer() const;
    /// Enables DRED breadcrumbs and page fault reports if the runtime has them.
    void enable_dred() const;

    /// Returns null if `adapter` does not support ID3D12Device5. Throws TargetError for any other failure.
    Com<ID3D12Device5> create_device(IUnknown* adapter) const;
    Com<ID3DBlob> serialize_root_signature(const D3D12_ROOT_SIGNATURE_DESC& description) const;

private:
    template <class Function>
    Function get_function(const char* name) const;
    HRESULT get_configuration(const GUID& class_id, REFIID interface_id, void** configuration) const;

    DynamicLibrary library_;
    Com<ID3D12DeviceFactory> sdk_factory_;  ///< Null without the Agility SDK.
};

}  // namespace rayfuzz::dxr
