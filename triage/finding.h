#pragma once

#include "base/name_table.h"
#include "triage/signature.h"

namespace rayfuzz {

enum class Source : std::uint8_t { generated, corpus };
NameTable<Source> get_name_table(Source);

/// The result of a finding's case on the reference build of `--against`.
enum class BuildComparison : std::uint8_t { not_compared, shared, regression };
NameTable<BuildComparison> get_name_table(BuildComparison);

/// Counts runs in new processes.
struct ReproductionRate {
    std::uint32_t failed = 0, runs = 0;
};

/// The result of a finding's case on another target.
struct CrossCheckResult {
    enum class Verdict : std::uint8_t { agrees_with_oracle, fails_alike, fails_otherwise, cannot_run };
    std::string target;
    Verdict verdict = Verdict::cannot_run;
    std::string detail;
};
NameTable<CrossCheckResult::Verdict> get_name_table(CrossCheckResult::Verdict);

/// The result of building and running one of a finding's standalone reproducers.
struct ReproducerResult {
    enum class Status : std::uint8_t { reproduced, not_reproduced, not_run };
    std::string file;
    Status status = Status::not_run;
    std::string shaders;  ///< The name of the specialization level. Empty if the reproducer has no shaders.
    std::string detail;
};
NameTable<ReproducerResult::Status> get_name_table(ReproducerResult::Status);

struct Finding {
    std::string id;
    TargetDescription target_description;
    std::vector<std::string> driver_variables;  ///< From `get_driver_variables`.
    Recording recording;
    Pins pins;
    Signature signature;
    Failure failure;
    Batch batch;     ///< The smallest batch that shows the failure.
    Batch original;  ///< As first seen.
    bool minimized = false;
    ReproductionRate rate;
    std::vector<CrossCheckResult> cross_checks;
    std::vector<ReproducerResult> reproducer_results;
    Source source = Source::generated;
    double first_seen_seconds = 0;
    std::uint64_t occurrence_count = 1;
    Rules rules;  ///< Every rule that this bug has been seen to violate.

    BuildComparison comparison = BuildComparison::not_compared;
    bool known = false;                    ///< It matches a baseline entry, or the reference build has it too.
    std::string baseline_id;               ///< The entry that it matches.
    std::string note;                      ///< From that entry.
    std::vector<std::string> related_ids;  ///< Known bugs whose trigger is contained in this one's.

    const Case& get_scene() const { return batch[failure.scene]; }
};

/// Returns whether `finding` never reproduced, and ran on input that triggers `known`, which is a bug that can fail
/// in this way. Such a failure cannot be minimized, so there is no better evidence.
bool explains_unrepeatable(const Signature& known, const Finding& finding);

struct FindingUpdate {
    bool is_duplicate = false;
    std::vector<std::string> removed_ids;  ///< Of findings that were merged into another.
};

/// Keeps one finding for each bug. Afterwards the last element of `findings` stands for `finding`.
FindingUpdate add_finding(std::vector<Finding>& findings, Finding finding);

}  // namespace rayfuzz
