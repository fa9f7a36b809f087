#include "scene/io/trace_io.h"

#include <utility>

#include <fmt/format.h>

#include "base/json.h"
#include "scene/io/case_io.h"
#include "scene/limits.h"

namespace rayfuzz {
namespace {

Stage read_stage(const JsonNode& node, Api api) {
    std::vector<std::string_view> names;
    const std::string word = to_lower(node.as_string());
    for (const Stage stage : get_all_values<Stage>()) {
        if (stage == Stage::done && api == Api::query) continue;
        if (word == get_stage_name(stage, api)) return stage;
        names.push_back(get_stage_name(stage, api));
    }
    node.fail(
        fmt::format("unknown {} event \"{}\"{}", get_name(api), node.as_string(), format_suggestion(word, names)));
}

/// Calls `visit(field, member)` for each optional value. The field's name is its key.
template <class MaybeConstEvent, class Visit>
void visit_fields(MaybeConstEvent& event, const Visit& visit) {
    visit(Field::t, event.t);
    visit(Field::hit_kind, event.hit_kind);
    visit(Field::accepted, event.answer);
    visit(Field::opaque, event.answer);
    visit(Field::t_current, event.t_current);
    visit(Field::record, event.record);
    visit(Field::instance_id, event.instance_id);
    visit(Field::ray_flags, event.ray_flags);
    visit(Field::attributes, event.attributes);
    visit(Field::payload, event.payload);
    visit(Field::builtin, event.builtin);
}

}  // namespace

Event read_event(const JsonNode& node, Api api) {
    const Stage stage = read_stage(node.at("shader"), api);
    if (stage == Stage::self_check) {
        node.allow_keys({"shader", "transformation", "expected", "actual"});
        return Event::make_self_check({node.at("transformation").as<std::uint32_t>(),
                                       node.at("expected").as<std::uint32_t>(), node.at("actual").as<std::uint32_t>()});
    }
    node.allow_keys({"shader", "instance", "geometry", "primitive", "report", "t", "hit_kind", "accepted", "opaque",
                     "t_current", "record", "instance_id", "ray_flags", "attributes", "payload", "builtin"});
    Event event{.stage = stage};
    if (event.has_primitive_id()) {
        event.id = {node.at("instance").as<std::uint32_t>(), node.at("geometry").as<std::uint32_t>(),
                    node.at("primitive").as<std::uint32_t>()};
    }
    if (event.stage == Stage::report) event.report = node.at("report").as<std::uint16_t>();

    visit_fields(event, [&]<class T>(Field field, T& member) {
        const std::optional<JsonNode> value = node.find(get_name(field));
        if (!value) return;
        event.has |= field;
        if constexpr (std::is_same_v<T, std::uint8_t>) {
            member = value->as_bool();
        } else if constexpr (std::is_same_v<T, std::array<float, 2>>) {
            if (value->size() != 2) value->fail("expected two numbers");
            member = {(*value)[0].as_float(), (*value)[1].as_float()};
        } else if (field == Field::ray_flags && !value->json().is_number()) {
            event.ray_flags = static_cast<std::uint16_t>(read_ray_flags(*value).bits());
        } else {
            member = value->as<T>();
        }
    });

    // In intersection and miss shaders, "t" can only be RayTCurrent().
    if ((event.stage == Stage::intersection || event.stage == Stage::miss) && event.has.has(Field::t)) {
        if (event.has.has(Field::t_current)) node.fail(R"(here "t" and "t_current" are the same value; give one)");
        event.t_current = std::exchange(event.t, 0);
        event.has = event.has.without(Field::t) | Field::t_current;
    }
    return event;
}

std::string_view get_stage_name(Stage stage, Api api) {
    if (api == Api::pipeline) return get_name(stage);
    switch (stage) {
        case Stage::intersection: return "candidate_aabb";
        case Stage::any_hit: return "candidate_triangle";
        case Stage::report: return "commit";
        case Stage::closest_hit: return "committed_hit";
        case Stage::miss: return "committed_nothing";
        default: return get_name(stage);
    }
}

Recording read_recording(const JsonNode& object) {
    Recording recording;
    object.read("profile", recording.profile);
    object.read("api", recording.api);
    object.read("watertight", recording.watertight);
    if (const std::optional<JsonNode> logged = object.find("logged")) {
        recording.logged = {};
        for (std::size_t i = 0; i < logged->size(); ++i) recording.logged |= read_stage((*logged)[i], recording.api);
        recording.logged = recording.logged & shader_stages;
        if (recording.logged.empty()) logged->fail("with no shader stage logged there is nothing to check");
    }
    return recording;
}

Json recording_to_json(const Recording& recording) {
    Json object{{"profile", get_name(recording.profile)}, {"api", get_name(recording.api)}};
    if (!recording.watertight) object["watertight"] = false;
    if (recording.logged == shader_stages) return object;
    for (const Stage stage : get_all_values<Stage>()) {
        if (recording.logged.has(stage)) object["logged"].push_back(get_stage_name(stage, recording.api));
    }
    return object;
}

Trace read_trace(const JsonNode& document) {
    document.check_format_version();
    document.allow_keys({"format", "profile", "api", "logged", "watertight", "rays"});
    return read_events(document.at("rays"), read_recording(document));
}

Trace read_events(const JsonNode& rays, const Recording& recording) {
    Trace trace{.recording = recording};
    for (std::size_t ray = 0; ray < rays.size(); ++ray) {
        rays[ray].allow_keys({"events"});
        const JsonNode events = rays[ray].at("events");
        if (trace.events.size() + events.size() > limits::events)
            events.fail(fmt::format("more than {} events", limits::events));
        for (std::size_t i = 0; i < events.size(); ++i) {
            const Event& event = trace.events.emplace_back(read_event(events[i], trace.recording.api));
            const Stage stage = event.stage == Stage::report ? Stage::intersection : event.stage;
            if (shader_stages.has(stage) && !trace.recording.logged.has(stage)) {
                events[i].fail(R"(this event's stage is missing from "logged")");
            }
        }
        trace.end_ray();
    }
    return trace;
}

Trace load_trace(const std::filesystem::path& path) {
    Trace trace;
    read_json_file(path, [&](const JsonNode& document) { trace = read_trace(document); });
    return trace;
}

Json event_to_json(const Event& event, Api api) {
    Json object{{"shader", get_stage_name(event.stage, api)}};
    if (event.has_primitive_id()) {
        object["instance"] = event.id.instance;
        object["geometry"] = event.id.geometry;
        object["primitive"] = event.id.primitive;
    }
    if (event.stage == Stage::self_check) {
        const auto [transformation, expected, actual] = event.get_self_check_failure();
        object.update({{"transformation", transformation}, {"expected", expected}, {"actual", actual}});
    }
    if (event.stage == Stage::report) object["report"] = event.report;
    visit_fields(event, [&]<class T>(Field field, const T& member) {
        if (!event.has.has(field)) return;
        Json& value = object[get_name(field)];
        if constexpr (std::is_same_v<T, std::uint8_t>)
            value = member != 0;
        else if constexpr (std::is_same_v<T, float>)
            value = float_to_json(member);
        else if constexpr (std::is_same_v<T, Vec3>)
            value = vector_to_json(member);
        else if constexpr (std::is_integral_v<T>)
            value = member;
        else
            value = to_json_array(member, float_to_json);
    });
    return object;
}

Json trace_to_json(const Trace& trace) {
    Json object{{"format", format_version}};
    object.update(recording_to_json(trace.recording));
    Json& rays = object["rays"] = Json::array();
    for (std::size_t ray = 0; ray < trace.get_ray_count(); ++ray) {
        const auto convert = [&](const Event& event) { return event_to_json(event, trace.recording.api); };
        rays.push_back({{"events", to_json_array(trace.get_ray_events(ray), convert)}});
    }
    return object;
}

}  // namespace rayfuzz
