#include "triage/finding.h"

#include <fmt/format.h>

namespace rayfuzz {
namespace {

/// The lower key makes the better report.
auto get_report_key(const Finding& finding) {
    return std::tuple(!finding.minimized, finding.signature.kind == FailureKind::precision,
                      finding.rate.failed < finding.rate.runs, finding.signature.trigger.size(),
                      finding.signature.trigger.values(), finding.signature.symptom, finding.batch.size(),
                      finding.get_scene().get_primitive_count(), finding.get_scene().rays.size());
}

/// An unstable bug that the reference build has can pass there on any one case.
bool is_shared_unstable_bug(const Finding& finding) {
    return finding.comparison == BuildComparison::shared && finding.signature.is_unstable();
}

/// Returns whether `kept` can stand for `other`. A known finding does not stand for a new one, nor the reverse.
bool can_absorb(const Finding& kept, const Finding& other) {
    if (kept.target_description != other.target_description) return false;
    if (explains_unrepeatable(kept.signature, other)) return true;
    if (kept.known != other.known && !is_shared_unstable_bug(kept)) return false;
    if (kept.minimized && other.minimized) return is_same_bug(kept.signature, other.signature);
    return !other.minimized && has_same_symptom(kept.signature, other.signature) &&
           (!kept.minimized || may_minimize_to(other.signature, kept.signature));
}

void absorb(Finding& kept, const Finding& other) {
    kept.occurrence_count += other.occurrence_count;
    kept.rules |= other.rules;
    if (other.first_seen_seconds < kept.first_seen_seconds) {
        kept.first_seen_seconds = other.first_seen_seconds;
        kept.source = other.source;
    }
    if (!other.minimized) return;
    Signature& signature = kept.signature;
    if (!shares_trigger(signature, other.signature)) return;
    for (const Features trigger : other.signature.get_trigger_sets()) signature.add_variant(trigger);
    signature.other_rules |= other.signature.other_rules;
    if (!has_same_symptom(signature, other.signature))
        signature.other_rules.add(other.signature.rule);
    else if (signature.stage != other.signature.stage)
        signature.stage.reset();
    if (signature.primitive_type != other.signature.primitive_type) signature.primitive_type.reset();
    signature.reads_undefined_memory |= other.signature.reads_undefined_memory;
}

}  // namespace

bool explains_unrepeatable(const Signature& known, const Finding& finding) {
    if (finding.signature.reproducibility != Reproducibility::never || known.trigger.empty()) return false;
    const Features features = get_features(finding.batch) | get_features(finding.original);
    return (known.is_unstable() || (known.is_fatal() && has_same_symptom(known, finding.signature))) &&
           std::ranges::any_of(known.get_trigger_sets(), [&](Features trigger) { return features.includes(trigger); });
}

FindingUpdate add_finding(std::vector<Finding>& findings, Finding finding) {
    const auto earlier = std::ranges::find_if(findings, [&](const Finding& other) {
        return can_absorb(other, finding) &&
               !(can_absorb(finding, other) && get_report_key(finding) < get_report_key(other));
    });
    FindingUpdate update{.is_duplicate = earlier != findings.end()};
    if (update.is_duplicate) {
        absorb(*earlier, finding);
        finding = std::move(*earlier);
        findings.erase(earlier);
    }
    // A finding that has gained a trigger can connect findings that were separate.
    std::erase_if(findings, [&](const Finding& other) {
        if (!can_absorb(finding, other)) return false;
        absorb(finding, other);
        update.removed_ids.push_back(other.id);
        return true;
    });
    // Two devices can have the same bug, and a known and a new bug can differ only in their stage or primitive type.
    const std::string id = finding.id;
    for (int suffix = 2; std::ranges::count(findings, finding.id, &Finding::id) > 0; ++suffix)
        finding.id = fmt::format("{}-{}", id, suffix);
    std::erase(update.removed_ids, finding.id);
    findings.push_back(std::move(finding));
    return update;
}

}  // namespace rayfuzz
