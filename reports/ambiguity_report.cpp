#include "reports/ambiguity_report.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ambiguities/discoveries.h"
#include "base/names.h"
#include "oracle/check.h"
#include "reports/ray_diagram.h"
#include "reports/render.h"

namespace rayfuzz {
namespace {

std::string format_trace_events(const Trace& trace) {
    std::string text;
    for (const Event& event : trace.events)
        text += (text.empty() ? "" : "; ") + format_event(event, trace.recording.api);
    return text.empty() ? "no shader runs" : text;
}

/// Draws the usual interpretation as the expected result, and the other interpretation as the actual result.
std::string draw_ambiguity_diagram(Ambiguity ambiguity, const Case& scene) {
    Pins pins;
    pins.add(ambiguity, InterpretationKind::usual);
    const Trace trace = trace_with_interpretation(ambiguity, InterpretationKind::other, scene);
    const std::vector<Violation> violations = check(scene, trace, pins);
    const std::uint32_t ray_index = violations.empty() ? 0 : violations[0].ray;
    RayComparison comparison = compare_ray(scene, ray_index, trace.recording, pins, trace.get_ray_events(ray_index));
    if (!violations.empty()) comparison.illegal_event_index = violations[0].event;
    const AmbiguityDescription& description = get_description(ambiguity);
    return draw_ray_diagram(comparison, description.title,
                            fmt::format(R"(Expected is the reading "{}". Actual is the reading "{}".)",
                                        description.interpretations[0].name, description.interpretations[1].name));
}

std::string list_violating_targets(const AmbiguityMatrix& matrix, Ambiguity ambiguity) {
    std::vector<std::string_view> names;
    for (const MatrixColumn& column : matrix.columns) {
        if (column.cells[static_cast<std::size_t>(ambiguity)].violates_ruling)
            names.push_back(column.target_description.name);
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

/// Returns the answers to the probes of `topic`, with one row for each probe and one cell for each column.
Json make_probe_table(const AmbiguityMatrix& matrix, const ProbeTopic& topic) {
    return {{"id", topic.id},
            {"title", topic.title},
            {"freedom", topic.freedom ? get_name(*topic.freedom) : ""},
            {"rows", to_json_array(topic.probes, [&](const Probe& probe) {
                 return Json{{"name", probe.name},
                             {"cells", to_json_array(matrix.columns, [&](const MatrixColumn& column) {
                                  return format_probe_answer(column, topic, probe);
                              })}};
             })}};
}

Json make_freedom_row(const AmbiguityMatrix& matrix, Freedom freedom) {
    const auto explained = matrix.explained_ray_counts.find(freedom);
    return {{"id", get_name(freedom)},
            {"title", get_description(freedom).title},
            {"explained", format_count(explained == matrix.explained_ray_counts.end() ? 0 : explained->second)},
            {"cells", to_json_array(matrix.columns, [&](const MatrixColumn& column) {
                 return format_freedom_usage(column, freedom);
             })}};
}

void add_entry_files(Files& files, Json& entry, std::string_view draft_template) {
    const std::string id = entry["id"];
    entry["case_raw"] = files[fmt::format("cases/{}.json", id)] = format_json(entry["scene"]);
    files[fmt::format("drafts/{}.svg", id)] = entry["diagram_raw"];
    entry.update({{"id_raw", id}, {"dxr_revision", dxr_spec_revision}, {"vulkan_revision", vulkan_spec_revision}});
    files[fmt::format("drafts/{}.md", id)] = render_template(draft_template, entry);
}

}  // namespace

Files render_ambiguity_report(const AmbiguityMatrix& matrix) {
    Json view = matrix_to_json(matrix);
    Files files{{"ambiguities.json", format_json(view)}};
    for (std::size_t i = 0; const MatrixColumn& column : matrix.columns) {
        Json& target = view["targets"][i++];
        target.erase("probes");
        target.erase("freedoms");
        target["label"] = format_target_label(column.target_description);
    }
    view["topics"] =
        to_json_array(get_probe_topics(), [&](const ProbeTopic& topic) { return make_probe_table(matrix, topic); });
    view["freedoms"] =
        to_json_array(get_all_values<Freedom>(), [&](Freedom freedom) { return make_freedom_row(matrix, freedom); });
    for (std::size_t i = 0; const auto& [ambiguity, scene] : matrix.cases) {
        Json& entry = view["questions"][i++];
        for (const InterpretationKind kind : {InterpretationKind::usual, InterpretationKind::other}) {
            const Interpretation& interpretation = get_description(ambiguity).get_interpretation(kind);
            entry["readings"][static_cast<std::size_t>(kind)].update(
                {{"link_raw", interpretation.in_dxr_spec ? get_spec_link(interpretation.source) : ""},
                 {"events", format_trace_events(trace_with_interpretation(ambiguity, kind, scene))}});
        }
        entry.update({{"is_open", get_description(ambiguity).is_open()},
                      {"status_text", replace_underscores(get_name(get_description(ambiguity).status))},
                      {"violating_targets", list_violating_targets(matrix, ambiguity)},
                      {"wording", get_proposed_wording(ambiguity)},
                      {"targets", view["targets"]},
                      {"diagram_raw", draw_ambiguity_diagram(ambiguity, scene)}});
        add_entry_files(files, entry, "ambiguity.md");
    }
    for (std::size_t i = 0; const Discovery& discovery : matrix.discoveries) {
        Json& entry = view["discoveries"][i++];
        entry["diagram_raw"] = draw_ray_diagram(compare_ray(discovery.scene, 0, {.api = discovery.api}, {}, {}),
                                                discovery.title, "", "see the table");
        const auto topic = std::ranges::find(get_probe_topics(), discovery.topic, &ProbeTopic::id);
        entry.update({{"link_raw", get_spec_link(discovery.passage.section)},
                      {"targets", view["targets"]},
                      {"probe_rows",
                       topic == get_probe_topics().end() ? Json::array() : make_probe_table(matrix, *topic)["rows"]}});
        add_entry_files(files, entry, "discovery.md");
    }
    view["sections"] = {{{"title", "Open questions"}, {"is_open", true}},
                        {{"title", "Settled questions"}, {"is_open", false}}};
    files["index.html"] = render_template("ambiguities.html", view);
    files["matrix.md"] = render_template("matrix.md", view);
    return files;
}

}  // namespace rayfuzz
