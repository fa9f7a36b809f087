// Saved cases: those that are compiled into the program, and a team's own.
#pragma once

#include "triage/baseline.h"

namespace rayfuzz {

/// Returns the files of corpus/, by their relative path.
const std::map<std::string_view, std::string_view>& get_corpus_files();

/// Returns the cases of corpus/findings and corpus/regressions.
std::vector<Batch> get_shipped_cases();

/// Returns the cases in `directory`, and those of the findings of any output directories in it.
std::vector<Batch> load_corpus(const std::filesystem::path& directory);

/// Returns an empty baseline unless one is shipped for exactly this `driver`.
Baseline get_shipped_baseline(std::string_view driver);

}  // namespace rayfuzz
