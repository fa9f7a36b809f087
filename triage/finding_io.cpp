#include "triage/finding_io.h"

#include <fmt/format.h>

#include "base/json.h"
#include "scene/io/case_io.h"
#include "scene/io/trace_io.h"

namespace rayfuzz {

namespace {

void read_stage(const JsonNode& node, Signature& signature) {
    for (const Api api : {Api::query, Api::pipeline}) {
        for (const Stage stage : get_all_values<Stage>()) {
            if (get_stage_name(stage, api) != to_lower(node.as_string())) continue;
            signature.stage = stage;
            signature.api = api;
        }
    }
    if (!signature.stage) node.fail(fmt::format("unknown stage \"{}\"", node.as_string()));
}

}  // namespace

Json signature_to_json(const Signature& signature) {
    Json object{{"rule", get_description(signature.rule).id}, {"kind", get_name(signature.kind)}};
    if (signature.is_symptom_known) object["symptom"] = get_name(signature.symptom);
    if (!signature.other_rules.empty()) object["other_rules"] = rules_to_json(signature.other_rules);
    if (signature.stage) object["stage"] = get_stage_name(*signature.stage, signature.api);
    if (signature.primitive_type) object["primitive_type"] = get_name(*signature.primitive_type);
    if (!signature.api_call.empty()) object["api_call"] = signature.api_call;
    if (!signature.top_frames.empty()) object["top_frames"] = signature.top_frames;
    if (!signature.assertion.empty()) object["assertion"] = signature.assertion;
    object["needs"] = names_to_json(signature.trigger.values());
    if (!signature.variants.empty())
        object["variants"] =
            to_json_array(signature.variants, [](Features variant) { return names_to_json(variant.values()); });
    object["repeats"] = get_name(signature.reproducibility);
    if (signature.reads_undefined_memory) object["undefined_memory"] = true;
    return object;
}

Rule read_rule(const JsonNode& node) {
    const std::optional<Rule> rule = find_rule_by_id(node.as_string());
    if (!rule) node.fail(fmt::format("unknown rule \"{}\"", node.as_string()));
    return *rule;
}

Json rules_to_json(Rules rules) {
    return to_json_array(rules.values(), [](Rule rule) { return get_description(rule).id; });
}

Rules read_rules(const JsonNode& list) {
    Rules rules;
    for (const Rule rule : list.map(read_rule)) rules.add(rule);
    return rules;
}

Signature read_signature(const JsonNode& object) {
    Signature signature{.kind = object.at("kind").as<FailureKind>(),
                        .rule = read_rule(object.at("rule")),
                        .trigger = object.at("needs").as_enum_set<Features>() - ordinary_features(),
                        .top_frames = object.list("top_frames", &JsonNode::as<std::string>),
                        .is_symptom_known = object.find("symptom").has_value()};
    signature.symptom = get_symptom(signature.rule);
    object.read("symptom", signature.symptom);
    if (const std::optional<JsonNode> stage = object.find("stage")) read_stage(*stage, signature);
    if (const std::optional<JsonNode> rules = object.find("other_rules")) signature.other_rules = read_rules(*rules);
    object.read("primitive_type", signature.primitive_type);
    object.read("api_call", signature.api_call);
    object.read("assertion", signature.assertion);
    object.read("repeats", signature.reproducibility);
    object.read("undefined_memory", signature.reads_undefined_memory);
    for (const Features variant : object.list("variants", &JsonNode::as_enum_set<Features>))
        signature.add_variant(variant - ordinary_features());
    return signature;
}

Json pins_to_json(const Pins& pins) {
    return to_json_array((pins.usual | pins.other).values(), [&](Ambiguity ambiguity) {
        return fmt::format(
            "{}={}", get_name(ambiguity),
            get_description(ambiguity)
                .get_interpretation(pins.other.has(ambiguity) ? InterpretationKind::other : InterpretationKind::usual)
                .name);
    });
}

Pins read_pins(const JsonNode& object) {
    Pins pins;
    for (const std::string& pin : object.list("pins", &JsonNode::as<std::string>)) pins.add(pin);
    return pins;
}

Json finding_to_summary_json(const Finding& finding) {
    Json object{
        {"id", finding.id}, {"target", finding.target_description.name}, {"title", finding.signature.get_title()}};
    object.update(signature_to_json(finding.signature));
    object.update({{"known", finding.known},
                   {"note", finding.note},
                   {"flaky", finding.signature.reproducibility != Reproducibility::always},
                   {"reproduced", finding.rate.failed},
                   {"attempts", finding.rate.runs},
                   {"minimized", finding.minimized},
                   {"primitives", finding.get_scene().get_primitive_count()},
                   {"source", get_name(finding.source)},
                   {"first_seen_seconds", std::round(finding.first_seen_seconds * 1000) / 1000},
                   {"sightings", finding.occurrence_count},
                   {"other_targets", to_json_array(finding.cross_checks,
                                                   [](const CrossCheckResult& cross_check) {
                                                       return Json{{"target", cross_check.target},
                                                                   {"verdict", get_name(cross_check.verdict)},
                                                                   {"detail", cross_check.detail}};
                                                   })},
                   {"case", fmt::format("findings/{}/case.json", finding.id)}});
    if (finding.failure.kind == FailureKind::crash) object["stack"] = finding.failure.stack;
    if (finding.failure.is_compiler_failure) object["shader_compiler"] = finding.failure.api_call;
    for (const ReproducerResult& result : finding.reproducer_results)
        object["reproducers"].push_back({{"file", result.file},
                                         {"status", get_name(result.status)},
                                         {"shaders", result.shaders},
                                         {"detail", result.detail}});
    if (finding.comparison != BuildComparison::not_compared) object["against"] = get_name(finding.comparison);
    if (!finding.baseline_id.empty()) object["baseline_id"] = finding.baseline_id;
    if (!finding.related_ids.empty()) object["possibly_related"] = finding.related_ids;
    return object;
}

Files serialize_finding(const Finding& finding) {
    const Failure& failure = finding.failure;
    Json object{{"format", format_version}};
    object.update(finding_to_summary_json(finding));
    object.erase("case");
    object.update({{"device", finding.target_description.device},
                   {"driver", finding.target_description.driver},
                   {"pins", pins_to_json(finding.pins)},
                   {"rules", rules_to_json(finding.rules)},
                   {"message", failure.message},
                   {"scene", failure.scene},
                   {"ray", failure.ray},
                   {"event", failure.event},
                   {"seen", to_json_array(failure.seen, [&](const Event& event) {
                        return event_to_json(event, finding.recording.api);
                    })}});
    object.update(recording_to_json(finding.recording));
    if (!finding.driver_variables.empty()) object["environment"] = finding.driver_variables;
    if (failure.is_device_lost) object["device_lost"] = true;
    if (!failure.diagnostics.empty()) object["diagnostics"] = failure.diagnostics;

    Files files{{"finding.json", format_json(object)},
                {"case.json", format_json(batch_to_json(finding.batch))},
                {"original.json", format_json(batch_to_json(finding.original))}};
    if (!failure.is_fatal() && finding.batch.size() == 1 && finding.get_scene().rays.size() == 1) {
        Trace trace{.recording = finding.recording};
        trace.add_ray(failure.seen);
        files["trace.json"] = format_json(trace_to_json(trace));
    }
    return files;
}

Finding load_finding(const std::filesystem::path& directory) {
    Finding finding{.batch = load_batch(directory / "case.json"), .original = load_batch(directory / "original.json")};
    read_json_file(directory / "finding.json", [&](const JsonNode& object) {
        object.check_format_version();
        finding.target_description = {object.at("target").as_string(), object.at("device").as_string(),
                                      object.at("driver").as_string()};
        finding.driver_variables = object.list("environment", &JsonNode::as<std::string>);
        finding.recording = read_recording(object);
        finding.pins = read_pins(object);
        finding.signature = read_signature(object);
        const auto scene = static_cast<std::uint32_t>(object.at("scene").as_unsigned(finding.batch.size() - 1));
        finding.failure = {
            finding.signature.kind,
            finding.signature.rule,
            scene,
            static_cast<std::uint32_t>(object.at("ray").as_unsigned(finding.batch[scene].rays.size() - 1)),
            object.at("event").as<std::uint32_t>(),
            object.at("message").as_string(),
            object.list("seen", [&](const JsonNode& event) { return read_event(event, finding.recording.api); })};
        finding.rate = {object.at("reproduced").as<std::uint32_t>(), object.at("attempts").as<std::uint32_t>()};
        finding.rules = read_rules(object.at("rules"));
        finding.cross_checks = object.list("other_targets", [](const JsonNode& cross_check) {
            return CrossCheckResult{cross_check.at("target").as_string(),
                                    cross_check.at("verdict").as<CrossCheckResult::Verdict>(),
                                    cross_check.at("detail").as_string()};
        });
        finding.reproducer_results = object.list("reproducers", [](const JsonNode& result) {
            return ReproducerResult{result.at("file").as_string(), result.at("status").as<ReproducerResult::Status>(),
                                    result.at("shaders").as_string(), result.at("detail").as_string()};
        });
        object.read("minimized", finding.minimized);
        object.read("source", finding.source);
        object.read("first_seen_seconds", finding.first_seen_seconds);
        object.read("sightings", finding.occurrence_count);
        object.read("known", finding.known);
        object.read("note", finding.note);
        object.read("against", finding.comparison);
        object.read("baseline_id", finding.baseline_id);
        finding.related_ids = object.list("possibly_related", &JsonNode::as<std::string>);
        finding.failure.api_call = finding.signature.api_call;
        finding.failure.is_compiler_failure = object.find("shader_compiler").has_value();
        object.read("device_lost", finding.failure.is_device_lost);
        object.read("diagnostics", finding.failure.diagnostics);
        finding.failure.stack = object.list("stack", &JsonNode::as<std::string>);
    });
    finding.id = directory.filename().string();
    return finding;
}

}  // namespace rayfuzz
