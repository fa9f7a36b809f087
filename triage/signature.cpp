#include "triage/signature.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/hash.h"
#include "base/names.h"
#include "scene/io/trace_io.h"
#include "targets/registry.h"
#include "targets/validation_layer.h"

namespace rayfuzz {
namespace {

/// Returns the rule where the symptom alone does not say what is wrong.
std::optional<Rule> get_distinguishing_rule(const Signature& signature) {
    if (signature.symptom != Symptom::wrong_value && signature.symptom != Symptom::wrong_history) return std::nullopt;
    // Barycentrics are the attributes of a triangle.
    return signature.rule == Rule::report_attributes ? Rule::tri_barycentrics : signature.rule;
}

/// Returns the features that change the numbers in a case, and not which rules apply to it.
Features get_numeric_features() {
    using enum Feature;
    return {instance_transform, mirrored_instance,    geometry_transform, mirrored_geometry,
            vertex_format,      negative_zero,        extreme_scale,      mixed_scales,
            non_manifold_edges, cross_geometry_edges, mixed_format_edges};
}

/// An inexact transform or format shows in whichever comparison or logged value happens to be close.
bool is_effect_of_rounding(const Signature& effect, const Signature& cause) {
    return effect.kind == FailureKind::precision && cause.kind == FailureKind::precision && !cause.trigger.empty() &&
           get_numeric_features().includes(cause.trigger) && effect.trigger.includes(cause.trigger);
}

bool can_symptom_vary(const Signature& a, const Signature& b) {
    return (a.is_unstable() || b.is_unstable()) && !a.trigger.empty() && !b.trigger.empty();
}

/// Returns the features that a title about `rule` need not repeat.
Features get_implied_features(Rule rule) {
    using enum Feature;
    if (rule == Rule::prim_degenerate) return {degenerate_primitive};
    if (rule == Rule::prim_inactive) return {inactive_primitive};
    if (rule == Rule::tri_watertight) return {shared_edges};
    return is_value_rule(rule) ? Features::between(reads_ray_flags, reads_t_after_report) : Features{};
}

std::string format_symptom(const Signature& signature) {
    if (signature.api_call == validation_layer_call) return "The validation layer rejects rayfuzz's use of the API";
    std::string text(signature.symptom == Symptom::wrong_instance_index    ? "InstanceIndex() is wrong"
                     : signature.symptom == Symptom::wrong_geometry_index  ? "GeometryIndex() is wrong"
                     : signature.symptom == Symptom::wrong_primitive_index ? "PrimitiveIndex() is wrong"
                                                                           : get_description(signature.rule).symptom);
    if (signature.kind == FailureKind::precision) text.insert(0, "Precision: ");
    // The symptoms of the report stage already name it.
    if (signature.stage && signature.stage != Stage::report) {
        text += signature.stage == Stage::done
                    ? " after TraceRay() returns"
                    : " in the " + replace_underscores(get_stage_name(*signature.stage, signature.api)) +
                          (signature.api == Api::pipeline ? " shader" : " state");
    }
    if (!signature.api_call.empty()) text += " in " + signature.api_call;
    if (!signature.top_frames.empty()) text += fmt::format(" ({})", signature.top_frames[0]);
    return text;
}

}  // namespace

std::vector<Features> Signature::get_trigger_sets() const {
    std::vector<Features> sets = variants;
    sets.insert(sets.begin(), trigger);
    return sets;
}

void Signature::add_variant(Features variant) {
    if (std::ranges::count(get_trigger_sets(), variant) == 0) variants.push_back(variant);
}

void Signature::copy_history(const Signature& earlier) {
    variants = earlier.variants;
    other_rules = earlier.other_rules;
    reproducibility = earlier.reproducibility;
    reads_undefined_memory = earlier.reads_undefined_memory;
}

std::string Signature::get_id(std::string_view target_spec) const {
    std::vector<std::string_view> words;
    if (reproducibility == Reproducibility::never) words.emplace_back("unrepeatable");
    if (kind == FailureKind::precision) words.push_back(get_name(kind));
    const bool has_fixed_symptom = !is_unstable() || trigger.empty();
    if (has_fixed_symptom) {
        const std::optional<Rule> named_rule = get_distinguishing_rule(*this);
        words.push_back(named_rule == Rule::tri_barycentrics ? "attributes"
                        : named_rule                         ? get_name(*named_rule)
                                                             : get_name(symptom));
    }
    for (const Feature feature : remove_implied_features(trigger).values()) words.push_back(get_name(feature));

    const std::string_view target_name = get_target_name(target_spec);
    std::string key = fmt::format("{} {}", target_name, fmt::join(words, " "));
    if (has_fixed_symptom) key += fmt::format(" {} {}{}", api_call, fmt::join(top_frames, " "), assertion);
    std::uint64_t hash = 0;
    for (const char character : key) hash = mix_hash(hash, static_cast<unsigned char>(character));

    constexpr std::size_t max_word_count = 3;
    words.resize(std::min(words.size(), max_word_count));
    std::string id = fmt::format("{}-{}-{:06x}", target_name, fmt::join(words, "-"), hash >> 40);
    std::ranges::replace(id, '_', '-');
    return id;
}

std::string Signature::get_title() const {
    std::string title = format_symptom(*this);
    if (reproducibility == Reproducibility::never) return title + ", once and not again";

    std::vector<std::string_view> phrases;
    for (const Feature feature : remove_implied_features(trigger - get_implied_features(rule)).values())
        phrases.push_back(get_description(feature));
    if (primitive_type == PrimitiveKind::box && (phrases.empty() ? is_fatal() : !is_value_rule(rule)))
        phrases.push_back(get_description(Feature::boxes));
    // A longer list comes from a case that was not minimized.
    constexpr std::size_t max_phrase_count = 5;
    for (std::size_t i = 0; i < phrases.size() && phrases.size() <= max_phrase_count; ++i)
        title += fmt::format("{}{}", i == 0 ? ", given " : i + 1 < phrases.size() ? ", " : " and ", phrases[i]);
    return title;
}

Symptom get_symptom(Rule rule) {
    using enum Rule;
    if (is_value_rule(rule)) return Symptom::wrong_value;
    switch (rule) {
        case target_crash: return Symptom::crash;
        case target_hang: return Symptom::hang;
        case trace_closest:
        case trace_complete:
        case trace_report:
        case trace_tie: return Symptom::lost_hit;
        case trace_silent:
        case end_shader:
        case tri_watertight:
        case query_commit:
        case query_control:
        case trace_repeat: return Symptom::wrong_history;
        default: return Symptom::extra_invocation;
    }
}

bool has_same_crash_site(const Signature& a, const Signature& b) {
    // Several API calls can reach one compiler pass. Without symbols, only the call tells crashes apart.
    return a.top_frames == b.top_frames && a.assertion == b.assertion &&
           (a.api_call == b.api_call || a.top_frames.size() == Signature::top_frame_count);
}

bool has_same_symptom(const Signature& a, const Signature& b) {
    return a.symptom == b.symptom && get_distinguishing_rule(a) == get_distinguishing_rule(b) &&
           has_same_crash_site(a, b);
}

bool is_about_traversal(const Signature& signature) {
    return !signature.is_fatal() &&
           (signature.symptom != Symptom::wrong_value || signature.rule == Rule::report_result ||
            signature.rule == Rule::report_t_current || signature.rule == Rule::query_opacity);
}

bool shares_trigger(const Signature& a, const Signature& b) {
    // A rounding error depends on every bit of the input, so a case can lose few of its numeric features.
    const bool is_precision = a.kind == FailureKind::precision && b.kind == FailureKind::precision;
    if (is_precision && a.rule == Rule::tri_watertight && b.rule == Rule::tri_watertight) return true;
    for (const Features first : a.get_trigger_sets()) {
        for (const Features second : b.get_trigger_sets()) {
            if (first == second) return true;
            const Features core = first - get_numeric_features();
            if (is_precision && !core.empty() && core == second - get_numeric_features()) return true;
        }
    }
    return false;
}

bool is_same_bug(const Signature& a, const Signature& b) {
    // A failure that never reproduced has no known trigger, so it is the same only as another such failure.
    if (a.reproducibility == Reproducibility::never || b.reproducibility == Reproducibility::never)
        return a.reproducibility == b.reproducibility && has_same_symptom(a, b);
    if (is_effect_of_rounding(a, b) || is_effect_of_rounding(b, a)) return true;
    // Which rule a bug violates depends on what else the ray intersects. An empty trigger says little, so there the
    // symptoms must at least both be about traversal.
    const bool are_wrong_results = a.kind == FailureKind::wrong_result && b.kind == FailureKind::wrong_result;
    // A wrong result can be small enough to pass for a rounding error.
    if (!a.is_fatal() && !b.is_fatal() && a.kind != b.kind && !a.trigger.empty() && a.trigger == b.trigger) return true;
    const bool can_be_one_bug =
        (!a.trigger.empty() && !b.trigger.empty()) || (is_about_traversal(a) && is_about_traversal(b));
    return shares_trigger(a, b) &&
           (has_same_symptom(a, b) || can_symptom_vary(a, b) || (are_wrong_results && can_be_one_bug));
}

bool matches_signature(const Signature& known, const Signature& other) {
    // A wrong result can be small enough to pass for a rounding error, but not the other way round.
    if (known.kind == FailureKind::precision && other.kind != FailureKind::precision) return false;
    if (!is_same_bug(known, other)) return false;
    if (known.reproducibility == Reproducibility::never || is_effect_of_rounding(other, known)) return true;
    if (!shares_trigger(known, other)) return false;
    if (known.primitive_type && known.primitive_type != other.primitive_type) return false;
    // A bug that has shown two symptoms corrupts some state, and can show others.
    if (can_symptom_vary(known, other) || (!known.other_rules.empty() && !known.trigger.empty())) return true;
    if (has_same_symptom(known, other)) return !known.stage || known.stage == other.stage;
    return known.other_rules.has(other.rule);
}

bool may_minimize_to(const Signature& other, const Signature& known) {
    if (known.reproducibility == Reproducibility::never) return false;
    if (known.kind == FailureKind::precision && other.kind != FailureKind::precision) return false;
    if (known.kind == FailureKind::precision && matches_signature(known, other)) return true;
    if (known.primitive_type && other.primitive_type && known.primitive_type != other.primitive_type) return false;
    // One bug breaks several rules, depending on what else the ray intersects, but a crash has one stack.
    const bool symptom_fits =
        has_same_symptom(known, other) || (!known.is_fatal() && !other.is_fatal()) || can_symptom_vary(known, other);
    return symptom_fits && std::ranges::any_of(known.get_trigger_sets(), [&](Features trigger_set) {
               const bool is_wrong_index = known.symptom < Symptom::wrong_value;
               return other.trigger.includes(trigger_set) &&
                      (!trigger_set.empty() || is_wrong_index || has_same_symptom(known, other) ||
                       known.other_rules.has(other.rule));
           });
}

bool is_simpler(const Signature& a, const Signature& b) {
    const auto get_key = [](const Signature& signature) {
        return std::tuple(signature.trigger.size(), signature.trigger.values(), signature.symptom,
                          get_distinguishing_rule(signature));
    };
    return get_key(a) < get_key(b);
}

}  // namespace rayfuzz
