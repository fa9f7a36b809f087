// The POSIX implementation of the headers in this directory.
#include <csignal>

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include "platform/core/dynamic_library.h"
#include "platform/core/environment.h"
#include "platform/core/signals.h"
#include "platform/core/standard_streams.h"

namespace rayfuzz {

std::optional<DynamicLibrary> DynamicLibrary::load(const std::string& name) {
    void* handle = dlopen(name.c_str(), RTLD_NOW);
    return handle == nullptr ? std::nullopt : std::optional(DynamicLibrary(handle));
}

std::string DynamicLibrary::get_load_error() {
    const char* message = dlerror();
    return message == nullptr ? "unknown error" : message;
}

void* DynamicLibrary::find_symbol(const char* name) const {
    return dlsym(handle_, name);
}

void set_environment_variable(const char* name, const std::string& value) {
    setenv(name, value.c_str(), 1);
}

void raise_segmentation_fault() {
    std::raise(SIGSEGV);
}

std::FILE* redirect_stdout() {
    const int original = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return fdopen(original, "wb");
}

}  // namespace rayfuzz
