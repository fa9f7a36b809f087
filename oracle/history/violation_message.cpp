#include "oracle/history/violation_message.h"

#include <fmt/format.h>

#include "base/names.h"
#include "scene/io/trace_io.h"

namespace rayfuzz {
namespace {

std::string format_primitive(PrimitiveId id) {
    return fmt::format("(instance {}, geometry {}, primitive {})", id.instance, id.geometry, id.primitive);
}

std::string format_candidate(const CheckContext& context, CandidateIndex index) {
    if (index == no_candidate) return "";
    const Candidate& hit = context.candidates[index];
    const auto t = static_cast<float>(context.get_nominal_t(index));
    if (hit.kind == Candidate::Kind::report)
        return fmt::format("report {} of box {} at t = {}", hit.report, format_primitive(hit.id), t);
    return fmt::format("{} {} at t = {}", hit.kind == Candidate::Kind::box ? "box" : "triangle",
                       format_primitive(hit.id), t);
}

/// Prints an integer in full, and any other value with the shortest digits that identify its float.
std::string format_logged_number(double value) {
    return std::abs(value) < 0x1p32 && value == std::floor(value) ? fmt::format("{}", value)
                                                                  : fmt::format("{}", static_cast<float>(value));
}

std::string format_event_subject(const Event& event, const CheckContext& context) {
    if (event.stage != Stage::self_check) {
        return fmt::format("{}{}", get_stage_name(event.stage, context.recording.api),
                           event.has_primitive_id() ? " for " + format_primitive(event.id) : "");
    }
    const std::vector<Transformation>& transformations = context.candidates.scene().source().program.transformations;
    const std::uint32_t index = event.get_self_check_failure().transformation;
    return fmt::format("the self-check of transformation {} ({})", index,
                       index < transformations.size() ? get_name(transformations[index].type) : "not in the program");
}

}  // namespace

std::string format_violation(const ViolationRecord& violation, const CheckContext& context) {
    std::string event_text;
    if (violation.event < context.events.size()) {
        const Event& event = context.events[violation.event];
        event_text = fmt::format("event {}, {},", violation.event, format_event_subject(event, context));
    }
    return fmt::format(fmt::runtime(violation.format), fmt::arg("event", event_text),
                       fmt::arg("hit", format_candidate(context, violation.hit)),
                       fmt::arg("actual", format_logged_number(violation.actual)),
                       fmt::arg("expected", format_logged_number(violation.expected)));
}

}  // namespace rayfuzz
