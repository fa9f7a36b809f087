// A compiled program on a device, and its launches.
#pragma once

#include <functional>

#include "shaders/compile.h"
#include "targets/gpu/structure_commands.h"

namespace rayfuzz::gpu {

/// A shader identifier or shader group handle.
using ShaderId = std::array<std::byte, 32>;

/// It must be destroyed before its device.
class Pipeline {
public:
    explicit Pipeline(const shaders::CompiledProgram& program)
        : shape(program.shape), record_words(program.host_interface.record_words), group_ids(shape.groups.size()) {}
    virtual ~Pipeline() = default;

    bool is_ray_tracing_pipeline() const { return shape.launch_stage == ShaderStage::ray_generation; }
    /// Returns true if a launch has one TLAS, and so traces the rays of one scene.
    bool binds_single_tlas() const {
        return shape.tlas_binding == shaders::TlasBinding::descriptor ||
               shape.tlas_binding == shaders::TlasBinding::root_descriptor;
    }

    shaders::PipelineShape shape;
    std::vector<std::uint32_t> record_words;
    std::vector<ShaderId> group_ids;         ///< For each of `shape.groups`.
    ShaderId null_miss_id{}, null_hit_id{};  ///< All zeros, except in OptiX.
};

/// One shader of a shader group.
struct GroupShader {
    ShaderStage stage = ShaderStage::ray_generation;
    std::string entry_point;
};

/// Returns the shaders that `group` of `program` has.
std::vector<GroupShader> get_group_shaders(const shaders::CompiledProgram& program, const shaders::ShaderGroup& group);

/// Returns true if the program asks for an explicit stack size, or if the default size may be too small for it.
bool needs_explicit_stack_size(const shaders::PipelineShape& shape);

/// Returns the stack size in bytes of the deepest possible call chain. `get_shader_stack_size` takes a group index.
std::uint64_t compute_stack_size(const shaders::CompiledProgram& program,
                                 const std::function<std::uint64_t(std::uint32_t, ShaderStage)>& get_shader_stack_size);

struct ShaderTables {
    BufferRange launch, miss, hit, callable;
    std::uint32_t stride = 0;
};

struct Launch {
    const Pipeline* pipeline = nullptr;
    shaders::LaunchConstants constants;
    std::uint32_t depth = 1;
    ShaderTables tables;   ///< Only for a ray tracing pipeline.
    BufferRange indirect;  ///< Upload memory for the arguments, if the dispatch is to be indirect.
    Structure tlas;        ///< That of the first scene.

    std::uint32_t count_workgroups_along_x() const {
        return (constants.width + pipeline->shape.workgroup_size - 1) / pipeline->shape.workgroup_size;
    }
};

}  // namespace rayfuzz::gpu
