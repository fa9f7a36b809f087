#include "ambiguities/discoveries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/names.h"

namespace rayfuzz {
namespace {

/// Fewer opportunities are no evidence that an implementation never uses a freedom.
constexpr std::uint64_t min_opportunity_count = 1000;

enum class Agreement : std::uint8_t { too_few_implementations, same, different };

/// Compares the nonempty results of `get_answer`. Two targets on one implementation that differ show a fault of one of
/// them rather than of the specification, so they count only if another implementation has answered too.
template <class GetAnswer>
Agreement compare_answers(const AmbiguityMatrix& matrix, const GetAnswer& get_answer) {
    std::set<std::string> implementations;
    std::set<std::string> answers;
    for (const MatrixColumn& column : matrix.columns) {
        const std::set<std::string> column_answers = get_answer(column);
        if (!column_answers.empty()) implementations.insert(column.implementation);
        answers.insert(column_answers.begin(), column_answers.end());
    }
    if (implementations.size() < 2) return Agreement::too_few_implementations;
    return answers.size() == 1 ? Agreement::same : Agreement::different;
}

std::set<std::string> get_probe_answers(const MatrixColumn& column, const Probe& probe) {
    const auto answers = column.probe_answers.find(probe.key);
    return answers == column.probe_answers.end() ? std::set<std::string>{} : answers->second;
}

template <class Describe>
Discovery make_derived_discovery(const AmbiguityMatrix& matrix, Agreement agreement, std::string_view topic,
                                 const Describe& describe) {
    Discovery discovery{
        .type = agreement == Agreement::same ? Discovery::Type::unused_freedom : Discovery::Type::silence,
        .topic = std::string(topic)};
    discovery.id = fmt::format("{}-{}", get_name(discovery.type), topic);
    for (const MatrixColumn& column : matrix.columns) {
        if (std::string description = describe(column); !description.empty())
            discovery.behaviours.push_back({format_target_label(column.target_description), std::move(description)});
    }
    return discovery;
}

std::optional<Discovery> derive_probe_discovery(const AmbiguityMatrix& matrix, const ProbeTopic& topic) {
    const auto get_agreement = [&](const Probe& probe) {
        return compare_answers(matrix, [&](const MatrixColumn& column) { return get_probe_answers(column, probe); });
    };
    // This is the first probe with different answers if there is one, and so the simplest.
    const Probe& probe = *std::ranges::max_element(topic.probes, {}, get_agreement);
    const Agreement agreement = get_agreement(probe);
    if (agreement == Agreement::too_few_implementations || (agreement == Agreement::different && topic.freedom))
        return std::nullopt;
    Discovery discovery = make_derived_discovery(matrix, agreement, topic.id, [&](const MatrixColumn& column) {
        return format_probe_answer(column, topic, probe);
    });
    discovery.title = topic.title;
    discovery.api = probe.api.value_or(Api::pipeline);
    discovery.scene = probe.scene;
    discovery.passage = topic.passage;
    return discovery;
}

std::optional<Discovery> derive_freedom_discovery(const AmbiguityMatrix& matrix, Freedom freedom) {
    FreedomUsage total;
    const Agreement agreement = compare_answers(matrix, [&](const MatrixColumn& column) -> std::set<std::string> {
        const auto usage = column.freedom_usage.find(freedom);
        if (usage == column.freedom_usage.end()) return {};
        total.add(usage->second);
        if (usage->second.use_count > 0) return {"used"};
        if (usage->second.opportunity_count >= min_opportunity_count) return {"unused"};
        return {};
    });
    const FreedomDescription& description = get_description(freedom);
    if (agreement == Agreement::too_few_implementations || !total.example ||
        (total.use_count > 0 && description.is_stated))
        return std::nullopt;
    Discovery discovery =
        make_derived_discovery(matrix, total.use_count == 0 ? Agreement::same : Agreement::different, get_name(freedom),
                               [&](const MatrixColumn& column) { return format_freedom_usage(column, freedom); });
    discovery.title = description.title;
    discovery.scene = *total.example;
    discovery.passage = description.passage;
    return discovery;
}

}  // namespace

std::string format_probe_answer(const MatrixColumn& column, const ProbeTopic& topic, const Probe& probe) {
    const std::set<std::string> answers = get_probe_answers(column, probe);
    const bool is_adapter_choice = !answers.empty() && column.has_adapter && topic.is_adapter_choice;
    return fmt::format("{}{}", fmt::join(answers, " or "), is_adapter_choice ? " †" : "");
}

std::string format_freedom_usage(const MatrixColumn& column, Freedom freedom) {
    const auto usage = column.freedom_usage.find(freedom);
    if (usage == column.freedom_usage.end()) return "";
    return fmt::format("{} of {} rays", fmt::group_digits(usage->second.use_count),
                       fmt::group_digits(usage->second.opportunity_count));
}

void update_derived_discoveries(AmbiguityMatrix& matrix) {
    std::erase_if(matrix.discoveries, [](const Discovery& discovery) { return !discovery.topic.empty(); });
    const auto add_discovery = [&](std::optional<Discovery> discovery) {
        if (discovery) matrix.discoveries.push_back(std::move(*discovery));
    };
    for (const ProbeTopic& topic : get_probe_topics()) add_discovery(derive_probe_discovery(matrix, topic));
    for (const Freedom freedom : get_all_values<Freedom>()) add_discovery(derive_freedom_discovery(matrix, freedom));
    std::ranges::stable_sort(matrix.discoveries, {}, &Discovery::type);
}

}  // namespace rayfuzz
