// The bugs that a team already knows of.
#pragma once

#include <filesystem>

#include "base/json_fwd.h"
#include "triage/finding.h"

namespace rayfuzz {

struct BaselineEntry {
    std::string id;
    std::string target;  ///< Options after the name are allowed, and ignored.
    Signature signature;
    std::string note;
    Batch batch;  ///< May be empty.

    bool applies_to(std::string_view target_spec) const;
    /// Returns whether `finding` is the bug that this entry describes.
    bool matches(const Finding& finding) const;
    /// Returns whether the bug is gone if `batch` passes.
    bool fails_every_time() const {
        return signature.reproducibility == Reproducibility::always && !signature.is_unstable();
    }
};

using Baseline = std::vector<BaselineEntry>;

/// The readers throw InputError.
Baseline read_baseline(const JsonNode& document);
Baseline load_baseline(const std::filesystem::path& path);

BaselineEntry make_baseline_entry(const Finding& finding);
Json baseline_entry_to_json(const BaselineEntry& entry);

}  // namespace rayfuzz
