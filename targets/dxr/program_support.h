#pragma once

#include "targets/dxr/com.h"
#include "targets/gpu/device.h"

namespace rayfuzz::dxr {

/// Returns the optional parts of programs that `device` with ray tracing tier `tier` can run.
gpu::ProgramSupport query_program_support(ID3D12Device5& device, D3D12_RAYTRACING_TIER tier);

}  // namespace rayfuzz::dxr
