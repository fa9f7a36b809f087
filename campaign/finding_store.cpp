#include "campaign/finding_store.h"

#include <spdlog/spdlog.h>

#include "campaign/baseline_results.h"

namespace rayfuzz {
namespace {

constexpr const char* pending_suffix = "-unminimized";

/// A regression is a duplicate only of another regression, since one bug can be inside the other's trigger.
bool is_comparable(const Finding& finding, BuildComparison comparison) {
    return finding.comparison == comparison ||
           (finding.comparison == BuildComparison::shared && finding.signature.is_unstable());
}

}  // namespace

bool is_pending(const Finding& finding) {
    return finding.id.ends_with(pending_suffix);
}

std::vector<const Finding*> FindingStore::get_findings(TargetIndex target) const {
    std::vector<const Finding*> findings;
    for (const Finding& finding : run_.findings) {
        if (finding.target_description == run_.targets[target].target_description) findings.push_back(&finding);
    }
    return findings;
}

std::vector<Signature> FindingStore::get_signatures(TargetIndex target, BuildComparison comparison) const {
    std::vector<Signature> signatures;
    for (const Finding* finding : get_findings(target)) {
        if (finding->minimized && is_comparable(*finding, comparison)) signatures.push_back(finding->signature);
    }
    return signatures;
}

std::vector<DuplicateFilter> FindingStore::get_duplicate_filters(TargetIndex target) const {
    std::vector<DuplicateFilter> filters;
    for (const Finding* finding : get_findings(target)) {
        for (const Features trigger : finding->signature.get_trigger_sets())
            filters.push_back({finding->minimized ? trigger : Features{}, finding->rules});
    }
    return filters;
}

std::vector<Features> FindingStore::get_avoided_triggers(TargetIndex target) const {
    std::vector<Features> avoided;
    for (const Finding* finding : get_findings(target)) {
        const Signature& signature = finding->signature;
        // A rare rounding error is no reason to hold a feature back.
        if (!run_.steering || !finding->minimized || signature.kind == FailureKind::precision) continue;
        for (Features trigger : signature.get_trigger_sets()) {
            if (trigger.empty()) trigger = get_features(finding->batch) & ordinary_features();
            // The other type of primitive is then still tested with the whole trigger.
            if (signature.primitive_type)
                trigger.add(signature.primitive_type == PrimitiveKind::box ? Feature::boxes : Feature::triangles);
            else
                trigger = trigger - Features{Feature::triangles, Feature::boxes};
            if (!trigger.empty() && std::ranges::count(avoided, trigger) == 0) avoided.push_back(trigger);
        }
    }
    return avoided;
}

bool FindingStore::has_unstable_bug(TargetIndex target) const {
    return std::ranges::any_of(get_findings(target),
                               [](const Finding* finding) { return finding->signature.is_unstable(); });
}

bool FindingStore::may_be_duplicate(TargetIndex target, const Signature& suspected, BuildComparison comparison) const {
    return std::ranges::any_of(get_findings(target), [&](const Finding* finding) {
        return is_comparable(*finding, comparison) &&
               (finding->minimized ? may_minimize_to(suspected, finding->signature)
                                   : has_same_symptom(suspected, finding->signature));
    });
}

void FindingStore::count_duplicate(TargetIndex target, const Signature& signature, const Finding& duplicate) {
    for (Finding& finding : run_.findings) {
        if (finding.target_description != run_.targets[target].target_description ||
            !is_comparable(finding, duplicate.comparison) || !matches_signature(finding.signature, signature))
            continue;
        ++finding.occurrence_count;
        finding.rules |= duplicate.rules;
        // These are minimal cases that a substitution turned into this bug.
        for (const Features variant : duplicate.signature.variants) finding.signature.add_variant(variant);
        return;
    }
}

std::string FindingStore::save_pending(TargetIndex target, Finding finding) {
    const std::string id = finding.id;
    for (int suffix = 2; !pending_ids_.insert(finding.id + pending_suffix).second; ++suffix)
        finding.id = fmt::format("{}-{}", id, suffix);
    finding.id += pending_suffix;
    classify_finding(finding, baseline_, run_.targets[target]);
    storage_.save_finding(finding);
    return finding.id;
}

void FindingStore::forget_pending(const std::string& id) {
    pending_ids_.erase(id);
    std::erase_if(run_.findings, [&](const Finding& finding) { return finding.id == id && !finding.minimized; });
}

void FindingStore::remove_if_unlisted(const std::string& id) {
    if (!id.empty() && std::ranges::count(run_.findings, id, &Finding::id) == 0) storage_.remove_finding(id);
}

void FindingStore::classify(TargetIndex target, Finding& finding) {
    const auto matches = [&](const Signature& known) { return matches_signature(known, finding.signature); };
    if (finding.signature.kind == FailureKind::precision && std::ranges::any_of(reference_signatures_[target], matches))
        finding.comparison = BuildComparison::shared;
    classify_finding(finding, baseline_, run_.targets[target]);
}

void FindingStore::add_reference_failure(TargetIndex target, const Signature& signature) {
    if (signature.kind != FailureKind::precision) return;
    reference_signatures_[target].push_back(signature);
    for (Finding& finding : run_.findings) {
        if (finding.target_description == run_.targets[target].target_description) classify(target, finding);
    }
}

void FindingStore::add(TargetIndex target, Finding finding) {
    classify(target, finding);
    const FindingUpdate update = add_finding(run_.findings, std::move(finding));
    const Finding& added = run_.findings.back();
    if (!update.is_duplicate && update.removed_ids.empty())
        spdlog::info("{} on {}: {}", added.known ? "known" : "found", added.target_description.name,
                     added.signature.get_title());
    storage_.save_finding(added);
    for (const std::string& id : update.removed_ids) storage_.remove_finding(id);
}

void FindingStore::set_cross_checks(const Finding& finding) {
    for (Finding& stored : run_.findings) {
        if (stored.id == finding.id && stored.target_description == finding.target_description)
            stored.cross_checks = finding.cross_checks;
    }
}

void FindingStore::add_unfinished(TargetIndex target, Finding finding) {
    TargetRun& target_run = run_.targets[target];
    const bool may_be_in_baseline = std::ranges::any_of(baseline_, [&](const BaselineEntry& entry) {
        return entry.applies_to(target_run.target_description.name) && !is_entry_gone(entry, target_run) &&
               may_minimize_to(finding.signature, entry.signature);
    });
    // A miscompiled program violates many rules at once, and one new finding is enough to make the run fail.
    const Program& program = finding.get_scene().program;
    const bool is_program_reported =
        !program.transformations.empty() && std::ranges::any_of(get_findings(target), [&](const Finding* other) {
            return !other->known && !other->minimized && other->get_scene().program == program;
        });
    if (may_be_in_baseline || is_program_reported || may_be_duplicate(target, finding.signature, finding.comparison))
        ++target_run.failures_not_triaged;
    else
        add(target, std::move(finding));
}

}  // namespace rayfuzz
