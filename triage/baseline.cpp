#include "triage/baseline.h"

#include "base/json.h"
#include "scene/io/case_io.h"
#include "targets/registry.h"
#include "triage/finding_io.h"

namespace rayfuzz {
namespace {

/// An entry without a symptom is identified by its trigger and kind, or by its rule if the trigger is empty.
bool matches_without_symptom(const Signature& known, const Finding& finding) {
    const Signature& other = finding.signature;
    if (known.reproducibility == Reproducibility::never || other.reproducibility == Reproducibility::never)
        return known.reproducibility == other.reproducibility && known.kind == other.kind;
    if (!shares_trigger(known, other)) return false;
    const bool is_same_kind =
        known.kind == other.kind || (known.kind == FailureKind::wrong_result && other.kind == FailureKind::precision);
    if (known.trigger.empty()) return is_same_kind && finding.rules.has(known.rule);
    const auto can_be_memory_error = [](FailureKind kind) {
        return kind == FailureKind::wrong_result || kind == FailureKind::crash;
    };
    return is_same_kind || (can_be_memory_error(known.kind) && can_be_memory_error(other.kind));
}

}  // namespace

bool BaselineEntry::applies_to(std::string_view target_spec) const {
    return get_target_name(target) == get_target_name(target_spec);
}

bool BaselineEntry::matches(const Finding& finding) const {
    if (!applies_to(finding.target_description.name)) return false;
    if (explains_unrepeatable(signature, finding)) return true;
    const bool has_symptoms = signature.is_symptom_known && finding.signature.is_symptom_known;
    return has_symptoms ? matches_signature(signature, finding.signature) : matches_without_symptom(signature, finding);
}

Baseline read_baseline(const JsonNode& document) {
    document.check_format_version();
    document.allow_keys({"format", "driver", "known"});
    return document.at("known").map([](const JsonNode& object) {
        object.allow_keys({"id", "title", "note", "target", "rule", "kind", "symptom", "other_rules", "stage",
                           "primitive_type", "api_call", "top_frames", "assertion", "needs", "variants", "repeats",
                           "undefined_memory", "case"});
        BaselineEntry entry{.target = object.at("target").as_string(), .signature = read_signature(object)};
        entry.id = entry.signature.get_id(entry.target);
        object.read("id", entry.id);
        object.read("note", entry.note);
        if (const std::optional<JsonNode> scene = object.find("case")) entry.batch = read_batch(*scene);
        return entry;
    });
}

Baseline load_baseline(const std::filesystem::path& path) {
    Baseline baseline;
    read_json_file(path, [&](const JsonNode& document) { baseline = read_baseline(document); });
    return baseline;
}

BaselineEntry make_baseline_entry(const Finding& finding) {
    return {finding.id, std::string(get_target_name(finding.target_description.name)), finding.signature, finding.note,
            finding.minimized ? finding.batch : Batch{}};
}

Json baseline_entry_to_json(const BaselineEntry& entry) {
    Json object{
        {"id", entry.id}, {"title", entry.signature.get_title()}, {"note", entry.note}, {"target", entry.target}};
    object.update(signature_to_json(entry.signature));
    if (!entry.batch.empty()) object["case"] = batch_to_json(entry.batch);
    return object;
}

}  // namespace rayfuzz
