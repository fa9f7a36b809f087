#pragma once

#include <optional>
#include <string>

namespace rayfuzz {

/// A shared library or DLL. It stays loaded until the process exits, because drivers keep threads and exit handlers.
class DynamicLibrary {
public:
    /// Loads the library with the file name or path `name`. After a failure, `get_load_error` describes the cause.
    static std::optional<DynamicLibrary> load(const std::string& name);
    static std::string get_load_error();

    /// Returns null if the library does not export `name`.
    template <class FunctionPointer>
    FunctionPointer find_function(const char* name) const {
        return reinterpret_cast<FunctionPointer>(find_symbol(name));
    }

private:
    explicit DynamicLibrary(void* handle) : handle_(handle) {}
    void* find_symbol(const char* name) const;

    void* handle_;
};

}  // namespace rayfuzz
