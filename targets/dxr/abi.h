// The ABI differences between D3D12 runtimes. vkd3d-proton keeps the Windows conventions on Linux, while
// DirectX-Headers there describes WSL's runtime.
#pragma once

#include <deque>
#include <string>

#include "targets/dxr/com.h"

namespace rayfuzz::dxr {

#ifdef _WIN32
inline constexpr std::array runtime_names{"d3d12.dll"};
inline constexpr std::array core_library_names{"D3D12Core.dll"};
inline constexpr const char* vulkan_loader_name = "winevulkan.dll";
#else
inline constexpr std::array runtime_names{"libd3d12.so", "libvkd3d-proton-d3d12.so"};
inline constexpr std::array core_library_names{"libd3d12core.so", "libvkd3d-proton-d3d12core.so"};
inline constexpr const char* vulkan_loader_name = "libvulkan.so.1";
#endif

class Abi {
public:
    explicit Abi(bool is_vkd3d = false) : is_vkd3d_(is_vkd3d) {}

    bool is_vkd3d() const { return is_vkd3d_; }

    D3D12_CPU_DESCRIPTOR_HANDLE get_cpu_heap_start(ID3D12DescriptorHeap& heap) const {
        const ApiCallScope scope("GetCPUDescriptorHandleForHeapStart");
        return call_for_struct<D3D12_CPU_DESCRIPTOR_HANDLE>(heap, 9);
    }
    D3D12_GPU_DESCRIPTOR_HANDLE get_gpu_heap_start(ID3D12DescriptorHeap& heap) const {
        const ApiCallScope scope("GetGPUDescriptorHandleForHeapStart");
        return call_for_struct<D3D12_GPU_DESCRIPTOR_HANDLE>(heap, 10);
    }

private:
    /// WSL returns a small struct by value, and the other runtimes return it through a pointer.
    template <class Result>
    Result call_for_struct(IUnknown& object, std::size_t slot) const {
        void* method = (*reinterpret_cast<void***>(&object))[slot];
        constexpr bool has_windows_abi = sizeof(WCHAR) == 2;
        if (!has_windows_abi && !is_vkd3d_) return reinterpret_cast<Result (*)(void*)>(method)(&object);
        Result result{};
        reinterpret_cast<Result* (*)(void*, Result*)>(method)(&object, &result);
        return result;
    }

    bool is_vkd3d_;
};

class WideStrings {
public:
    explicit WideStrings(Abi abi) : abi_(abi) {}

    /// Converts the ASCII `name` to the runtime's wide characters. The result lives as long as this object.
    LPCWSTR convert(std::string_view name) {
        if (abi_.is_vkd3d()) return reinterpret_cast<LPCWSTR>(utf16_.emplace_back(name.begin(), name.end()).c_str());
        return native_.emplace_back(name.begin(), name.end()).c_str();
    }

private:
    Abi abi_;
    std::deque<std::u16string> utf16_;
    std::deque<std::wstring> native_;
};

}  // namespace rayfuzz::dxr
