#include "reports/finding_report.h"

#include <sstream>

#include <fmt/format.h>

#include "base/text.h"
#include "reports/ray_diagram.h"
#include "reports/render.h"
#include "reports/reproducer.h"
#include "scene/flag_spelling.h"
#include "targets/validation_layer.h"
#include "triage/finding_io.h"

namespace rayfuzz {
namespace {

Json describe_features(Features features, Profile profile) {
    return to_json_array(remove_implied_features(features).values(),
                         [=](Feature feature) { return translate_flag_names(get_description(feature), profile); });
}

/// Returns the index of the table row to mark as wrong. The oracle detects a missing event only after the last event,
/// so in that case the row is the first where the expected and the actual events differ.
std::size_t find_wrong_row(const RayComparison& comparison) {
    const std::size_t illegal_index = comparison.illegal_event_index.value_or(0);
    if (illegal_index < comparison.actual_events.size()) return illegal_index;
    const auto is_same_invocation = [](const Event& a, const Event& b) { return a.stage == b.stage && a.id == b.id; };
    return static_cast<std::size_t>(
        std::ranges::mismatch(comparison.actual_events, comparison.expected_events, is_same_invocation).in1 -
        comparison.actual_events.begin());
}

/// Returns the rows around the wrong one.
Json make_event_table(const RayComparison& comparison) {
    constexpr std::size_t max_row_count = 24;
    const std::size_t wrong_row = find_wrong_row(comparison);
    const std::size_t row_count =
        std::max({comparison.expected_events.size(), comparison.actual_events.size(), wrong_row + 1});
    const std::size_t first_row = wrong_row - std::min(wrong_row, max_row_count / 2);
    const auto format_cell = [&](const std::vector<Event>& events, std::size_t i) {
        return i < events.size() ? format_event(events[i], comparison.recording.api) : "";
    };
    Json table = Json::array();
    for (std::size_t i = first_row; i < std::min(row_count, first_row + max_row_count); ++i) {
        const bool is_wrong = i == wrong_row;
        const std::string actual = format_cell(comparison.actual_events, i);
        table.push_back({{"index", i},
                         {"expected", format_cell(comparison.expected_events, i)},
                         {"actual", is_wrong && actual.empty() ? "nothing" : actual},
                         {"is_wrong", is_wrong}});
    }
    return table;
}

/// Returns one row for each transformation of `program`. Those whose self-check failed in `events` are marked.
Json make_transformation_table(const Program& program, std::span<const Event> events) {
    Json table = Json::array();
    for (const Transformation& transformation : program.transformations) {
        const auto is_own_failure = [&](const Event& event) {
            return event.stage == Stage::self_check && event.get_self_check_failure().transformation == table.size();
        };
        table.push_back({{"type", get_name(transformation.type)},
                         {"description", get_description(transformation.type)},
                         {"stage", transformation.stage ? replace_underscores(get_name(*transformation.stage)) : "any"},
                         {"has_failed", std::ranges::any_of(events, is_own_failure)}});
    }
    return table;
}

std::vector<std::string> split_diagnostics(const std::string& diagnostics) {
    std::vector<std::string> lines;
    std::istringstream stream(diagnostics);
    for (std::string line; std::getline(stream, line);) {
        if (const std::string_view text = trim_text(line); !text.empty()) lines.emplace_back(text);
    }
    return lines;
}

std::string describe_reproducer_result(const ReproducerResult& result) {
    using enum ReproducerResult::Status;
    const std::string detail = result.detail.empty() ? "" : fmt::format(" ({})", result.detail);
    if (result.status == not_run) return fmt::format("{} was not run{}.", result.file, detail);
    return fmt::format(
        "{} was run and {} the bug{}{}.", result.file, result.status == reproduced ? "reproduced" : "did NOT reproduce",
        result.shaders.empty() ? "" : fmt::format(", at the specialization level \"{}\"", result.shaders), detail);
}

std::string format_replay_command(const Finding& finding) {
    std::string command = finding.driver_variables.empty() ? "" : "env ";
    for (const std::string& assignment : finding.driver_variables) command += quote_shell_argument(assignment) + ' ';
    command += "rayfuzz replay case.json --target " + quote_shell_argument(finding.target_description.name);
    for (const Json& pin : pins_to_json(finding.pins)) command += " --pin " + pin.get<std::string>();
    return finding.signature.reproducibility == Reproducibility::always ? command : command + " --repeat 20";
}

Json make_finding_view(const Finding& finding, const RayComparison& comparison) {
    const RuleDescription& rule = get_description(finding.signature.rule);
    const std::string_view fatal_failure = finding.failure.is_compiler_failure                 ? "compiler failure"
                                           : finding.failure.api_call == validation_layer_call ? "validation error"
                                           : finding.failure.is_device_lost                    ? "device lost"
                                           : finding.failure.is_fatal() ? get_name(finding.failure.kind)
                                                                        : "";
    const Features case_features = get_features(finding.batch);
    const Profile profile = finding.recording.profile;
    // The lines after the first are a driver's output.
    const std::string& message = finding.failure.message;
    const std::size_t first_line_length = std::min(message.find('\n'), message.size());
    Json view = finding_to_summary_json(finding);
    view.update(
        {{"title", format_title(finding)},
         {"state", get_state_name(finding)},
         {"against", get_name(finding.comparison)},
         {"baseline_id", finding.baseline_id},
         {"possibly_related", finding.known ? std::vector<std::string>{} : finding.related_ids},
         {"is_fatal", finding.failure.is_fatal()},
         {"api_call", finding.failure.api_call},
         {"is_compiler_failure", finding.failure.is_compiler_failure},
         {"is_validation_error", finding.failure.api_call == validation_layer_call},
         {"is_device_lost", finding.failure.is_device_lost},
         {"diagnostics", split_diagnostics(message.substr(first_line_length) + '\n' + finding.failure.diagnostics)},
         {"transformations", make_transformation_table(finding.get_scene().program, finding.failure.seen)},
         {"reproducer_results", to_json_array(finding.reproducer_results, describe_reproducer_result)},
         {"stack", finding.failure.stack},
         {"undefined_memory", finding.signature.reads_undefined_memory},
         {"device", finding.target_description.device},
         {"driver", finding.target_description.driver},
         {"environment", finding.driver_variables},
         {"version", RAYFUZZ_VERSION},
         {"kind", replace_underscores(get_name(finding.signature.kind))},
         {"message", message},
         {"message_first_line", message.substr(0, first_line_length)},
         {"statement", rule.statement},
         {"section", rule.section},
         {"link_raw", get_spec_link(rule.section)},
         {"vulkan", profile == Profile::vulkan},
         {"needs", describe_features(case_features - ordinary_features(), profile)},
         {"variants", to_json_array(finding.signature.variants,
                                    [=](Features variant) { return describe_features(variant, profile); })},
         {"ordinary_features", describe_features(case_features & ordinary_features(), profile)},
         {"other_rules", rules_to_json(finding.rules - Rules{finding.signature.rule})},
         {"events", make_event_table(comparison)},
         {"ray", format_ray(comparison.get_ray(), profile)},
         {"ray_index", comparison.ray_index},
         {"is_repeat_failure", comparison.identical_ray_index.has_value()},
         {"legal_outcomes", to_json_array(comparison.prediction.outcomes, format_outcome)},
         {"command", format_replay_command(finding)},
         {"command_raw", to_printable(format_replay_command(finding))},
         {"diagram_raw", draw_ray_diagram(comparison, format_title(finding), finding.failure.message, fatal_failure)}});
    for (Json& cross_check : view["other_targets"])
        cross_check["verdict"] = replace_underscores(cross_check["verdict"].get<std::string>());
    return view;
}

}  // namespace

std::string_view get_state_name(const Finding& finding) {
    if (finding.known) return "known";
    return finding.comparison == BuildComparison::regression ? "regression" : "new";
}

std::string format_title(const Finding& finding) {
    return translate_flag_names(finding.signature.get_title(), finding.recording.profile);
}

Json make_finding_view(const Finding& finding) {
    return make_finding_view(finding, compare_ray(finding));
}

Files render_finding_report(const Finding& finding) {
    constexpr std::size_t max_inline_case_size = 3000;
    const RayComparison comparison = compare_ray(finding);
    Files files = serialize_finding(finding);
    if (finding.batch.size() == 1)
        files.merge(render_reproducer_files(comparison, finding.target_description, format_title(finding),
                                            finding.failure, select_specialization_level(finding)));

    Json view = make_finding_view(finding, comparison);
    const std::string& case_text = files["case.json"];
    view.update(
        {{"case_raw", case_text.size() <= max_inline_case_size ? case_text : ""},
         {"has_trace", files.contains("trace.json")},
         {"has_reproducer", files.contains("repro/repro.cpp")},
         {"has_build_script", files.contains("repro/build.sh")},
         {"has_vkd3d_test", files.contains("repro/vkd3d_test.c")},
         {"has_amber", files.contains("repro/repro.amber")},
         {"unsupported_features",
          describe_features(finding.signature.trigger & get_unsupported_reproducer_features(finding.recording.profile),
                            finding.recording.profile)}});
    files["scene.svg"] = view["diagram_raw"];
    files["report.md"] = render_template("report.md", std::move(view));
    return files;
}

}  // namespace rayfuzz
