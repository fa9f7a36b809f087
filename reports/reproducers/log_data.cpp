// The check of a reproducer's log. Its expressions are valid in C, C++ and GLSL, and refer to the variables of
// repro_check.in.
#include <bit>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "reports/reproducers/template_data.h"
#include "scene/io/trace_io.h"

namespace rayfuzz::reproducers {
namespace {

struct LoggedValue {
    std::string_view name, expression;
    std::uint32_t bits = 0;
    bool is_float = false;
};

/// Returns the values of `event` that identify its invocation, and those in `fields`.
std::vector<LoggedValue> get_logged_values(const Event& event, Fields fields) {
    std::vector<LoggedValue> values;
    if (event.has_primitive_id()) {
        values = {{"instance", "event.instance", event.id.instance},
                  {"geometry", "event.geometry", event.id.geometry},
                  {"primitive", "event.primitive", event.id.primitive}};
    }
    if (event.stage == Stage::report) values.push_back({"report", "event.hit_kind_and_report >> 16", event.report});
    const auto add_integer = [&](Field field, std::string_view expression, std::uint32_t value) {
        if (fields.has(field)) values.push_back({get_name(field), expression, value});
    };
    const auto add_float = [&](Field field, std::string_view member, float value) {
        if (fields.has(field))
            values.push_back({member.substr(member.find('.') + 1), member, std::bit_cast<std::uint32_t>(value), true});
    };
    add_float(Field::t, "event.t", event.t);
    add_integer(Field::hit_kind, "event.hit_kind_and_report & 0xFFFFu", event.hit_kind);
    add_float(Field::t_current, "event.t_current", event.t_current);
    add_integer(Field::record, "event.record", event.record);
    add_integer(Field::instance_id, "event.instance_id", event.instance_id);
    add_integer(Field::ray_flags, "event.flags_and_payload & 0xFFFFu", event.ray_flags);
    add_float(Field::attributes, "event.u", event.attributes[0]);
    add_float(Field::attributes, "event.v", event.attributes[1]);
    add_integer(Field::payload, "event.flags_and_payload >> 16", event.payload);
    add_float(Field::builtin, "event.x", event.builtin.x);
    add_float(Field::builtin, "event.y", event.builtin.y);
    add_float(Field::builtin, "event.z", event.builtin.z);
    add_integer(Field::accepted, "event.stage_and_answer >> 8", event.answer);
    add_integer(Field::opaque, "event.stage_and_answer >> 8", event.answer);
    return values;
}

std::string format_equality(const LoggedValue& value) {
    if (value.is_float) return fmt::format("{} == {:#010x}u", value.expression, value.bits);
    const bool has_operator = value.expression.find(' ') != std::string_view::npos;
    return has_operator ? fmt::format("({}) == {}u", value.expression, value.bits)
                        : fmt::format("{} == {}u", value.expression, value.bits);
}

class LogChecker {
public:
    LogChecker(const RayComparison& comparison, const shaders::PipelineShape& shape)
        : comparison_(comparison), shape_(shape) {}

    Json make_data() const {
        std::vector<std::string> expected_lines;
        for (const Event& event : comparison_.expected_events) {
            if (!shape_.omitted_stages.has(event.stage)) expected_lines.push_back(format_line(event));
        }
        Json data{{"checked_ray", comparison_.ray_index},
                  {"identical_ray", comparison_.identical_ray_index ? Json(*comparison_.identical_ray_index) : Json()},
                  {"expected_events", expected_lines},
                  {"printed_stages", make_printed_stages()},
                  {"has_self_checks", !comparison_.scene->program.transformations.empty()}};
        data.update(make_prefix_data());
        data.update(make_outcome_data());
        return data;
    }

private:
    Fields get_fields(Stage stage) const {
        return get_logged_fields(comparison_.get_ray(), stage, comparison_.recording.api)
            .without(shape_.omitted_fields);
    }

    std::vector<LoggedValue> get_values(const Event& event) const {
        return get_logged_values(event, get_fields(event.stage) & event.has);
    }

    std::string format_line(const Event& event) const {
        std::string line(get_stage_name(event.stage, comparison_.recording.api));
        for (const LoggedValue& value : get_values(event)) {
            line += value.is_float ? fmt::format(" {}={:.9g}", value.name, std::bit_cast<float>(value.bits))
                                   : fmt::format(" {}={}", value.name, value.bits);
        }
        return line;
    }

