#include "targets/optix/cuda_compiler.h"

#include <fmt/format.h>

#include "platform/core/environment.h"
#include "targets/optix/cuda_api.h"

namespace rayfuzz {
const std::map<std::string_view, std::string_view>& get_optix_device_headers();
}

namespace rayfuzz::optix {
namespace {

using NvrtcProgram = struct OpaqueNvrtcProgram*;
constexpr int nvrtc_error_compilation = 6;

std::vector<std::string> get_nvrtc_names() {
    const std::string toolkit = get_environment_variable("CUDA_PATH").value_or("/usr/local/cuda");
    std::vector<std::string> names;
    for (const std::string& directory : {std::string(), toolkit + "/lib64/"}) {
        for (const char* name : {"libnvrtc.so.13", "libnvrtc.so.12"}) names.push_back(directory + name);
    }
    return names;
}

template <class... Arguments>
int call_nvrtc(const DynamicLibrary& library, const char* name, Arguments... arguments) {
    const auto function = require_function<int (*)(Arguments...)>(library, name);
    const ApiCallScope scope(name);
    return function(arguments...);
}

/// Calls a pair of functions, of which the first returns the size of the buffer that the second fills.
std::string read_nvrtc_output(const DynamicLibrary& library, NvrtcProgram program, const char* size_function,
                              const char* data_function) {
    std::size_t size = 0;
    call_nvrtc(library, size_function, program, &size);
    std::string output(size, '\0');
    call_nvrtc(library, data_function, program, output.data());
    return output;
}

}  // namespace

CudaCompiler::CudaCompiler(const std::optional<std::string>& library_path)
    : library_(load_library(library_path ? std::vector{*library_path} : get_nvrtc_names(),
                            "NVRTC, which is part of the CUDA toolkit (the option nvrtc=PATH names the library)")) {}

std::string CudaCompiler::compile(const shaders::ShaderSource& source) const {
    // The embedded files are string literals, so they end with a null character.
    std::vector<const char*> header_names, header_texts;
    for (const auto& [name, text] : get_optix_device_headers()) {
        header_names.push_back(name.data());  // NOLINT(*-suspicious-stringview-data-usage)
        header_texts.push_back(text.data());  // NOLINT(*-suspicious-stringview-data-usage)
    }
    // Without relocatable code, the compiler would remove the callable program.
    constexpr std::array options{"--optix-ir", "--relocatable-device-code=true", "--gpu-architecture=compute_75",
                                 "--std=c++17", "--fmad=false"};
    NvrtcProgram program = nullptr;
    int result = call_nvrtc(library_, "nvrtcCreateProgram", &program, source.text.c_str(), source.file_name.c_str(),
                            static_cast<int>(header_names.size()), header_texts.data(), header_names.data());
    if (result == 0)
        result = call_nvrtc(library_, "nvrtcCompileProgram", program, static_cast<int>(options.size()), options.data());
    const std::string output =
        result == 0 ? read_nvrtc_output(library_, program, "nvrtcGetOptiXIRSize", "nvrtcGetOptiXIR")
                    : read_nvrtc_output(library_, program, "nvrtcGetProgramLogSize", "nvrtcGetProgramLog");
    call_nvrtc(library_, "nvrtcDestroyProgram", &program);
    if (result == 0) return output;
    const std::string message = fmt::format("NVRTC failed with the error {}: {}", result, output.c_str());
    if (result == nvrtc_error_compilation) throw shaders::IrError(message);
    throw ShaderCompilerError(message, "nvrtc");
}

}  // namespace rayfuzz::optix
