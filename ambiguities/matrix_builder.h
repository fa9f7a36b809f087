#pragma once

#include "ambiguities/matrix.h"
#include "execution/worker.h"

namespace rayfuzz {

struct MatrixConfig {
    std::uint64_t seed = 1;
    Seconds
        time{};  ///< The time limit for sampling and discovery. If zero, only the separating cases and the probes run.
    unsigned jobs = 1;
    bool derive = false;  ///< Searches for the separating cases instead of using those in the corpus.
    Ambiguities hidden;   ///< Treated as unlisted. The workers must pin these to the usual interpretation.
};

AmbiguityMatrix build_ambiguity_matrix(std::vector<Worker>& workers, const MatrixConfig& config);

}  // namespace rayfuzz
