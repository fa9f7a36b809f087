// What state objects and pipeline states have in common.
#pragma once

#include "targets/dxr/runtime.h"

namespace rayfuzz::dxr {

class Pipeline : public gpu::Pipeline {
public:
    using gpu::Pipeline::Pipeline;

    /// Records the commands that bind this pipeline and run `launch`. Its root arguments must be set.
    virtual void record_launch(ID3D12GraphicsCommandList4& commands, const gpu::Launch& launch) const = 0;
};

inline D3D12_SHADER_BYTECODE get_bytecode(const shaders::CompiledShader& shader) {
    return {shader.code.data(), shader.code.size() * sizeof(std::uint32_t)};
}

std::unique_ptr<Pipeline> create_ray_tracing_pipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                                                      ID3D12RootSignature* root_signature, bool allow_micromaps);

/// Creates a compute or graphics pipeline.
std::unique_ptr<Pipeline> create_query_pipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                                                ID3D12RootSignature* root_signature);

}  // namespace rayfuzz::dxr
