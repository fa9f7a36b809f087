#include "platform/crash/crash_monitor.h"

#include <algorithm>
#include <cstring>

#include "platform/crash/crash_record.h"
#include "platform/crash/symbolizer.h"

namespace rayfuzz {

CrashMonitor::CrashMonitor() : memory_(sizeof(CrashRecord)) {}

// The child may have corrupted the record, so every length is clamped.
CrashReport CrashMonitor::read_report() const {
    const auto& record = *static_cast<const CrashRecord*>(memory_.get_data());
    CrashReport report;
    const ApiCallRecord& call = record.api_call;
    const bool is_in_driver = call.is_in_driver;
    if (is_in_driver) report.api_call.assign(call.name.data(), strnlen(call.name.data(), call.name.size()));
    report.is_internal = record.is_handler_installed && !is_in_driver && (!record.has_crashed || record.is_main_thread);
    const std::span frames(record.frames);
    const std::size_t frame_count = std::min<std::size_t>(record.frame_count, frames.size());
    report.stack = symbolize_stack(frames.first(frame_count), frame_count == frames.size());
    return report;
}

}  // namespace rayfuzz
