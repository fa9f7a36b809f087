// The abstraction over Vulkan and D3D12 that the rest of this directory uses.
#pragma once

#include <memory>

#include "targets/gpu/pipeline.h"
#include "targets/target.h"

namespace rayfuzz::gpu {

struct Bindings {
    BufferRange script, log, state;
};

/// The optional parts of programs that a device can run.
struct ProgramSupport {
    shaders::ShaderFeatures shader_features;
    bool has_libraries = false;
    bool has_additions = false;
    bool has_root_descriptors = false;
    std::uint32_t max_recursion_depth = 31;
};

/// A GPU needs many scenes per submission for throughput. On a software driver, smaller batches make a crash cheaper.
constexpr std::uint32_t get_batch_scene_count(bool is_software) {
    return is_software ? 32 : 256;
}

/// Returns `bytes` as lower-case hexadecimal digits, for `TargetInfo::device_id`.
std::string format_device_id(std::span<const std::byte> bytes);

/// Commands are recorded, and run at `submit`. Every method throws on failure.
class Device {
public:
    virtual ~Device() = default;

    /// The capabilities need only list what the device refuses. `make_target` adds the features after protocol 1.
    virtual const TargetInfo& info() const = 0;
    virtual ProgramSupport get_program_support() const = 0;
    virtual std::unique_ptr<Buffer> allocate(MemoryKind memory, std::uint64_t size) = 0;
    virtual StructureCommands& get_structure_commands(StructureType type) = 0;

    virtual void fill(const BufferRange& range, std::uint32_t word) = 0;
    virtual void copy(const BufferRange& from, const BufferRange& to) = 0;
    /// Makes the writes of all earlier commands visible to all later commands.
    virtual void record_barrier() = 0;

    virtual std::unique_ptr<Pipeline> create_pipeline(const shaders::CompiledProgram& program,
                                                      bool allow_micromaps) = 0;
    /// Returns the value by which shaders refer to `tlas`. It is valid until `end_batch`.
    virtual std::uint64_t get_shader_handle(const Structure& tlas) = 0;
    /// Is called at most once between two calls of `submit`. `launches` is not empty.
    virtual void launch(const Bindings& bindings, std::span<const Launch> launches) = 0;

    /// Runs the recorded commands and waits for them.
    virtual void submit() = 0;
    /// Returns the contents of `range` in readback memory. They are valid until the next call of `read` or `copy`.
    virtual std::span<const std::byte> read(const BufferRange& range) = 0;
    /// Returns the device's execution time for the last submitted `launch`, if the device has timestamps.
    virtual std::optional<Seconds> get_launch_time() = 0;
    virtual void end_batch() = 0;
};

struct TargetSettings {
    /// Create each batch's pipelines and execute nothing. A device that does not execute commands implies this.
    bool compile_only = false;
    shaders::Compiler compiler = shaders::Compiler::glslang;
    /// If set, it replaces `compiler`. A CompiledProgram then has only CUDA sources, which the device compiles.
    std::vector<shaders::ShaderSource> (*emit_cuda_sources)(const shaders::ShaderProgram&) = nullptr;
};

std::unique_ptr<Target> make_target(std::unique_ptr<Device> device, const TargetSettings& settings = {});

}  // namespace rayfuzz::gpu
