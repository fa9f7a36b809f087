#include "campaign/baseline_results.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/json_edit.h"

namespace rayfuzz {
namespace {

/// Findings of two entries can be merged into one, whose signature is then wider than that of either entry.
bool is_entry_of(const BaselineEntry& entry, const Finding& finding, const TargetRun& target) {
    return entry.applies_to(finding.target_description.name) && !is_entry_gone(entry, target) &&
           (entry.id == finding.baseline_id || entry.matches(finding));
}

std::optional<EntryState> get_entry_state(const BaselineEntry& entry, const Run& run) {
    const bool is_reproduced = std::ranges::any_of(run.findings, [&](const Finding& finding) {
        const TargetRun& target = run.targets[run.find_target(finding)];
        return is_entry_of(entry, finding, target) ||
               (entry.applies_to(finding.target_description.name) && !is_entry_gone(entry, target) &&
                finding.minimized && matches_signature(finding.signature, entry.signature));
    });
    if (is_reproduced) return EntryState::reproduced;
    std::optional<EntryState> state;
    for (const TargetRun& target : run.targets) {
        if (entry.applies_to(target.target_description.name) && state != EntryState::not_seen)
            state = is_entry_gone(entry, target) ? EntryState::gone : EntryState::not_seen;
    }
    return state;
}

std::vector<std::string> find_related_ids(const Finding& finding, const Run& run) {
    std::vector<std::string> ids;
    for (const Finding& other : run.findings) {
        const bool is_contained = std::ranges::any_of(other.signature.get_trigger_sets(), [&](Features trigger) {
            return !trigger.empty() && finding.signature.trigger.includes(trigger);
        });
        if (&other != &finding && other.target_description == finding.target_description && other.minimized &&
            is_contained)
            ids.push_back(other.id);
    }
    return ids;
}

}  // namespace

bool is_entry_gone(const BaselineEntry& entry, const TargetRun& target) {
    return entry.fails_every_time() && target.passed_entry_ids.contains(entry.id);
}

void classify_finding(Finding& finding, const Baseline& baseline, const TargetRun& target) {
    const auto entry =
        std::ranges::find_if(baseline, [&](const BaselineEntry& other) { return is_entry_of(other, finding, target); });
    finding.baseline_id = entry == baseline.end() ? "" : entry->id;
    finding.note = entry == baseline.end() ? "" : entry->note;
    finding.known = entry != baseline.end() || finding.comparison == BuildComparison::shared;
}

void apply_baseline(Run& run, const Baseline& baseline) {
    for (Finding& finding : run.findings) {
        classify_finding(finding, baseline, run.targets[run.find_target(finding)]);
        finding.related_ids = find_related_ids(finding, run);
    }
    run.entry_results.clear();
    for (const BaselineEntry& entry : baseline) {
        if (const std::optional<EntryState> state = get_entry_state(entry, run))
            run.entry_results.push_back({entry.id, entry.signature.get_title(), entry.note, *state});
    }
}

std::string make_empty_baseline_text() {
    return fmt::format("{{\n  \"format\": {},\n  \"known\": []\n}}\n", format_version);
}

BaselineUpdate update_baseline(std::string_view text, Run run) {
    const Baseline baseline = read_baseline(JsonNode(parse_json(text)));
    apply_baseline(run, baseline);

    BaselineUpdate update;
    Baseline entries;
    std::set<std::size_t> removed_indices;
    for (std::size_t i = 0; i < baseline.size(); ++i) {
        const bool is_gone = get_entry_state(baseline[i], run) == EntryState::gone;
        (is_gone ? update.removed : entries).push_back(baseline[i]);
        if (is_gone) removed_indices.insert(i);
    }
    for (const Finding& finding : run.findings) {
        const auto matches = [&](const BaselineEntry& entry) { return entry.matches(finding); };
        if (!finding.baseline_id.empty() || std::ranges::any_of(update.added, matches)) continue;
        BaselineEntry entry = make_baseline_entry(finding);
        for (int suffix = 2; std::ranges::count(entries, entry.id, &BaselineEntry::id) > 0; ++suffix)
            entry.id = fmt::format("{}-{}", finding.id, suffix);
        entries.push_back(update.added.emplace_back(std::move(entry)));
    }
    update.entry_count = entries.size();
    update.text = edit_json_array(text, "known", removed_indices, to_json_array(update.added, baseline_entry_to_json));
    return update;
}

}  // namespace rayfuzz
