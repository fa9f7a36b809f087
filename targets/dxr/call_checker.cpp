#include "targets/dxr/call_checker.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "targets/target.h"
#include "targets/validation_layer.h"

namespace rayfuzz::dxr {

std::string CallChecker::format_debug_messages() const {
    constexpr std::size_t max_message_count = 4;
    std::vector<std::string> messages = take_debug_messages ? take_debug_messages() : std::vector<std::string>{};
    messages.resize(std::min(messages.size(), max_message_count));
    return messages.empty() ? "" : fmt::format("the debug layer reports: {}", fmt::join(messages, "; "));
}

void CallChecker::throw_error(const std::string& message) const {
    const std::string debug_messages = format_debug_messages();
    if (!is_device_removed()) throw TargetError(debug_messages.empty() ? message : message + "; " + debug_messages);
    DeviceLostError error(fmt::format("{}; the device was removed, with the reason {:#010x}", message,
                                      static_cast<std::uint32_t>(get_removed_reason())));
    error.diagnostics = (get_dred_output ? get_dred_output() : "") + debug_messages;
    throw DeviceLostError(error);
}

void CallChecker::throw_call_error(const char* name, std::int32_t result) const {
    throw_error(fmt::format("{} failed with {:#010x}", name, static_cast<std::uint32_t>(result)));
}

void CallChecker::require_no_device_error() const {
    if (is_device_removed()) throw_error("the submitted commands did not complete");
    if (const std::string messages = format_debug_messages(); !messages.empty())
        throw TargetError(messages, validation_layer_call);
}

}  // namespace rayfuzz::dxr
