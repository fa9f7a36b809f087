#include "tests/oracle/notation.h"

#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

std::string format_extra_members(std::string_view members) {
    return members.empty() ? "" : fmt::format(", {}", members);
}

Event parse_event(const std::string& text) {
    std::istringstream words(text);
    std::string word;
    words >> word;
    Json event{{"shader", word}};
    while (words >> word) {
        if (const std::size_t equals = word.find('='); equals != std::string::npos) {
            event[word.substr(0, equals)] = parse_json(word.ends_with("=inf") ? R"("inf")" : word.substr(equals + 1));
            continue;
        }
        const std::size_t slash = word.find('/');
        event["instance"] = std::stoul(word);
        event["geometry"] = 0U;
        event["primitive"] = slash == std::string::npos ? 0 : std::stoul(word.substr(slash + 1));
    }
    return read_event(JsonNode(event), Api::pipeline);
}

}  // namespace

std::string format_triangles(std::initializer_list<float> distances, std::string_view members) {
    std::vector<std::string> triangles;
    for (const float t : distances) triangles.push_back(fmt::format("[[-1, -1, {0}], [-1, 3, {0}], [3, -1, {0}]]", t));
    return fmt::format(R"({{"triangles": [{}]{}}})", fmt::join(triangles, ", "), format_extra_members(members));
}

std::string format_box(std::initializer_list<float> distances, std::string_view members, float enter) {
    std::vector<std::string> reports;
    for (const float t : distances) reports.push_back(fmt::format(R"({{"t": {}, "hit_kind": {}}})", t, reports.size()));
    return fmt::format(R"({{"aabbs": [{{"min": [-1, -1, {}], "max": [1, 1, 8], "reports": [{}]}}]{}}})", enter,
                       fmt::join(reports, ", "), format_extra_members(members));
}

Case make_case(std::initializer_list<std::string> geometries, std::string_view ray_members,
               std::string_view instance_members) {
    std::vector<std::string> structures;
    std::vector<std::string> instances;
    for (const std::string& geometry : geometries) {
        instances.push_back(
            fmt::format(R"({{"blas": {}{}}})", structures.size(), format_extra_members(instance_members)));
        structures.push_back(fmt::format(R"({{"geometries": [{}]}})", geometry));
    }
    return parse_case(fmt::format(
        R"({{"blas": [{}], "instances": [{}], "rays": [{{"origin": [0, 0, 0], "direction": [0, 0, 1]{}}}]}})",
        fmt::join(structures, ", "), fmt::join(instances, ", "), format_extra_members(ray_members)));
}

std::vector<Event> parse_events(std::string_view text) {
    std::vector<Event> events;
    std::istringstream stream{std::string(text)};
    for (std::string event; std::getline(stream, event, ';');) events.push_back(parse_event(event));
    return events;
}

std::string get_verdict(const Case& scene, std::string_view events, const Recording& recording, std::string_view pin) {
    Trace trace{.recording = recording};
    std::istringstream rays{std::string(events) + "|"};
    for (std::string ray_events; std::getline(rays, ray_events, '|');) trace.add_ray(parse_events(ray_events));
    Pins pins;
    if (!pin.empty()) pins.add(pin);
    const std::vector<Violation> violations = check(scene, trace, pins);
    if (violations.empty()) return "legal";
    return fmt::format("{}{}", get_description(violations[0].rule).id,
                       violations[0].is_precision ? " (precision)" : "");
}

}  // namespace rayfuzz::test
