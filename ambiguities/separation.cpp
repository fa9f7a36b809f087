#include "ambiguities/separation.h"

#include <fmt/format.h>

#include "base/json.h"
#include "campaign/corpus.h"
#include "generators/generate.h"
#include "generators/reduction_steps.h"
#include "scene/io/case_io.h"
#include "targets/reference/reference.h"
#include "triage/minimize.h"

namespace rayfuzz {
namespace {

std::vector<Violation> check_with_pin(Ambiguity ambiguity, InterpretationKind kind, const Case& scene,
                                      const Trace& trace) {
    Pins pins;
    pins.add(ambiguity, kind);
    // Silhouette edges are checked only if shared edges are, which a trace can opt out of.
    if (ambiguity == Ambiguity::silhouette) pins.add(Ambiguity::shared_edge, InterpretationKind::usual);
    return check(scene, trace, pins);
}

std::unique_ptr<Target> make_interpreting_target(Ambiguity ambiguity, InterpretationKind kind) {
    return make_reference_target(
        {.api = get_ambiguity_api(ambiguity),
         .other_interpretations = kind == InterpretationKind::other ? Ambiguities{ambiguity} : Ambiguities{}});
}

/// Counts the interpretations (0 to 2) whose reference trace is illegal under the opposite interpretation.
int count_separations(Ambiguity ambiguity, const Case& scene) {
    const ObservedInterpretation other = observe_interpretation(
        ambiguity, scene, trace_with_interpretation(ambiguity, InterpretationKind::other, scene));
    const ObservedInterpretation usual = observe_interpretation(
        ambiguity, scene, trace_with_interpretation(ambiguity, InterpretationKind::usual, scene));
    if (other == ObservedInterpretation::neither || usual == ObservedInterpretation::neither) return 0;
    return (other == ObservedInterpretation::other ? 1 : 0) + (usual == ObservedInterpretation::usual ? 1 : 0);
}

}  // namespace

ObservedInterpretation observe_interpretation(Ambiguity ambiguity, const Case& scene, const Trace& trace) {
    const bool usual = check_with_pin(ambiguity, InterpretationKind::usual, scene, trace).empty();
    const bool other = check_with_pin(ambiguity, InterpretationKind::other, scene, trace).empty();
    return usual ? (other ? ObservedInterpretation::either : ObservedInterpretation::usual)
                 : (other ? ObservedInterpretation::other : ObservedInterpretation::neither);
}

Api get_ambiguity_api(Ambiguity ambiguity) {
    using enum Ambiguity;
    return Ambiguities{no_duplicate_query, second_commit, omm_query_force}.has(ambiguity) ? Api::query : Api::pipeline;
}

Trace trace_with_interpretation(Ambiguity ambiguity, InterpretationKind kind, const Case& scene) {
    return make_interpreting_target(ambiguity, kind)->run_one(scene);
}

std::optional<Case> derive_separating_case(Ambiguity ambiguity) {
    constexpr std::uint64_t max_scene_count = 4000;
    constexpr int max_candidate_count = 64;
    CaseStream stream(1, make_interpreting_target(ambiguity, InterpretationKind::other)->info().capabilities,
                      {{Feature::dozens_of_primitives}, {Feature::dozens_of_instances}});
    std::optional<Case> best;
    const auto get_cost = [&](const Case& scene) {
        return std::tuple(-count_separations(ambiguity, scene), scene.get_primitive_count(), get_features(scene).size(),
                          format_json_line(case_to_json(scene)).size());
    };
    int found_count = 0;
    for (std::uint64_t index = 0; index < max_scene_count && found_count < max_candidate_count; ++index) {
        const Case scene = stream.at(index);
        std::vector<Violation> violations =
            check_with_pin(ambiguity, InterpretationKind::usual, scene,
                           trace_with_interpretation(ambiguity, InterpretationKind::other, scene));
        if (violations.empty())
            violations = check_with_pin(ambiguity, InterpretationKind::other, scene,
                                        trace_with_interpretation(ambiguity, InterpretationKind::usual, scene));
        const std::optional<Case> single_ray_case =
            violations.empty() ? std::nullopt
                               : rayfuzz::apply_reduction_step(make_single_ray_step(violations[0].ray), scene);
        const int separation_count = single_ray_case ? count_separations(ambiguity, *single_ray_case) : 0;
        if (!single_ray_case || separation_count == 0) continue;
        Batch batch{*single_ray_case};
        minimize(batch,
                 [&](const Batch& smaller) { return count_separations(ambiguity, smaller[0]) >= separation_count; });
        if (!best || get_cost(batch[0]) < get_cost(*best)) best = batch[0];
        ++found_count;
    }
    return best;
}

std::optional<Case> get_shipped_separating_case(Ambiguity ambiguity) {
    const auto file = get_corpus_files().find(fmt::format("ambiguities/{}.json", get_name(ambiguity)));
    return file == get_corpus_files().end() ? std::nullopt
                                            : std::optional(read_batch(JsonNode(parse_json(file->second))).back());
}

}  // namespace rayfuzz
