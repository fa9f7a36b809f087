// Turns the result of a D3D12 call into an exception that says why it failed.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "platform/core/api_call.h"

namespace rayfuzz::dxr {

/// The functions are empty until there is a device.
struct CallChecker {
    /// Returns the HRESULT of GetDeviceRemovedReason.
    std::function<std::int32_t()> get_removed_reason;
    /// Returns and clears the errors that the debug layer has stored.
    std::function<std::vector<std::string>()> take_debug_messages;
    /// Returns the DRED output of the removed device.
    std::function<std::string()> get_dred_output;

    /// Runs `function`, which makes the API call `name` and returns its HRESULT, and throws if that is a failure.
    template <class Function>
    void call(const char* name, const Function& function) const {
        const ApiCallScope scope(name);
        if (const std::int32_t result = function(); result < 0) throw_call_error(name, result);
    }

    /// Throws if the device has been removed or the debug layer has reported an error.
    void require_no_device_error() const;

    /// If the device has been removed, throws DeviceLostError with the DRED output and the debug layer's errors as its
    /// diagnostics. Otherwise throws TargetError with the debug layer's errors appended to `message`.
    [[noreturn]] void throw_error(const std::string& message) const;

private:
    [[noreturn]] void throw_call_error(const char* name, std::int32_t result) const;
    std::string format_debug_messages() const;
    bool is_device_removed() const { return get_removed_reason && get_removed_reason() < 0; }
};

}  // namespace rayfuzz::dxr
