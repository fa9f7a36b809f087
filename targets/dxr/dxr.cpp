#include "targets/dxr/dxr.h"

#include <cstring>

#include "targets/dxr/pipeline.h"
#include "targets/dxr/resources.h"
#include "targets/dxr/structures.h"
#include "targets/gpu/driver_environment.h"

namespace rayfuzz {
namespace dxr {
namespace {

/// Microsoft's runtime rejects any other shader, which must not become a finding about the driver.
void require_signed_shaders(const shaders::CompiledProgram& program) {
    for (const shaders::CompiledShader& shader : program.shaders) {
        // The hash of a DXIL container is zero if it is unsigned, and has only 0x02 bytes for a preview Shader Model.
        const auto hash = std::span(shader.code).subspan(1, 4);
        if (std::ranges::count(hash, 0U) == 4 || std::ranges::count(hash, 0x02020202U) == 4)
            throw std::runtime_error(
                "dxc produced unsigned or preview DXIL; install a newer DXC, or use --exclude programs");
    }
}

class DxrDevice final : public gpu::Device {
public:
    explicit DxrDevice(const Settings& settings) : runtime_(settings) {
        const D3D12_QUERY_HEAP_DESC timestamps{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 2};
        timestamp_heap_ = create_object<ID3D12QueryHeap>(
            runtime_.checker, "CreateQueryHeap",
            [&](REFIID id, void** out) { return runtime_.device->CreateQueryHeap(&timestamps, id, out); });
    }

    const TargetInfo& info() const override { return runtime_.info; }
    gpu::ProgramSupport get_program_support() const override { return runtime_.program_support; }

    std::unique_ptr<gpu::Buffer> allocate(gpu::MemoryKind memory, std::uint64_t size) override {
        return queue_.allocate(memory, size);
    }

    gpu::StructureCommands& get_structure_commands(gpu::StructureType /*type*/) override { return structures_; }
    void fill(const gpu::BufferRange& range, std::uint32_t word) override { queue_.fill(range, word); }
    void copy(const gpu::BufferRange& from, const gpu::BufferRange& to) override { queue_.copy(from, to); }

    void record_barrier() override {
        const D3D12_RESOURCE_BARRIER uav_barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV};
        RAYFUZZ_CALL_METHOD(queue_.get_commands(), ResourceBarrier, 1, &uav_barrier);
    }

    std::unique_ptr<gpu::Pipeline> create_pipeline(const shaders::CompiledProgram& program,
                                                   bool allow_micromaps) override {
        if (!runtime_.abi.is_vkd3d()) require_signed_shaders(program);
        ID3D12RootSignature* root_signature = resources_.get_root_signature(program.shape.tlas_binding);
        std::unique_ptr<Pipeline> pipeline =
            program.shape.launch_stage == ShaderStage::ray_generation
                ? create_ray_tracing_pipeline(runtime_, program, root_signature, allow_micromaps)
                : create_query_pipeline(runtime_, program, root_signature);
        runtime_.checker.require_no_device_error();
        return pipeline;
    }

    std::uint64_t get_shader_handle(const gpu::Structure& tlas) override {
        return resources_.add_tlas_descriptor(tlas.address);
    }

    void launch(const gpu::Bindings& bindings, std::span<const gpu::Launch> launches) override {
        ID3D12GraphicsCommandList4& commands = queue_.get_commands();
        const D3D12_RESOURCE_STATES shader_input =
            D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
        queue_.prepare_access(bindings.script, shader_input);
        queue_.prepare_access(bindings.log, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
        queue_.prepare_access(bindings.state, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
        RAYFUZZ_CALL_METHOD(commands, EndQuery, timestamp_heap_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 0);
        for (const gpu::Launch& next_launch : launches) {
            const auto& pipeline = *static_cast<const Pipeline*>(next_launch.pipeline);
            if (pipeline.is_ray_tracing_pipeline()) queue_.prepare_access(next_launch.tables.hit, shader_input);
            resources_.bind(commands, bindings, next_launch);
            pipeline.record_launch(commands, next_launch);
        }
        RAYFUZZ_CALL_METHOD(commands, EndQuery, timestamp_heap_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 1);
        queue_.prepare_access(get_timestamp_range(), D3D12_RESOURCE_STATE_COPY_DEST);
        RAYFUZZ_CALL_METHOD(commands, ResolveQueryData, timestamp_heap_.get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, 2,
                            get_buffer(get_timestamp_range()).resource.get(), 0);
    }

    void submit() override { queue_.submit(); }
    std::span<const std::byte> read(const gpu::BufferRange& range) override { return queue_.read(range); }

    std::optional<Seconds> get_launch_time() override {
        const std::uint64_t ticks_per_second = queue_.get_timestamp_frequency();
        if (ticks_per_second == 0) return std::nullopt;
        Timestamps ticks{};
        std::memcpy(ticks.data(), read(get_timestamp_range()).data(), sizeof ticks);
        return Seconds(static_cast<double>(ticks[1] - ticks[0]) / static_cast<double>(ticks_per_second));
    }

    void end_batch() override { resources_.reset_descriptors(); }

private:
    using Timestamps = std::array<std::uint64_t, 2>;

    gpu::BufferRange get_timestamp_range() const { return {timestamp_readback_.get(), 0, sizeof(Timestamps)}; }

    Runtime runtime_;
    Queue queue_{runtime_};
    ShaderResources resources_{runtime_};
    Structures structures_{runtime_, queue_};
    Com<ID3D12QueryHeap> timestamp_heap_;
    std::unique_ptr<gpu::Buffer> timestamp_readback_ = queue_.allocate(gpu::MemoryKind::readback, sizeof(Timestamps));
};

}  // namespace
}  // namespace dxr

std::unique_ptr<Target> open_dxr_target(Api api, std::string_view options,
                                        const std::function<std::string()>& select_driver) {
    const TargetOptions parsed_options(options, {"runtime", "sdk", "device", "driver", "debug", "compile_only"});
    const dxr::Settings settings{api,
                                 parsed_options.get_text("runtime"),
                                 parsed_options.get_text("sdk"),
                                 parsed_options.get_number("device"),
                                 parsed_options.get_flag("debug"),
                                 select_driver};
    const gpu::TargetSettings target_settings{parsed_options.get_flag("compile_only"), shaders::Compiler::dxc};
    if (const auto driver = parsed_options.get_text("driver")) gpu::select_vulkan_driver(*driver);
    return gpu::make_target(std::make_unique<dxr::DxrDevice>(settings), target_settings);
}

}  // namespace rayfuzz
