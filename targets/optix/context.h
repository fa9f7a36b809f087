// The CUDA and OptiX contexts of one GPU.
#pragma once

#include <functional>

#include "base/synchronized.h"
#include "targets/optix/cuda_api.h"

#define OPTIX_DONT_INCLUDE_CUDA
#include <optix_function_table.h>

namespace rayfuzz::optix {

class Context {
public:
    /// Throws TargetError if there is no such device, or if its driver lacks this version of OptiX.
    Context(std::uint32_t device_index, bool validate);
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context();

    /// Makes the CUDA context current on the calling thread.
    void make_current() const { cuda.set_current_context.call_ignoring_errors(cuda_context_); }

    /// Calls `function`, which is named `name`. Throws TargetError, with the logged errors, if it fails.
    template <class Function, class... Arguments>
    void call(const char* name, Function function, Arguments... arguments) {
        const ApiCallScope scope(name);
        if (const OptixResult result = function(arguments...); result != OPTIX_SUCCESS) throw_error(name, result);
    }

    /// Calls `enqueue(index, stream)` for each index below `count`. The commands may run concurrently with each other,
    /// after the earlier commands of `stream` and before its later ones.
    void enqueue_concurrently(std::size_t count, const std::function<void(std::size_t, CUstream)>& enqueue);

    /// Waits for the commands of `stream`. Throws TargetError if one has failed.
    void synchronize();

    const CudaApi cuda;
    OptixFunctionTable functions{};
    OptixDeviceContext handle = nullptr;
    CUstream stream = nullptr;
    TargetInfo info;  ///< Without capabilities.

private:
    void select_device(std::uint32_t device_index);
    void create_optix_context(bool validate);
    [[noreturn]] void throw_error(const char* function_name, OptixResult result);
    std::string take_logged_errors();

    int device_ = 0;
    CUcontext cuda_context_ = nullptr;
    /// A small build is a chain of short kernels, so one stream would leave most of the GPU idle.
    std::array<CUstream, 8> build_streams_{};
    CudaEvent event_ = nullptr;
    Synchronized<std::string> logged_errors_;
};

}  // namespace rayfuzz::optix

#define RAYFUZZ_CALL_OPTIX(context, function, ...) (context).call(#function, (context).functions.function, __VA_ARGS__)
