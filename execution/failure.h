#pragma once

#include <string>
#include <vector>

#include "base/name_table.h"
#include "oracle/check.h"
#include "scene/io/serialization.h"

namespace rayfuzz {

enum class FailureKind : std::uint8_t { wrong_result, precision, crash, hang };
NameTable<FailureKind> get_name_table(FailureKind);

/// A target on one machine. `name` includes the options.
struct TargetDescription {
    std::string name, device, driver;

    friend bool operator==(const TargetDescription&, const TargetDescription&) = default;
};

/// What went wrong in one run of a batch.
struct Failure {
    FailureKind kind = FailureKind::wrong_result;
    Rule rule = Rule::trace_sound;
    // A crash or hang is attributed to ray 0 of the last scene.
    std::uint32_t scene = 0, ray = 0, event = 0;
    std::string message;
    std::vector<Event> seen;         ///< The ray's events.
    std::string api_call;            ///< The call in progress at a crash or hang. Empty if it is unknown.
    std::vector<std::string> stack;  ///< The frames of a fatal signal, innermost first. See `symbolize_stack`.
    bool is_device_lost = false;
    bool is_compiler_failure = false;  ///< The shader compiler that `api_call` names failed, and not the driver.
    std::string diagnostics;           ///< See `DeviceLostError`.

    bool is_fatal() const { return kind == FailureKind::crash || kind == FailureKind::hang; }
    bool is_in_pipeline_creation() const {
        const auto contains = [&](std::string_view word) { return api_call.find(word) != std::string::npos; };
        return (contains("Create") && contains("Pipeline")) || contains("StateObject");
    }
};

auto tie_members(Is<Failure> auto& f) {
    return std::tie(f.kind, f.rule, f.scene, f.ray, f.event, f.message, f.seen, f.api_call, f.stack, f.is_device_lost,
                    f.is_compiler_failure, f.diagnostics);
}

inline Failure make_failure(const Violation& violation, std::size_t scene, const Trace& trace) {
    const std::span seen = trace.get_ray_events(violation.ray);
    return {violation.is_precision ? FailureKind::precision : FailureKind::wrong_result,
            violation.rule,
            static_cast<std::uint32_t>(scene),
            violation.ray,
            violation.event,
            violation.message,
            {seen.begin(), seen.end()}};
}

inline bool has_same_rule(const Failure& a, const Failure& b) {
    return a.kind == b.kind && a.rule == b.rule;
}

}  // namespace rayfuzz