    /// Returns for each stage the arguments of a printf that prints an event as `format_line` does.
    Json make_printed_stages() const {
        Json stages = Json::array();
        for (const Stage stage : get_all_values<Stage>()) {
            if (stage == Stage::self_check || (stage == Stage::done && comparison_.recording.api == Api::query))
                continue;
            std::string format(get_stage_name(stage, comparison_.recording.api));
            std::string arguments;
            for (const LoggedValue& value : get_logged_values({.stage = stage}, get_fields(stage))) {
                format += fmt::format(" {}={}", value.name, value.is_float ? "%.9g" : "%u");
                arguments += value.is_float ? fmt::format(", std::bit_cast<float>({})", value.expression)
                                            : fmt::format(", {}", value.expression);
            }
            stages.push_back({{"value", static_cast<unsigned>(stage)}, {"format", format}, {"arguments", arguments}});
        }
        return stages;
    }

    /// No legal event sequence starts with the prefix. If `is_whole_sequence`, none consists of exactly the prefix.
    Json make_prefix_data() const {
        std::span<const Event> prefix = comparison_.actual_events;
        const std::size_t illegal_index = comparison_.illegal_event_index.value_or(0);
        // A failed self-check and a difference between identical rays have their own checks.
        const bool has_prefix = comparison_.illegal_event_index && !comparison_.identical_ray_index &&
                                std::ranges::count(prefix, Stage::self_check, &Event::stage) == 0;
        // If the ray is undecided, the violation may depend on later events, so all events are kept.
        const bool is_whole_sequence = illegal_index >= prefix.size() || !comparison_.prediction.is_decided;
        prefix = prefix.first(!has_prefix ? 0 : is_whole_sequence ? prefix.size() : illegal_index + 1);
        return {{"has_illegal_prefix", has_prefix},
                {"is_whole_sequence", is_whole_sequence},
                {"sequence_message",
                 comparison_.identical_ray_index ? "identical rays logged different events"
                 : illegal_index < prefix.size()
                     ? fmt::format("event {} is illegal: {}", illegal_index, format_line(prefix[illegal_index]))
                     : fmt::format("the {} logged events are incomplete", prefix.size())},
                {"illegal_prefix", to_json_array(prefix, [&](const Event& event) {
                     std::vector<std::string> terms{fmt::format("stage == {}u", static_cast<unsigned>(event.stage))};
                     std::ranges::transform(get_values(event), std::back_inserter(terms), format_equality);
                     return Json{{"line", format_line(event)},
                                 {"condition", fmt::format("{}", fmt::join(terms, " && "))}};
                 })}};
    }

    Json make_outcome_data() const {
        std::vector<std::string> hit_conditions;
        bool allows_miss = false;
        bool allows_no_final_shader = false;
        const bool is_query = comparison_.recording.api == Api::query;
        for (const Outcome& outcome : comparison_.prediction.outcomes) {
            const bool runs_final_shader =
                is_query || (outcome.hit ? outcome.closest_hit : comparison_.get_ray().miss_shader);
            if (!runs_final_shader || shape_.omitted_stages.has(outcome.hit ? Stage::closest_hit : Stage::miss)) {
                allows_no_final_shader = true;
            } else if (!outcome.hit) {
                allows_miss = true;
            } else {
                const auto [instance, geometry, primitive] = outcome.hit->id;
                std::string condition =
                    fmt::format("(event.instance == {}u && event.geometry == {}u && event.primitive == {}u)", instance,
                                geometry, primitive);
                if (std::ranges::count(hit_conditions, condition) == 0) hit_conditions.push_back(std::move(condition));
            }
        }
        return {{"checks_outcome", comparison_.prediction.is_decided},
                {"allows_miss", allows_miss},
                {"allows_no_final_shader", allows_no_final_shader},
                {"legal_hit_condition",
                 hit_conditions.empty() ? "false" : fmt::format("{}", fmt::join(hit_conditions, " || "))},
                {"legal_outcomes", to_json_array(comparison_.prediction.outcomes, format_outcome)}};
    }

    const RayComparison& comparison_;
    const shaders::PipelineShape& shape_;
};

}  // namespace

Json make_log_data(const RayComparison& comparison, const shaders::PipelineShape& shape) {
    return LogChecker(comparison, shape).make_data();
}

}  // namespace rayfuzz::reproducers
