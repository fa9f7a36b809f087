// The part of the CUDA driver API that the target uses. It is declared here, so that the build needs no CUDA toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/core/api_call.h"
#include "platform/core/dynamic_library.h"
#include "targets/target.h"

// The OptiX headers need these two types.
using CUcontext = struct CUctx_st*;
using CUstream = struct CUstream_st*;

namespace rayfuzz::optix {

using CudaEvent = struct OpaqueCudaEvent*;

/// Loads the first of `names` that exists. Throws TargetError, which calls the library `description`, if none does.
DynamicLibrary load_library(const std::vector<std::string>& names, std::string_view description);

template <class FunctionPointer>
FunctionPointer require_function(const DynamicLibrary& library, const char* name) {
    const auto function = library.find_function<FunctionPointer>(name);
    if (function == nullptr) throw TargetError(std::string("NVIDIA's libraries are too old: they lack ") + name);
    return function;
}

[[noreturn]] void throw_cuda_error(const DynamicLibrary& driver, const char* function_name, int result);

template <class... Parameters>
class CudaFunction {
public:
    CudaFunction(const DynamicLibrary& driver, const char* name)
        : driver_(driver), name_(name), function_(require_function<decltype(function_)>(driver, name)) {}

    /// Throws TargetError if the call fails.
    void operator()(Parameters... arguments) const {
        const ApiCallScope scope(name_);
        if (const int result = function_(arguments...); result != 0) throw_cuda_error(driver_, name_, result);
    }

    /// For destructors. After a fault on the device, every call returns that error again.
    void call_ignoring_errors(Parameters... arguments) const {
        const ApiCallScope scope(name_);
        function_(arguments...);
    }

private:
    DynamicLibrary driver_;
    const char* name_;
    int (*function_)(Parameters...);
};

/// Constructing it loads the driver, and throws TargetError if there is none.
struct CudaApi {
    DynamicLibrary driver = load_library({"libcuda.so.1"}, "NVIDIA's driver");

    CudaFunction<unsigned> initialize{driver, "cuInit"};
    CudaFunction<int*> get_driver_version{driver, "cuDriverGetVersion"};
    CudaFunction<int*> get_device_count{driver, "cuDeviceGetCount"};
    CudaFunction<int*, int> get_device{driver, "cuDeviceGet"};
    CudaFunction<char*, int, int> get_device_name{driver, "cuDeviceGetName"};
    CudaFunction<std::byte*, int> get_device_uuid{driver, "cuDeviceGetUuid_v2"};
    CudaFunction<CUcontext*, int> retain_context{driver, "cuDevicePrimaryCtxRetain"};
    CudaFunction<int> release_context{driver, "cuDevicePrimaryCtxRelease_v2"};
    CudaFunction<CUcontext> set_current_context{driver, "cuCtxSetCurrent"};

    CudaFunction<std::uint64_t*, std::size_t> allocate_device_memory{driver, "cuMemAlloc_v2"};
    CudaFunction<std::uint64_t> free_device_memory{driver, "cuMemFree_v2"};
    CudaFunction<std::byte**, std::size_t> allocate_host_memory{driver, "cuMemAllocHost_v2"};
    CudaFunction<std::byte*> free_host_memory{driver, "cuMemFreeHost"};
    CudaFunction<std::uint64_t, unsigned, std::size_t, CUstream> fill_words{driver, "cuMemsetD32Async"};
    CudaFunction<std::uint64_t, const void*, std::size_t, CUstream> copy_to_device{driver, "cuMemcpyHtoDAsync_v2"};
    CudaFunction<void*, std::uint64_t, std::size_t, CUstream> copy_to_host{driver, "cuMemcpyDtoHAsync_v2"};
    CudaFunction<std::uint64_t, std::uint64_t, std::size_t, CUstream> copy_on_device{driver, "cuMemcpyDtoDAsync_v2"};

    CudaFunction<CUstream*, unsigned> create_stream{driver, "cuStreamCreate"};
    CudaFunction<CUstream> synchronize_stream{driver, "cuStreamSynchronize"};
    CudaFunction<CUstream, CudaEvent, unsigned> wait_for_event{driver, "cuStreamWaitEvent"};
    CudaFunction<CudaEvent*, unsigned> create_event{driver, "cuEventCreate"};
    CudaFunction<CudaEvent, CUstream> record_event{driver, "cuEventRecord"};
    CudaFunction<float*, CudaEvent, CudaEvent> get_elapsed_milliseconds{driver, "cuEventElapsedTime"};
};

}  // namespace rayfuzz::optix
