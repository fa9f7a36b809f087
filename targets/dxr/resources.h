// The root signatures and descriptors through which shaders reach their buffers and TLAS.
#pragma once

#include "targets/dxr/runtime.h"

namespace rayfuzz::dxr {

class ShaderResources {
public:
    explicit ShaderResources(const Runtime& runtime);

    ID3D12RootSignature* get_root_signature(shaders::TlasBinding tlas_binding) const {
        return root_signatures_.at(tlas_binding).get();
    }

    /// Writes the next descriptor of the heap, and returns its index.
    std::uint32_t add_tlas_descriptor(gpu::Address tlas);
    /// Frees every descriptor except the first, which is the null TLAS.
    void reset_descriptors();

    /// Sets the root signature and root arguments of `launch`.
    void bind(ID3D12GraphicsCommandList& commands, const gpu::Bindings& bindings, const gpu::Launch& launch) const;

private:
    const Runtime& runtime_;
    std::map<shaders::TlasBinding, Com<ID3D12RootSignature>> root_signatures_;
    Com<ID3D12DescriptorHeap> heap_;
    std::size_t descriptor_size_;
    std::vector<gpu::Address> descriptor_addresses_;
};

}  // namespace rayfuzz::dxr
