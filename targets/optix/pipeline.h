#pragma once

#include "targets/gpu/pipeline.h"
#include "targets/optix/context.h"

namespace rayfuzz::optix {

/// The module, the program groups and the pipeline of one program.
class LinkedPipeline final : public gpu::Pipeline {
public:
    /// `code` is the OptiX-IR of `program`.
    LinkedPipeline(Context& context, const shaders::CompiledProgram& program, const std::string& code,
                   bool allow_micromaps);

    OptixPipeline get_handle() const { return pipeline_.get(); }

private:
    /// Owns an OptiX object. The deleter is a member of the function table.
    template <class Handle>
    using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, OptixResult (*)(Handle)>;

    /// Creates a program group, and returns its SBT record header.
    gpu::ShaderId add_group(Context& context, const OptixProgramGroupDesc& description);
    gpu::ShaderId add_group(Context& context, const shaders::CompiledProgram& program,
                            const shaders::ShaderGroup& group);

    Owner<OptixModule> module_;
    std::vector<Owner<OptixProgramGroup>> groups_;
    Owner<OptixPipeline> pipeline_;
};

}  // namespace rayfuzz::optix
