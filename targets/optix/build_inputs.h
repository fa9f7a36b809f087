// Converts the build inputs of targets/gpu/ to those of OptiX.
#pragma once

#include <optix_types.h>

#include "targets/gpu/structure_commands.h"

namespace rayfuzz::optix {

/// The arguments of optixAccelBuild. `inputs` points into this object, so it cannot be copied.
class AccelerationStructureInput {
public:
    /// `instances` replaces `input.instances`. OptiX requires a micromap array even for a geometry that has only
    /// special indices, which gets `placeholder_array`.
    AccelerationStructureInput(const gpu::BuildInput& input, gpu::Address instances, gpu::Address placeholder_array);
    AccelerationStructureInput(const AccelerationStructureInput&) = delete;
    AccelerationStructureInput& operator=(const AccelerationStructureInput&) = delete;

    OptixAccelBuildOptions options{};
    std::vector<OptixBuildInput> inputs;

private:
    struct GeometryStorage {
        CUdeviceptr elements = 0;
        unsigned flags = 0;
    };
    std::vector<GeometryStorage> geometries_;
};

/// The result points to `input.micromap_array.histogram`.
OptixOpacityMicromapArrayBuildInput convert_micromap_array(const gpu::BuildInput& input);

OptixInstance convert_instance(const gpu::InstanceInput& instance, OptixTraversableHandle blas);

}  // namespace rayfuzz::optix
