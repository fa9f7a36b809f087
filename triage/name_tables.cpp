// These names are stored in users' files, so a released name never changes.
#include <array>

#include "triage/finding.h"
#include "triage/signature.h"

namespace rayfuzz {

NameTable<Reproducibility> get_name_table(Reproducibility /*tag*/) {
    using enum Reproducibility;
    static constexpr auto table = std::to_array<NamedValue<Reproducibility>>({
        {always, "always"},
        {sometimes, "sometimes"},
        {never, "never"},
    });
    return table;
}

NameTable<Source> get_name_table(Source /*tag*/) {
    using enum Source;
    static constexpr auto table = std::to_array<NamedValue<Source>>({
        {generated, "generated"},
        {corpus, "corpus"},
    });
    return table;
}

NameTable<CrossCheckResult::Verdict> get_name_table(CrossCheckResult::Verdict /*tag*/) {
    using enum CrossCheckResult::Verdict;
    static constexpr auto table = std::to_array<NamedValue<CrossCheckResult::Verdict>>({
        {agrees_with_oracle, "agrees_with_oracle"},
        {fails_alike, "fails_alike"},
        {fails_otherwise, "fails_otherwise"},
        {cannot_run, "cannot_run"},
    });
    return table;
}

NameTable<Symptom> get_name_table(Symptom /*tag*/) {
    using enum Symptom;
    static constexpr auto table = std::to_array<NamedValue<Symptom>>({
        {wrong_instance_index, "wrong_instance_index"},
        {wrong_geometry_index, "wrong_geometry_index"},
        {wrong_primitive_index, "wrong_primitive_index"},
        {wrong_value, "wrong_value"},
        {lost_hit, "lost_hit"},
        {extra_invocation, "extra_invocation"},
        {wrong_history, "wrong_history"},
        {crash, "crash"},
        {hang, "hang"},
    });
    return table;
}

NameTable<BuildComparison> get_name_table(BuildComparison /*tag*/) {
    using enum BuildComparison;
    static constexpr auto table = std::to_array<NamedValue<BuildComparison>>({
        {not_compared, "not_compared"},
        {shared, "shared"},
        {regression, "regression"},
    });
    return table;
}

NameTable<ReproducerResult::Status> get_name_table(ReproducerResult::Status /*tag*/) {
    using enum ReproducerResult::Status;
    static constexpr auto table = std::to_array<NamedValue<ReproducerResult::Status>>({
        {reproduced, "reproduced"},
        {not_reproduced, "not_reproduced"},
        {not_run, "not_run"},
    });
    return table;
}

}  // namespace rayfuzz
