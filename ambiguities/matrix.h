// What each target does for each ambiguity, probe and freedom. ambiguities.json stores the whole matrix, so that the
// results of several machines can be merged.
#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "ambiguities/freedoms.h"
#include "ambiguities/separation.h"
#include "base/json_fwd.h"
#include "base/name_table.h"
#include "triage/finding.h"

namespace rayfuzz {

struct MatrixCell {
    ObservedInterpretation observed = ObservedInterpretation::cannot_run;
    bool is_adapter_choice = false;
    bool violates_ruling = false;  ///< The target follows an interpretation that its specification forbids.
    /// For each InterpretationKind, the number of sampled rays that are legal only under that interpretation.
    std::array<std::uint64_t, 2> rays{};

    /// Combines `observation` with `observed`. Two contradictory observations give `inconsistent`.
    void add(ObservedInterpretation observation);
};

struct MatrixColumn {
    TargetDescription target_description;
    std::string implementation;  ///< Columns with the same value are not independent.
    bool has_adapter = false;    ///< Whether rayfuzz's own code stands in for the shaders.
    std::array<MatrixCell, ambiguity_count> cells{};
    /// The answers by `Probe::key`. A probe has several if repeated runs disagree.
    std::map<std::string, std::set<std::string>> probe_answers;
    std::map<Freedom, FreedomUsage> freedom_usage;
};

/// A possible ambiguity that is not in the list. It is never reported as a bug.
struct Discovery {
    enum class Type : std::uint8_t {
        shared_violation,  ///< Independent implementations violate the same rule at the same event.
        divergence,        ///< All traces are legal, but they differ in more than event order.
        silence,           ///< The input is unspecified, and the traces differ.
        unused_freedom,    ///< The specification allows several answers, and every implementation gives the same one.
    };
    struct TargetBehaviour {
        std::string target, description;

        friend bool operator==(const TargetBehaviour&, const TargetBehaviour&) = default;
    };

    Type type = Type::divergence;
    std::string id, title;
    Api api = Api::pipeline;
    Case scene;
    std::vector<TargetBehaviour> behaviours;
    SpecPassage passage;
    /// The probe topic or the freedom that this was derived from. Empty if a search found it.
    std::string topic;
};
NameTable<Discovery::Type> get_name_table(Discovery::Type);

struct AmbiguityMatrix {
    std::map<Ambiguity, Case> cases;
    std::vector<MatrixColumn> columns;
    std::vector<Discovery> discoveries;
    /// The number of rays on which two implementations differed, by the stated freedom that explains it.
    std::map<Freedom, std::uint64_t> explained_ray_counts;
};

/// Returns a label such as "vulkan (llvmpipe Mesa 26.2.3)".
std::string format_target_label(const TargetDescription& target);

/// Returns the name of the observed interpretation, or a placeholder if there is no single one.
std::string format_cell(Ambiguity ambiguity, const MatrixCell& cell);

Json matrix_to_json(const AmbiguityMatrix& matrix);
AmbiguityMatrix load_matrix(const std::filesystem::path& file);
void merge_matrix(AmbiguityMatrix& matrix, AmbiguityMatrix other);

}  // namespace rayfuzz
