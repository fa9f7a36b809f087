#include "ambiguities/matrix.h"

#include <fmt/format.h>

#include "ambiguities/discoveries.h"
#include "base/json.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

void merge_column(MatrixColumn& column, const MatrixColumn& other) {
    for (std::size_t q = 0; q < ambiguity_count; ++q) {
        MatrixCell& cell = column.cells[q];
        cell.add(other.cells[q].observed);
        cell.is_adapter_choice = other.cells[q].is_adapter_choice;
        cell.violates_ruling |= other.cells[q].violates_ruling;
        for (std::size_t kind = 0; kind < 2; ++kind) cell.rays[kind] += other.cells[q].rays[kind];
    }
    for (const auto& [key, answers] : other.probe_answers)
        column.probe_answers[key].insert(answers.begin(), answers.end());
    for (const auto& [freedom, usage] : other.freedom_usage) column.freedom_usage[freedom].add(usage);
}

/// Discoveries with the same id may have different minimized cases. Those are kept separate, with a numeric suffix.
void merge_discovery(std::vector<Discovery>& discoveries, Discovery discovery) {
    const std::string id = discovery.id;
    for (int suffix = 2;; ++suffix) {
        const auto earlier = std::ranges::find(discoveries, discovery.id, &Discovery::id);
        if (earlier == discoveries.end()) break;
        if (case_to_json(earlier->scene) == case_to_json(discovery.scene)) {
            for (const Discovery::TargetBehaviour& behaviour : discovery.behaviours) {
                if (std::ranges::count(earlier->behaviours, behaviour) == 0) earlier->behaviours.push_back(behaviour);
            }
            return;
        }
        discovery.id = fmt::format("{}-{}", id, suffix);
    }
    discoveries.push_back(std::move(discovery));
}

}  // namespace

void MatrixCell::add(ObservedInterpretation observation) {
    using enum ObservedInterpretation;
    const auto get_priority = [](ObservedInterpretation one) {
        return one == cannot_run ? 0 : one == either ? 1 : one == neither ? 2 : one == inconsistent ? 4 : 3;
    };
    if (get_priority(observed) == 3 && get_priority(observation) == 3 && observed != observation)
        observed = inconsistent;
    else if (get_priority(observation) > get_priority(observed))
        observed = observation;
}

std::string format_cell(Ambiguity ambiguity, const MatrixCell& cell) {
    const AmbiguityDescription& description = get_description(ambiguity);
    switch (cell.observed) {
        case ObservedInterpretation::usual:
            return std::string(description.get_interpretation(InterpretationKind::usual).name);
        case ObservedInterpretation::other:
            return std::string(description.get_interpretation(InterpretationKind::other).name);
        case ObservedInterpretation::either:
            return fmt::format("({})", description.get_interpretation(InterpretationKind::usual).name);
        case ObservedInterpretation::cannot_run: return "-";
        default: return std::string(get_name(cell.observed));
    }
}

std::string format_target_label(const TargetDescription& target) {
    // Only the options of `reference` select a behaviour. Those of other targets are mostly paths.
    const std::size_t name_length = target.name.starts_with("reference") ? std::string::npos : target.name.find(':');
    return fmt::format("{} ({})", target.name.substr(0, name_length), target.driver);
}

void merge_matrix(AmbiguityMatrix& matrix, AmbiguityMatrix other) {
    matrix.cases.merge(other.cases);
    for (MatrixColumn& column : other.columns) {
        const auto same =
            std::ranges::find(matrix.columns, column.target_description, &MatrixColumn::target_description);
        if (same == matrix.columns.end())
            matrix.columns.push_back(std::move(column));
        else
            merge_column(*same, column);
    }
    for (const auto& [freedom, count] : other.explained_ray_counts) matrix.explained_ray_counts[freedom] += count;
    for (Discovery& discovery : other.discoveries) merge_discovery(matrix.discoveries, std::move(discovery));
    update_derived_discoveries(matrix);
}

}  // namespace rayfuzz
