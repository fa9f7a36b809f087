// OptiX as a gpu::Device. Commands are enqueued on one CUDA stream, which orders them without barriers.
#include "targets/optix/optix_target.h"

#include "targets/optix/cuda_compiler.h"
#include "targets/optix/cuda_emitter.h"
#include "targets/optix/pipeline.h"
#include "targets/optix/structures.h"

namespace rayfuzz::optix {
namespace {

static_assert(OPTIX_ABI_VERSION >= 105, "the target optix needs the headers of OptiX 9.0 or later");

Capabilities get_optix_capabilities() {
    using enum Feature;
    Capabilities capabilities = Capabilities::of({.profile = Profile::dxr, .api = Api::pipeline});
    // OptiX has no equivalent of these.
    capabilities.refused |= {skip_triangles,
                             skip_procedural,
                             coherence_hint,
                             pipeline_skip_triangles,
                             pipeline_skip_procedural,
                             partial_any_hit,
                             indirect_dispatch,
                             library,
                             serialize,
                             micromap_8_bit_indices,
                             micromap_compact,
                             micromap_serialize};
    // Its headers do not define these.
    capabilities.refused |= {inactive_primitive, late_nan, nan_geometry_transform, inverted_box, empty_blas};
    capabilities.refused |= get_transformation_features();
    capabilities.vertex_formats = VertexFormats::between(VertexFormat::r32g32b32_float, VertexFormat::r16g16_snorm);
    return capabilities;
}

OptixShaderBindingTable convert_tables(const gpu::ShaderTables& tables) {
    const auto count_records = [&](const gpu::BufferRange& table) {
        return static_cast<unsigned>(table.size / tables.stride);
    };
    return {.raygenRecord = tables.launch.get_address(),
            .missRecordBase = tables.miss.get_address(),
            .missRecordStrideInBytes = tables.stride,
            .missRecordCount = count_records(tables.miss),
            .hitgroupRecordBase = tables.hit.get_address(),
            .hitgroupRecordStrideInBytes = tables.stride,
            .hitgroupRecordCount = count_records(tables.hit),
            .callablesRecordBase = tables.callable.get_address(),
            .callablesRecordStrideInBytes = tables.stride,
            .callablesRecordCount = count_records(tables.callable)};
}

class OptixDevice final : public gpu::Device {
public:
    explicit OptixDevice(const TargetOptions& options)
        : context_(options.get_number("device").value_or(0), options.get_flag("validate")),
          compiler_(options.get_text("nvrtc")) {
        context_.info.capabilities = get_optix_capabilities();
        for (CudaEvent* event : {&launch_start_, &launch_end_}) context_.cuda.create_event(event, 0);
    }

    const TargetInfo& info() const override { return context_.info; }

    gpu::ProgramSupport get_program_support() const override {
        using enum shaders::ShaderFeature;
        return {.shader_features = {ray_pipeline, geometry_index, position_fetch, micromaps}};
    }

    std::unique_ptr<gpu::Buffer> allocate(gpu::MemoryKind kind, std::uint64_t size) override {
        return memory_.allocate(kind, size);
    }

    gpu::StructureCommands& get_structure_commands(gpu::StructureType /*type*/) override { return structures_; }

    void fill(const gpu::BufferRange& range, std::uint32_t word) override {
        context_.cuda.fill_words(range.get_address(), word, range.size / sizeof word, context_.stream);
    }

    void copy(const gpu::BufferRange& from, const gpu::BufferRange& to) override { memory_.enqueue_copy(from, to); }
    void record_barrier() override {}

    std::unique_ptr<gpu::Pipeline> create_pipeline(const shaders::CompiledProgram& program,
                                                   bool allow_micromaps) override {
        return std::make_unique<LinkedPipeline>(context_, program, compiler_.compile(program.shaders.at(0).source),
                                                allow_micromaps);
    }

    std::uint64_t get_shader_handle(const gpu::Structure& tlas) override {
        return structures_.get_handle(tlas.address);
    }

    void launch(const gpu::Bindings& bindings, std::span<const gpu::Launch> launches) override {
        context_.cuda.record_event(launch_start_, context_.stream);
        for (const gpu::Launch& launch : launches) {
            const LaunchParameters parameters{
                {bindings.script.get_address(), bindings.log.get_address(), bindings.state.get_address()},
                launch.constants};
            const gpu::Address address = arena_.allocate(sizeof parameters).get_address();
            context_.cuda.copy_to_device(address, &parameters, sizeof parameters, context_.stream);
            const OptixShaderBindingTable tables = convert_tables(launch.tables);
            RAYFUZZ_CALL_OPTIX(context_, optixLaunch, static_cast<const LinkedPipeline*>(launch.pipeline)->get_handle(),
                               context_.stream, address, sizeof parameters, &tables, launch.constants.width,
                               launch.constants.height, launch.depth);
        }
        context_.cuda.record_event(launch_end_, context_.stream);
    }

    void submit() override { context_.synchronize(); }
    std::span<const std::byte> read(const gpu::BufferRange& range) override { return range.get_bytes(); }

    std::optional<Seconds> get_launch_time() override {
        float milliseconds = 0;
        context_.cuda.get_elapsed_milliseconds(&milliseconds, launch_start_, launch_end_);
        return Seconds(milliseconds / 1000);
    }

    // This is also the first call of each batch, which may run on another thread than the last one.
    void end_batch() override {
        context_.make_current();
        structures_.end_batch();
        arena_.reset();
    }

private:
    Context context_;
    CudaCompiler compiler_;
    MemoryManager memory_{context_};
    gpu::Arena arena_{*this, gpu::MemoryKind::device};
    StructureBuilder structures_{context_, memory_, arena_};
    CudaEvent launch_start_ = nullptr, launch_end_ = nullptr;
};

}  // namespace
}  // namespace rayfuzz::optix

namespace rayfuzz {

std::unique_ptr<Target> open_optix_target(std::string_view options) {
    const TargetOptions parsed_options(options, {"device", "validate", "nvrtc"});
    return gpu::make_target(std::make_unique<optix::OptixDevice>(parsed_options),
                            {.emit_cuda_sources = optix::emit_cuda_sources});
}

}  // namespace rayfuzz
