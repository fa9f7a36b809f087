// Trace files. The readers throw InputError.
#pragma once

#include <filesystem>

#include "base/json_fwd.h"
#include "scene/trace.h"

namespace rayfuzz {

Trace read_trace(const JsonNode& document);
/// Reads the "rays" array of a trace.
Trace read_events(const JsonNode& rays, const Recording& recording);
Trace load_trace(const std::filesystem::path& path);
Json trace_to_json(const Trace& trace);

Event read_event(const JsonNode& node, Api api);
Json event_to_json(const Event& event, Api api);

/// Reads the "profile", "api", "logged" and "watertight" keys of a trace or of a runner's hello.
Recording read_recording(const JsonNode& object);
Json recording_to_json(const Recording& recording);

/// Returns the name of `stage` in traces of `api`.
std::string_view get_stage_name(Stage stage, Api api);

}  // namespace rayfuzz
