#include "triage/simplest_signature.h"

#include "generators/primitive_conversion.h"
#include "generators/rewrites.h"
#include "generators/substitutions.h"
#include "triage/diagnosis.h"
#include "triage/minimize.h"

namespace rayfuzz {
namespace {

bool has_several_hits(const Case& scene) {
    const Features features = get_features(scene);
    return features.has(Feature::several_primitives) || features.has(Feature::several_instances) ||
           features.has(Feature::several_reports);
}

class SignatureSearch {
public:
    explicit SignatureSearch(FindingReducer& reducer) : reducer_(reducer), finding_(reducer.finding) {}

    bool run() {
        detect_undefined_memory();
        if ((!finding_.failure.is_fatal() || finding_.signature.is_unstable()) &&
            !reducer_.reduce(reducer_.get_loose_filter()))
            return false;
        const Finding before_rewrites = finding_;
        test_other_primitive_type();
        for (const float factor : {1.0F, 2.0F, 4.0F, 8.0F}) {
            if (!is_about_traversal(finding_.signature) || finding_.get_scene().rays[0].reads.empty()) break;
            try_substitution([=](Case& scene) {
                replace_reads_with_hits(scene);
                make_distance_scaling_step(factor)(scene);
            });
        }
        for (const ReductionStep& substitution : get_substitutions()) try_substitution(substitution);
        // A bug that depends on the order of traversal can survive a step in one order and not in another.
        for (const float factor : {2.0F, 4.0F, 8.0F, 16.0F, 32.0F, 64.0F}) {
            if (has_several_hits(finding_.get_scene()) && !finding_.failure.is_fatal() &&
                !finding_.signature.is_unstable())
                try_substitution(make_distance_scaling_step(factor));
        }
        if (!finding_.signature.primitive_type) reducer_.throw_if_duplicate();
        if (!reducer_.affects_both_types) test_other_primitive_type();
        undo_switch_to_known_bug(before_rewrites);
        if (finding_.signature.is_unstable()) add_unstable_variants();

        Signature& signature = finding_.signature;
        for (const Features variant : std::exchange(signature.variants, {})) signature.add_variant(variant);
        return now() < reducer_.options.deadline;
    }

private:
    /// Compares the case's result in zeroed memory with that in dirty memory.
    void detect_undefined_memory() {
        if (get_features(finding_.batch).has(Feature::dirty_memory)) {
            finding_.signature.reads_undefined_memory = true;
            return;
        }
        if (finding_.failure.kind == FailureKind::hang || finding_.failure.is_device_lost) return;
        Batch dirty_batch = finding_.batch;
        std::ranges::for_each(dirty_batch, use_dirty_memory);
        if (reducer_.executor.find_obstacle(dirty_batch)) return;
        const Finding before = finding_;
        const bool is_unchanged = reducer_.try_batch(dirty_batch, accept_same_rule);
        finding_ = before;
        finding_.signature.reads_undefined_memory = !is_unchanged;
    }

    /// Keeps the rewritten case if it fails with a simpler signature. Either way, both triggers are recorded.
    bool try_substitution(const ReductionStep& substitution) {
        const Finding before = finding_;
        // A crash with another stack is another bug, unless memory is corrupted.
        const FailureFilter filter = before.failure.is_fatal() && !before.signature.is_unstable()
                                         ? accept_same_rule
                                         : reducer_.get_loose_filter();
        if (!changes_case(substitution, finding_.get_scene()) || !reducer_.try_step(substitution, filter)) return false;
        finding_.signature.variants.push_back(before.signature.trigger);
        reducer_.throw_if_duplicate();
        const bool is_minimal = reducer_.reduce(filter);
        if (is_minimal && is_simpler(finding_.signature, before.signature)) return true;
        const Signature rewritten = std::exchange(finding_, before).signature;
        if (is_minimal && has_same_symptom(rewritten, before.signature))
            finding_.signature.add_variant(rewritten.trigger);
        return false;
    }

    /// Records the other triggers of an unstable bug now, since each would otherwise cost a minimization with crashes.
    void add_unstable_variants() {
        const Finding before = finding_;
        Signature signature = before.signature;
        for (const ReductionStep& alternative : get_null_instance_alternatives()) {
            if (changes_case(alternative, before.get_scene()) && reducer_.try_step(alternative, accept_any_failure))
                signature.add_variant(finding_.signature.trigger);
            finding_ = before;
        }
        finding_.signature = std::move(signature);
    }

    /// The rewritten case has another symptom than `before`. That is the same bug only if it needs the same trigger.
    void add_other_symptom(const Finding& before) {
        Batch batch = finding_.batch;
        minimize(
            batch, [&](const Batch& candidate) { return reducer_.try_batch(candidate, accept_same_rule); },
            reducer_.options.deadline);
        const Signature other = std::exchange(finding_, before).signature;
        reducer_.affects_both_types = other.trigger == before.signature.trigger;
        if (!reducer_.affects_both_types) return;
        finding_.signature.other_rules.add(other.rule);
        finding_.signature.primitive_type.reset();
    }

    /// Finds out whether the bug also affects the other type of primitive, and if so prefers triangles.
    void test_other_primitive_type() {
        // A second primitive that only shows the symptom can often be of either type.
        if (get_features(finding_.get_scene()).includes({Feature::triangles, Feature::boxes}) &&
            reducer_.try_step(replace_boxes_with_triangles, accept_same_rule))
            reducer_.reduce(accept_same_rule);
        const std::optional<PrimitiveKind> type = finding_.signature.primitive_type;
        if (!type) return;
        const Finding before = finding_;
        reducer_.affects_both_types = true;
        reducer_.affects_both_types =
            reducer_.try_step(type == PrimitiveKind::box ? replace_boxes_with_triangles : replace_triangles_with_boxes,
                              reducer_.get_loose_filter());
        if (!reducer_.affects_both_types) return;
        if (!has_same_symptom(finding_.signature, before.signature) && !before.signature.is_unstable()) {
            add_other_symptom(before);
            return;
        }
        const bool is_minimal = reducer_.reduce(reducer_.get_loose_filter());
        const Features other_trigger = finding_.signature.trigger;
        if (!is_minimal || !is_simpler(finding_.signature, before.signature)) {
            const bool keeps_triangles =
                is_minimal && type == PrimitiveKind::box && !is_simpler(before.signature, finding_.signature);
            if (!keeps_triangles) finding_ = before;
        }
        finding_.signature.add_variant(before.signature.trigger);
        if (is_minimal) finding_.signature.add_variant(other_trigger);
        finding_.signature.primitive_type.reset();
    }

    /// The rewrites can turn a new bug into a known one that affects only the other type of primitive.
    void undo_switch_to_known_bug(const Finding& before_rewrites) {
        const Signature* known = reducer_.find_known_signature(
            diagnose_failure(finding_.failure, finding_.batch, finding_.recording, finding_.pins));
        if (known != nullptr && known->primitive_type &&
            before_rewrites.signature.primitive_type != known->primitive_type) {
            finding_ = before_rewrites;
            reducer_.affects_both_types = false;
        }
    }

    FindingReducer& reducer_;
    Finding& finding_;
};

}  // namespace

bool find_simplest_signature(FindingReducer& reducer) {
    return SignatureSearch(reducer).run();
}

}  // namespace rayfuzz
