// Creates a ray tracing state object with its collections and additions, and records its launches.
#include <cstring>

#include "targets/dxr/queue.h"
#include "targets/dxr/subobjects.h"

namespace rayfuzz::dxr {
namespace {

/// Returns what GetShaderStackSize needs after the name of a group, to select its shader of `stage`.
std::string_view get_stack_size_suffix(ShaderStage stage) {
    switch (stage) {
        case ShaderStage::intersection: return "::intersection";
        case ShaderStage::any_hit: return "::anyhit";
        case ShaderStage::closest_hit: return "::closesthit";
        default: return "";
    }
}

class RayTracingPipeline final : public Pipeline {
public:
    RayTracingPipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                       ID3D12RootSignature* root_signature, bool allow_micromaps)
        : Pipeline(program), runtime_(runtime) {
        const D3D12_ROOT_PARAMETER record{.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS,
                                          .Constants = {0, 2, std::max(static_cast<UINT>(record_words.size()), 1U)}};
        local_signature_ = runtime.create_root_signature(
            {.NumParameters = 1, .pParameters = &record, .Flags = D3D12_ROOT_SIGNATURE_FLAG_LOCAL_ROOT_SIGNATURE});
        const bool has_additions = std::ranges::any_of(shape.libraries, &shaders::PipelineLibrary::is_addition);
        create_state_objects(program, {root_signature, local_signature_.get(), allow_micromaps, has_additions});

        const auto properties = query_interface<ID3D12StateObjectProperties>(*state_objects_.back());
        if (!properties) runtime.checker.throw_error("the state object has no ID3D12StateObjectProperties");
        read_identifiers(program, *properties);
        // An addition keeps the stack size of the state object that it extends.
        if (has_additions || gpu::needs_explicit_stack_size(shape)) set_stack_size(program, *properties);
    }

    void record_launch(ID3D12GraphicsCommandList4& commands, const gpu::Launch& launch) const override {
        const gpu::ShaderTables& tables = launch.tables;
        const auto get_region = [&](const gpu::BufferRange& table) {
            return D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE{table.get_address(), table.size, tables.stride};
        };
        const D3D12_DISPATCH_RAYS_DESC rays{{tables.launch.get_address(), tables.launch.size},
                                            get_region(tables.miss),
                                            get_region(tables.hit),
                                            get_region(tables.callable),
                                            launch.constants.width,
                                            launch.constants.height,
                                            launch.depth};
        RAYFUZZ_CALL_METHOD(commands, SetPipelineState1, state_objects_.back().get());
        if (launch.indirect.buffer == nullptr) {
            RAYFUZZ_CALL_METHOD(commands, DispatchRays, &rays);
        } else {
            std::memcpy(launch.indirect.get_bytes().data(), &rays, sizeof rays);
            RAYFUZZ_CALL_METHOD(commands, ExecuteIndirect, runtime_.indirect_signature.get(), 1,
                                get_buffer(launch.indirect).resource.get(), launch.indirect.offset, nullptr, 0);
        }
    }

private:
    // Collections cannot be nested, so the pipeline imports all of them.
    void create_state_objects(const shaders::CompiledProgram& program, const StateObjectSettings& settings) {
        SubobjectList pipeline(runtime_, program, settings, std::nullopt);
        std::vector<std::uint32_t> additions;
        for (std::uint32_t i = 0; i < shape.libraries.size(); ++i) {
            if (std::ranges::count(shape.groups, i, &shaders::ShaderGroup::library) == 0) continue;
            if (shape.libraries[i].is_addition) {
                additions.push_back(i);
            } else {
                create_state_object(SubobjectList(runtime_, program, settings, i), D3D12_STATE_OBJECT_TYPE_COLLECTION);
                pipeline.add_collection(state_objects_.back().get());
            }
        }
        create_state_object(pipeline, D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE);
        for (const std::uint32_t library : additions)
            extend_pipeline(SubobjectList(runtime_, program, settings, library));
    }

    void create_state_object(const SubobjectList& subobjects, D3D12_STATE_OBJECT_TYPE type) {
        const D3D12_STATE_OBJECT_DESC description = subobjects.get_description(type);
        state_objects_.push_back(create_object<ID3D12StateObject>(
            runtime_.checker, "CreateStateObject",
            [&](REFIID id, void** out) { return runtime_.device->CreateStateObject(&description, id, out); }));
    }

    void extend_pipeline(const SubobjectList& subobjects) {
        const D3D12_STATE_OBJECT_DESC addition =
            subobjects.get_description(D3D12_STATE_OBJECT_TYPE_RAYTRACING_PIPELINE);
        state_objects_.push_back(
            create_object<ID3D12StateObject>(runtime_.checker, "AddToStateObject", [&](REFIID id, void** out) {
                return query_interface<ID3D12Device7>(*runtime_.device)
                    ->AddToStateObject(&addition, state_objects_.back().get(), id, out);
            }));
    }

    void read_identifiers(const shaders::CompiledProgram& program, ID3D12StateObjectProperties& properties) {
        WideStrings names(runtime_.abi);
        for (std::uint32_t i = 0; i < group_ids.size(); ++i) {
            const LPCWSTR name = names.convert(get_group_export_name(program, i));
            const ApiCallScope scope("GetShaderIdentifier");
            const void* bytes = properties.GetShaderIdentifier(name);
            if (bytes == nullptr)
                runtime_.checker.throw_error("the state object has no identifier for one of its shaders");
            std::memcpy(group_ids[i].data(), bytes, sizeof(gpu::ShaderId));
        }
    }

    void set_stack_size(const shaders::CompiledProgram& program, ID3D12StateObjectProperties& properties) const {
        WideStrings names(runtime_.abi);
        const std::uint64_t size = gpu::compute_stack_size(program, [&](std::uint32_t group, ShaderStage stage) {
            const LPCWSTR name =
                names.convert(get_group_export_name(program, group).append(get_stack_size_suffix(stage)));
            const ApiCallScope scope("GetShaderStackSize");
            const UINT64 shader_size = properties.GetShaderStackSize(name);
            if (shader_size >= UINT32_MAX)
                runtime_.checker.throw_error("the state object has no stack size for one of its shaders");
            return shader_size;
        });
        RAYFUZZ_CALL_METHOD(properties, SetPipelineStackSize, size);
    }

    const Runtime& runtime_;
    Com<ID3D12RootSignature> local_signature_;
    std::vector<Com<ID3D12StateObject>> state_objects_;  ///< The last is the complete pipeline.
};

}  // namespace

std::unique_ptr<Pipeline> create_ray_tracing_pipeline(const Runtime& runtime, const shaders::CompiledProgram& program,
                                                      ID3D12RootSignature* root_signature, bool allow_micromaps) {
    return std::make_unique<RayTracingPipeline>(runtime, program, root_signature, allow_micromaps);
}

}  // namespace rayfuzz::dxr
