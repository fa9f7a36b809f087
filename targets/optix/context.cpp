#include "targets/optix/context.h"

#include <fmt/format.h>

#include "targets/gpu/device.h"

namespace rayfuzz::optix {
namespace {

constexpr unsigned stream_non_blocking = 1, event_disable_timing = 2;
constexpr int error_log_level = 2;

void log_optix_error(unsigned /*level*/, const char* /*tag*/, const char* message, void* errors) {
    constexpr std::size_t max_log_length = 2000;
    const CallbackScope scope;
    const auto text = static_cast<Synchronized<std::string>*>(errors)->lock();
    if (text->size() < max_log_length) text->append(fmt::format("; {:.{}}", message, max_log_length));
}

}  // namespace

Context::Context(std::uint32_t device_index, bool validate) {
    select_device(device_index);
    cuda.retain_context(&cuda_context_, device_);
    make_current();
    cuda.create_stream(&stream, stream_non_blocking);
    for (CUstream& build_stream : build_streams_) cuda.create_stream(&build_stream, stream_non_blocking);
    cuda.create_event(&event_, event_disable_timing);
    create_optix_context(validate);
}

// Releasing the CUDA context destroys its streams and events.
Context::~Context() {
    RAYFUZZ_CALL_METHOD(functions, optixDeviceContextDestroy, handle);
    cuda.release_context.call_ignoring_errors(device_);
}

void Context::select_device(std::uint32_t device_index) {
    cuda.initialize(0);
    int device_count = 0;
    cuda.get_device_count(&device_count);
    if (std::cmp_greater_equal(device_index, device_count))
        throw TargetError(
            fmt::format("there is no CUDA device {}; the device count is {}", device_index, device_count));
    cuda.get_device(&device_, static_cast<int>(device_index));

    std::array<char, 256> name{};
    std::array<std::byte, 16> uuid{};
    int cuda_version = 0;
    cuda.get_device_name(name.data(), static_cast<int>(name.size()) - 1, device_);
    cuda.get_device_uuid(uuid.data(), device_);
    cuda.get_driver_version(&cuda_version);
    info = {.device = name.data(),
            .driver = fmt::format("NVIDIA OptiX ABI {}, CUDA {}.{}", OPTIX_ABI_VERSION, cuda_version / 1000,
                                  cuda_version % 1000 / 10),
            // NVIDIA's Vulkan and D3D12 drivers have the same traversal code.
            .implementation = "vendor 0x10de",
            .batch_scene_count = gpu::get_batch_scene_count(false),
            .device_id = gpu::format_device_id(uuid),
            .is_hardware = true};
}

void Context::create_optix_context(bool validate) {
    const DynamicLibrary library = load_library({"libnvoptix.so.1"}, "the OptiX library of NVIDIA's driver");
    const auto query_table = require_function<OptixQueryFunctionTable_t*>(library, "optixQueryFunctionTable");
    if (query_table(OPTIX_ABI_VERSION, 0, nullptr, nullptr, &functions, sizeof functions) != OPTIX_SUCCESS) {
        throw TargetError(fmt::format("the driver is older than the OptiX headers of this build, which have ABI {}",
                                      OPTIX_ABI_VERSION));
    }
    const OptixDeviceContextOptions options{.logCallbackFunction = log_optix_error,
                                            .logCallbackData = &logged_errors_,
                                            .logCallbackLevel = error_log_level,
                                            .validationMode = validate ? OPTIX_DEVICE_CONTEXT_VALIDATION_MODE_ALL
                                                                       : OPTIX_DEVICE_CONTEXT_VALIDATION_MODE_OFF};
    RAYFUZZ_CALL_OPTIX(*this, optixDeviceContextCreate, cuda_context_, &options, &handle);
}

void Context::enqueue_concurrently(std::size_t count, const std::function<void(std::size_t, CUstream)>& enqueue) {
    const std::span streams = std::span(build_streams_).first(std::min(count, build_streams_.size()));
    cuda.record_event(event_, stream);
    for (CUstream build_stream : streams) cuda.wait_for_event(build_stream, event_, 0);
    for (std::size_t i = 0; i < count; ++i) enqueue(i, streams[i % streams.size()]);
    for (CUstream build_stream : streams) {
        cuda.record_event(event_, build_stream);
        cuda.wait_for_event(stream, event_, 0);
    }
}

void Context::synchronize() {
    try {
        cuda.synchronize_stream(stream);
    } catch (const TargetError& error) {
        throw TargetError(error.what() + take_logged_errors(), error.api_call);
    }
}

void Context::throw_error(const char* function_name, OptixResult result) {
    throw TargetError(
        fmt::format("{} failed with {}{}", function_name, functions.optixGetErrorName(result), take_logged_errors()));
}

std::string Context::take_logged_errors() {
    std::string errors;
    logged_errors_.lock()->swap(errors);
    return errors;
}

}  // namespace rayfuzz::optix
