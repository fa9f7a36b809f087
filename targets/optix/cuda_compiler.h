// Compiles CUDA C++ to OptiX-IR with NVRTC.
#pragma once

#include "platform/core/dynamic_library.h"
#include "shaders/emitters/emit.h"

namespace rayfuzz::optix {

class CudaCompiler {
public:
    /// Without a `library_path`, searches the library path and the CUDA toolkit. Throws TargetError if NVRTC is absent.
    explicit CudaCompiler(const std::optional<std::string>& library_path);

    /// Throws IrError if NVRTC rejects the source, and ShaderCompilerError if it fails in another way.
    std::string compile(const shaders::ShaderSource& source) const;

private:
    DynamicLibrary library_;
};

}  // namespace rayfuzz::optix
