// Creates the compute and graphics pipelines that run ray queries, and records their launches.
#include "targets/dxr/pipeline.h"

namespace rayfuzz::dxr {
namespace {

/// Returns null bytecode if the program has no shader of `stage`.
D3D12_SHADER_BYTECODE find_stage_bytecode(const shaders::CompiledProgram& program, ShaderStage stage) {
    for (const std::string& name : program.shape.stages) {
        const shaders::CompiledEntryPoint& entry_point = program.entry_points.at(name);
        if (entry_point.stage == stage) return get_bytecode(program.shaders[entry_point.shader_index]);
    }
    return {};
}

class ComputePipeline final : public Pipeline {
public:
    ComputePipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                    ID3D12RootSignature* root_signature)
        : Pipeline(program) {
        const D3D12_COMPUTE_PIPELINE_STATE_DESC description{.pRootSignature = root_signature,
                                                            .CS = find_stage_bytecode(program, ShaderStage::compute)};
        state_ = create_object<ID3D12PipelineState>(
            runtime.checker, "CreateComputePipelineState",
            [&](REFIID id, void** out) { return runtime.device->CreateComputePipelineState(&description, id, out); });
    }

    void record_launch(ID3D12GraphicsCommandList4& commands, const gpu::Launch& launch) const override {
        RAYFUZZ_CALL_METHOD(commands, SetPipelineState, state_.get());
        RAYFUZZ_CALL_METHOD(commands, Dispatch, launch.count_workgroups_along_x(), launch.constants.height,
                            launch.depth);
    }

private:
    Com<ID3D12PipelineState> state_;
};

/// Draws without render targets: one point for each ray, or one triangle that covers a pixel for each ray.
class GraphicsPipeline final : public Pipeline {
public:
    GraphicsPipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                     ID3D12RootSignature* root_signature)
        : Pipeline(program) {
        const D3D12_GRAPHICS_PIPELINE_STATE_DESC description{
            .pRootSignature = root_signature,
            .VS = find_stage_bytecode(program, ShaderStage::vertex),
            .PS = find_stage_bytecode(program, ShaderStage::fragment),
            .SampleMask = UINT_MAX,
            .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID, .CullMode = D3D12_CULL_MODE_NONE},
            .PrimitiveTopologyType =
                launches_fragments() ? D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE : D3D12_PRIMITIVE_TOPOLOGY_TYPE_POINT,
            .SampleDesc = {1, 0}};
        state_ = create_object<ID3D12PipelineState>(
            runtime.checker, "CreateGraphicsPipelineState",
            [&](REFIID id, void** out) { return runtime.device->CreateGraphicsPipelineState(&description, id, out); });
    }

    void record_launch(ID3D12GraphicsCommandList4& commands, const gpu::Launch& launch) const override {
        const D3D12_RECT area = launches_fragments() ? D3D12_RECT{0, 0, static_cast<LONG>(launch.constants.width),
                                                                  static_cast<LONG>(launch.constants.height)}
                                                     : D3D12_RECT{0, 0, 1, 1};
        const D3D12_VIEWPORT viewport{0, 0, static_cast<float>(area.right), static_cast<float>(area.bottom), 0, 1};
        RAYFUZZ_CALL_METHOD(commands, SetPipelineState, state_.get());
        RAYFUZZ_CALL_METHOD(commands, RSSetViewports, 1, &viewport);
        RAYFUZZ_CALL_METHOD(commands, RSSetScissorRects, 1, &area);
        RAYFUZZ_CALL_METHOD(
            commands, IASetPrimitiveTopology,
            launches_fragments() ? D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST : D3D_PRIMITIVE_TOPOLOGY_POINTLIST);
        RAYFUZZ_CALL_METHOD(commands, DrawInstanced, launches_fragments() ? 3 : launch.constants.width, 1, 0, 0);
    }

private:
    bool launches_fragments() const { return shape.launch_stage == ShaderStage::fragment; }

    Com<ID3D12PipelineState> state_;
};

}  // namespace

std::unique_ptr<Pipeline> create_query_pipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                                                ID3D12RootSignature* root_signature) {
    if (program.shape.launch_stage == ShaderStage::compute)
        return std::make_unique<ComputePipeline>(runtime, program, root_signature);
    return std::make_unique<GraphicsPipeline>(runtime, program, root_signature);
}

}  // namespace rayfuzz::dxr
