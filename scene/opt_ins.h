// The pipeline, query and build flags that micromaps and position fetch require. A case implies them.
#pragma once

#include <vector>

#include "scene/case.h"

namespace rayfuzz {

struct BlasOptIns {
    bool linkage_update = false;     ///< ALLOW_OMM_LINKAGE_UPDATE
    bool disable_micromaps = false;  ///< ALLOW_DISABLE_OMMS
    bool data_access = false;        ///< ALLOW_DATA_ACCESS

    friend bool operator==(const BlasOptIns&, const BlasOptIns&) = default;
};

/// Returns one element for each BLAS of `scene`.
std::vector<BlasOptIns> get_blas_opt_ins(const Case& scene);

/// Returns whether the pipeline or query needs ALLOW_OPACITY_MICROMAPS: `scene` has a linkage or a micromap flag.
bool uses_micromaps(const Case& scene);

/// Returns whether a ray of `scene` reads a vertex of the hit triangle.
bool uses_position_fetch(const Case& scene);

}  // namespace rayfuzz
