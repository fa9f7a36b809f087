// The commands that need no target.
#include <fmt/ranges.h>

#include "base/json.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "oracle/explain.h"
#include "reports/events.h"
#include "scene/io/case_io.h"
#include "scene/io/trace_io.h"

namespace rayfuzz::cli {
namespace {

Case load_checkable_case(const std::filesystem::path& path, const Recording& recording) {
    Case scene = std::move(load_batch(path).back());
    if (scene.probe)
        throw InputError(path.string() + ": a probe is never judged; `replay` shows what a target does with it");
    Capabilities capabilities = Capabilities::of(recording);
    const Features forbidden_features =
        get_extended_input_features(Profile::dxr) - get_extended_input_features(recording.profile);
    capabilities.supported = Features::all() - forbidden_features;
    if (const auto obstacle = capabilities.obstacle(scene)) {
        throw InputError(fmt::format("{}: not valid for a {} {}: {}", path.string(), get_name(recording.profile),
                                     get_name(recording.api), *obstacle));
    }
    return scene;
}

/// A ray can have millions of hits, so they are written as text without building a JSON value for each.
class PredictionJsonWriter {
public:
    void write_ray(const RayPrediction& prediction, const Explanation* explanation) {
        write("{{\"decided\":{},\"hits\":[", prediction.is_decided);
        for (std::string_view separator; const PredictedHit& hit : prediction.hits) {
            if (!hit.in_range) continue;
            write("{}{{", std::exchange(separator, ","));
            write_hit_members(hit);
            write(R"(,"fate":"{}","rule":"{}")", get_name(hit.disposition), get_description(hit.rule).id);
            if (hit.disposition == Disposition::any_hit) write(R"(,"any_hit":"{}")", get_name(hit.verdict));
            write("{}{}}}", hit.is_uncertain ? R"(,"doubtful":true)" : "",
                  hit.is_optional ? R"(,"optional":true)" : "");
        }
        write(R"(],"outcomes":[)");
        for (std::string_view separator; const Outcome& outcome : prediction.outcomes) {
            write(R"({}{{"result":{})", std::exchange(separator, ","), outcome.hit ? R"("hit",)" : R"("miss"})");
            if (!outcome.hit) continue;
            write_hit_members(*outcome.hit);
            write(R"(,"closest_hit":{}}})", outcome.closest_hit);
        }
        write("]{}}}", explanation == nullptr ? "" : R"(,"explanation":)" + format_json_line(Json(*explanation)));
        flush();
    }

private:
    template <class... Arguments>
    void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
        fmt::format_to(fmt::appender(buffer_), format, std::forward<Arguments>(arguments)...);
    }

    void write_hit_members(const PredictedHit& hit) {
        constexpr std::size_t max_buffer_size = 1 << 16;
        if (buffer_.size() > max_buffer_size) flush();
        write(R"("instance":{},"geometry":{},"primitive":{})", hit.id.instance, hit.id.geometry, hit.id.primitive);
        if (hit.report) write(R"(,"report":{})", *hit.report);
        if (const auto bits = std::bit_cast<std::uint32_t>(hit.t); std::exchange(t_bits_, bits) != bits)
            t_text_ = format_json_line(float_to_json(hit.t));
        write(R"(,"t":{},"hit_kind":{})", t_text_, hit.hit_kind);
    }

    void flush() {
        fmt::print("{}", std::string_view(buffer_.data(), buffer_.size()));
        buffer_.clear();
    }

    fmt::memory_buffer buffer_;
    std::optional<std::uint32_t> t_bits_;  ///< The t of the previous hit, which `t_text_` has as JSON.
    std::string t_text_;
};

/// Returns the first `max_count` elements of `items`, or all of them.
template <class Item>
std::span<const Item> take_first(const std::vector<Item>& items, std::size_t max_count) {
    return std::span(items).first(std::min(items.size(), max_count));
}

void print_prediction(std::size_t index, const Ray& ray, const RayPrediction& prediction, Profile profile) {
    constexpr std::size_t max_row_count = 100;
    constexpr std::size_t max_outcome_count = 20;
    fmt::print("Ray {} {}\n", index, format_ray(ray, profile));
    Table rows{{"t", "instance", "geometry", "primitive", "what", "fate", "why"}};
    for (const PredictedHit& hit : take_first(prediction.hits, max_row_count)) {
        const std::string what = hit.report ? fmt::format("report {}, kind {}", *hit.report, hit.hit_kind)
                                 : hit.hit_kind == hit_kind_front_face ? "front face"
                                 : hit.hit_kind == hit_kind_back_face  ? "back face"
                                                                       : "edge on";
        rows.push_back(
            {fmt::format("{}", hit.t), std::to_string(hit.id.instance), std::to_string(hit.id.geometry),
             std::to_string(hit.id.primitive), what,
             hit.disposition == Disposition::any_hit
                 ? fmt::format("any-hit: {}", replace_underscores(get_name(hit.verdict)))
                 : std::string(get_name(hit.disposition)),
             fmt::format("{}{}{}", get_description(hit.rule).id, hit.is_uncertain ? "; within rounding of no hit" : "",
                         hit.is_optional ? "; only if its box is visited" : "")});
    }
    if (prediction.hits.empty())
        fmt::print("  It meets nothing.\n");
    else
        print_table(rows, "  ");
    if (prediction.hits.size() > max_row_count)
        fmt::print("  {} farther hits are omitted. --json lists all that are in range.\n",
                   prediction.hits.size() - max_row_count);
    std::vector<std::string> outcomes;
    std::ranges::transform(take_first(prediction.outcomes, max_outcome_count), std::back_inserter(outcomes),
                           format_outcome);
    if (prediction.outcomes.size() > max_outcome_count)
        outcomes.push_back(fmt::format("one of {} other results", prediction.outcomes.size() - max_outcome_count));
    fmt::print("  Ends in: {}{}\n", fmt::join(outcomes, ", or "),
               prediction.is_decided ? "" : " (undecided: rounding could change it)");
}

/// Prints a Markdown table of the ambiguities that are open, or of the others.
void print_ambiguity_table(bool is_open) {
    fmt::print("\n| Question | Asks | Readings | Status | Ruling |\n|---|---|---|---|---|\n");
    for (const Ambiguity ambiguity : Ambiguities::all().values()) {
        const AmbiguityDescription& description = get_description(ambiguity);
        if (description.is_open() != is_open) continue;
        const auto& [usual, other] = description.interpretations;
        fmt::print("| `{}` | {} | `{}`: {} `{}`: {} | {} | {} |\n", get_name(ambiguity), description.title, usual.name,
                   usual.statement, other.name, other.statement, replace_underscores(get_name(description.status)),
                   description.ruling);
    }
}

}  // namespace

