#include "reports/ray_diagram.h"

#include <fmt/format.h>

#include "reports/micromap_diagram.h"
#include "reports/render.h"

namespace rayfuzz {
namespace {

constexpr int left_margin = 96;
constexpr int column_width = 150;
constexpr std::size_t max_column_count = 7;

/// One primitive, or one report of an AABB, in the diagram.
struct Column {
    PrimitiveId id;
    std::optional<std::uint16_t> report;
    std::optional<float> t;
    std::string_view shape;
    std::string detail, disposition, reason;
    bool is_hit = true;

    bool matches_event(const Event& event) const {
        if (!event.has_primitive_id() || event.id != id) return false;
        if (!report || event.stage == Stage::intersection) return true;
        return event.stage == Stage::report ? event.report == *report
                                            : std::abs(event.t - t.value_or(0)) <= 1e-3F * std::abs(event.t);
    }
};

Column make_column(const PredictedHit& hit) {
    const std::string disposition = hit.disposition == Disposition::any_hit
                                        ? fmt::format("any-hit: {}", replace_underscores(get_name(hit.verdict)))
                                        : std::string(get_name(hit.disposition));
    const std::string detail = hit.report                            ? fmt::format("report {}", *hit.report)
                               : hit.hit_kind == hit_kind_front_face ? "front"
                                                                     : "back";
    return {hit.id,
            hit.report,
            hit.t,
            hit.report ? "box" : "triangle",
            fmt::format("{}, t = {:.5g}", detail, hit.t),
            disposition,
            hit.is_uncertain ? "within rounding" : std::string(get_description(hit.rule).id)};
}

/// Adds a column for each primitive that the ray does not hit, because a bug often depends on such a primitive.
void add_missed_primitives(const RayComparison& comparison, std::vector<Column>& columns) {
    const Case& scene = *comparison.scene;
    const auto add_column = [&](PrimitiveId id, std::string_view shape, std::string_view detail) {
        if (columns.size() <= max_column_count && std::ranges::count(columns, id, &Column::id) == 0)
            columns.push_back(
                {id, {}, {}, shape, std::string(detail), scene.probe ? "unspecified" : "no hit", "", false});
    };
    const bool is_small_scene = scene.get_primitive_count() + scene.instances.size() <= 2 * max_column_count;
    for (std::uint32_t i = 0; i < scene.instances.size() && is_small_scene; ++i) {
        const std::optional<std::uint32_t> blas = scene.instances[i].blas;
        if (!blas) add_column({i}, "instance", "no BLAS");
        for (std::uint32_t g = 0; blas && g < scene.blas[*blas].geometries.size(); ++g) {
            const Geometry& geometry = scene.blas[*blas].geometries[g];
            if (geometry.size() == 0) add_column({i, g}, "geometry", "empty");
            for (std::uint32_t p = 0; p < geometry.triangles.size(); ++p)
                add_column({i, g, p}, "triangle",
                           geometry.triangles[p].is_inactive() ? "inactive"
                           : scene.probe                       ? ""
                                                               : "not on the ray");
            for (std::uint32_t p = 0; p < geometry.boxes.size(); ++p)
                add_column({i, g, p}, "box",
                           geometry.boxes[p].is_inactive() ? "inactive"
                           : scene.probe                   ? ""
                                                           : "no report");
        }
    }
    for (const Event& event : comparison.actual_events) {
        if (event.has_primitive_id()) add_column(event.id, "primitive", "not on the ray");
    }
}

std::string describe_actual_events(const RayComparison& comparison, const Column& column) {
    const auto count_events = [&](Stage stage) {
        return std::ranges::count_if(comparison.actual_events, [&](const Event& event) {
            return event.stage == stage && column.matches_event(event);
        });
    };
    const auto any_hit_count = count_events(Stage::any_hit);
    std::string text = any_hit_count == 0   ? ""
                       : any_hit_count == 1 ? "any-hit"
                                            : fmt::format("any-hit ×{}", any_hit_count);
    if (count_events(Stage::closest_hit) > 0) text += text.empty() ? "final hit" : ", final hit";
    return !text.empty()                           ? text
           : count_events(Stage::report) > 0       ? "reported"
           : count_events(Stage::intersection) > 0 ? "box entered"
                                                   : "nothing logged";
}

bool is_column_wrong(const RayComparison& comparison, const Column& column) {
    if (!comparison.illegal_event_index) return false;
    const auto matches_illegal_event = [&](const std::vector<Event>& events) {
        return *comparison.illegal_event_index < events.size() &&
               column.matches_event(events[*comparison.illegal_event_index]);
    };
    return matches_illegal_event(comparison.actual_events) || matches_illegal_event(comparison.expected_events);
}

std::string describe_actual_outcome(const RayComparison& comparison) {
    for (const Event& event : comparison.actual_events) {
        if (event.stage == Stage::miss) return "miss";
        if (event.stage == Stage::closest_hit) return "hit " + format_primitive_id(event.id);
    }
    return "no final shader";
}

/// Returns an empty string for the base program.
std::string describe_program(const Program& program) {
    std::string text;
    for (const Transformation& transformation : program.transformations)
        text += fmt::format("{}{}", text.empty() ? "Program: " : ", ", get_name(transformation.type));
    return text;
}

std::vector<std::string> wrap_text(std::string_view text, std::size_t width) {
    constexpr std::size_t max_line_count = 4;
    std::vector<std::string> lines;
    while (!text.empty() && lines.size() < max_line_count) {
        const std::size_t end = text.size() <= width ? text.size() : std::min(text.rfind(' ', width), width);
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return lines;
}

}  // namespace

std::string draw_ray_diagram(const RayComparison& comparison, std::string_view title, std::string_view caption,
                             std::string_view fatal_failure) {
    std::vector<Column> columns;
    columns.reserve(comparison.prediction.hits.size());
    for (const PredictedHit& hit : comparison.prediction.hits) columns.push_back(make_column(hit));
    add_missed_primitives(comparison, columns);
    const std::size_t hidden_count = columns.size() - std::min(columns.size(), max_column_count);
    columns.resize(columns.size() - hidden_count);

    Json column_views = Json::array();
    bool has_micromap = false;
    int x = left_margin + column_width / 2;
    for (const Column& column : columns) {
        const std::string name =
            column.shape == "instance" ? std::to_string(column.id.instance) : format_primitive_id(column.id);
        column_views.push_back({{"x", x},
                                {"shape", column.shape},
                                {"name", fmt::format("{} {}", column.shape, name)},
                                {"detail", column.detail},
                                {"is_hit", column.is_hit},
                                {"disposition", column.disposition},
                                {"style", column.disposition.starts_with("any") ? "anyhit"
                                          : column.disposition == "accepted"    ? "accepted"
                                                                                : "culled"},
                                {"reason", column.reason},
                                {"actual", fatal_failure.empty() ? describe_actual_events(comparison, column) : "-"},
                                {"is_wrong", is_column_wrong(comparison, column)}});
        const bool is_hit_triangle = column.is_hit && column.shape == "triangle";
        column_views.back()["micromap"] = is_hit_triangle ? make_micromap_view(comparison, column.id) : Json();
        has_micromap |= !column_views.back()["micromap"].is_null();
        x += column_width;
    }

    std::string expected_outcomes;
    for (const Outcome& outcome : comparison.prediction.outcomes)
        expected_outcomes += (expected_outcomes.empty() ? "" : " or ") +
                             (outcome.hit ? "hit " + format_primitive_id(outcome.hit->id) : "miss");
    const bool has_failed_self_check =
        std::ranges::count(comparison.actual_events, Stage::self_check, &Event::stage) > 0;
    const std::string actual_outcome = !fatal_failure.empty()  ? std::string(fatal_failure)
                                       : has_failed_self_check ? "self-check failed"
                                                               : describe_actual_outcome(comparison);
    const int width = std::max({x + column_width / 2 + 16, 32 + 8 * static_cast<int>(title.size()), 760});
    const auto characters_per_line = static_cast<std::size_t>(width / 7);
    std::vector<std::string> lines = wrap_text(caption, characters_per_line);
    std::ranges::move(wrap_text(describe_program(comparison.scene->program), characters_per_line),
                      std::back_inserter(lines));
    return render_template(
        "scene.svg",
        {{"width", width},
         {"height", 292 + 16 * lines.size() + (has_micromap ? 20 : 0)},
         {"has_micromap", has_micromap},
         {"opacity_states", get_all_names<OpacityState>()},
         {"title", title},
         {"ray", format_ray(comparison.get_ray(), comparison.recording.profile).substr(0, characters_per_line + 16)},
         {"columns", column_views},
         {"end_x", x},
         {"expected_outcomes", expected_outcomes.size() > 22
                                   ? fmt::format("one of {}", comparison.prediction.outcomes.size())
                               : expected_outcomes.empty() ? "unspecified"
                                                           : expected_outcomes},
         {"actual_outcome", actual_outcome},
         {"is_outcome_wrong", !fatal_failure.empty() || has_failed_self_check},
         {"hidden_count", hidden_count},
         {"caption", lines}});
}

}  // namespace rayfuzz
