if(NOT EXISTS "${OPTIX_INCLUDE_DIR}/optix_function_table.h")
  message(FATAL_ERROR "OPTIX_INCLUDE_DIR is ${OPTIX_INCLUDE_DIR}, which does not contain optix_function_table.h.")
endif()

# NVIDIA's libraries are opened at run time, so a machine without them still runs the other targets.
rayfuzz_module(optix USES gpu)
target_include_directories(rayfuzz_optix SYSTEM PRIVATE "${OPTIX_INCLUDE_DIR}")
rayfuzz_embed(optix get_cuda_intrinsics_files "${CMAKE_CURRENT_SOURCE_DIR}/intrinsics.cuh")

# NVRTC compiles the shaders at run time, and needs these.
file(GLOB device_headers "${OPTIX_INCLUDE_DIR}/internal/optix_device_impl*.h")
rayfuzz_embed(optix get_optix_device_headers "${OPTIX_INCLUDE_DIR}/optix_device.h" "${OPTIX_INCLUDE_DIR}/optix_types.h"
              ${device_headers} RELATIVE "${OPTIX_INCLUDE_DIR}")