ExitStatus run_predict_command(const Options& options) {
    const Case scene = load_checkable_case(options.inputs[0], options.recording);
    std::vector<RayPrediction> predictions;
    std::vector<Explanation> explanations;
    try {
        predictions = predict(scene, options.recording, options.pins);
        if (options.explain) explanations = explain(scene, predictions, options.recording, options.pins);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", options.inputs[0].string(), error.what()));
    }
    if (options.json) {
        fmt::print("{{\"rays\": [");
        PredictionJsonWriter writer;
        for (std::size_t i = 0; i < predictions.size(); ++i) {
            fmt::print("{}\n  ", i == 0 ? "" : ",");
            writer.write_ray(predictions[i], options.explain ? &explanations[i] : nullptr);
        }
        fmt::print("\n]}}\n");
        return ExitStatus::nothing_new;
    }
    Rules cited;
    for (std::size_t i = 0; i < predictions.size(); ++i) {
        print_prediction(i, scene.rays[i], predictions[i], options.recording.profile);
        if (options.explain) fmt::print("  - {}\n", fmt::join(explanations[i], "\n  - "));
        fmt::print("\n");
        for (const PredictedHit& hit : predictions[i].hits) cited.add(hit.rule);
    }
    for (const Rule rule : cited.values())
        fmt::print("{}: {} (DXR spec, \"{}\")\n", get_description(rule).id, get_description(rule).statement,
                   get_description(rule).section);
    return ExitStatus::nothing_new;
}

ExitStatus run_check_command(const Options& options) {
    const Trace trace = load_trace(options.trace);
    const Case scene = load_checkable_case(options.inputs[0], trace.recording);
    CoverageCounters counters;
    std::vector<Violation> violations;
    try {
        violations = Checker(options.pins).check(scene, trace, counters);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", options.trace.string(), error.what()));
    }
    if (options.json) {
        const auto convert = [&](const Violation& violation) {
            return failure_to_json(make_failure(violation, 0, trace));
        };
        fmt::print("{}", format_json({{"violations", to_json_array(violations, convert)},
                                      {"rays_checked", counters.rays_checked},
                                      {"rays_undecided", counters.rays_undecided}}));
    } else {
        for (const Violation& violation : violations) print_failure(make_failure(violation, 0, trace));
        fmt::print("{}: {} of {} rays break a rule, and {} are undecided.\n", violations.empty() ? "Legal" : "Illegal",
                   violations.size(), counters.rays_checked, counters.rays_undecided);
    }
    return violations.empty() ? ExitStatus::nothing_new : ExitStatus::violation;
}

ExitStatus run_rules_command(const Options& /*options*/) {
    const std::map<Rule, std::string_view> headings{{Rule::flags_ray_valid, "What input is valid"},
                                                    {Rule::flags_ray, "What becomes of a hit"},
                                                    {Rule::flags_readback, "What shaders see"},
                                                    {Rule::trace_sound, "What histories are legal"},
                                                    {Rule::target_crash, "What no implementation may do"}};
    fmt::print(
        "# The rules\n\nEvery verdict cites one of these. `rayfuzz rules` prints this page from the oracle's own "
        "table.\n");
    for (const Rule rule : Rules::all().values()) {
        if (headings.contains(rule))
            fmt::print("\n## {}\n\n| Rule | Says | Section of the DXR spec |\n|---|---|---|\n", headings.at(rule));
        fmt::print("| `{}` | {} | [{}]({}) |\n", get_description(rule).id, get_description(rule).statement,
                   get_description(rule).section, get_spec_link(get_description(rule).section));
    }
    fmt::print(
        "\n## Open questions\n\nBy default, the first reading is always accepted, and the second where the ruling "
        "leaves "
        "the question open. `--pin QUESTION=READING` accepts one reading alone.\n");
    print_ambiguity_table(true);
    fmt::print("\n## Settled questions\n\nThe ruling is enforced by default. `--pin QUESTION=READING` overrides it.\n");
    print_ambiguity_table(false);
    fmt::print(
        "\n## Features\n\nFindings, baselines and runners name what a case contains in these words.\n\n| Feature | "
        "Means |\n|---|---|\n");
    for (const Feature feature : Features::all().values())
        fmt::print("| `{}` | {}{} |\n", get_name(feature), get_description(feature),
                   ordinary_features().has(feature) ? " (ordinary: never part of a cause)" : "");
    return ExitStatus::nothing_new;
}

}  // namespace rayfuzz::cli
