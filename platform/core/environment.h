// The environment variables of the current process.
#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace rayfuzz {

inline std::optional<std::string> get_environment_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

void set_environment_variable(const char* name, const std::string& value);

/// Sets the variable `name` unless it is already set.
inline void set_default_environment_variable(const char* name, const std::string& value) {
    if (!get_environment_variable(name)) set_environment_variable(name, value);
}

}  // namespace rayfuzz
