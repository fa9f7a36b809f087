// Finds the primitives that a ray might be expected to hit, and says why it does not.
#pragma once

#include <string>
#include <vector>

#include "oracle/geometry/candidates.h"

namespace rayfuzz {

class NearMissFinder {
public:
    /// A primitive is nearly hit if the ray passes within this fraction of its size.
    static constexpr double bounds_margin = 0.05;

    /// `scene` must have been prepared with `bounds_margin`.
    explicit NearMissFinder(const PreparedScene& scene);

    /// Appends a few sentences for each kind of near miss. `candidates` must have the scope `line`. No
    /// legal result is farther than `final_t`, so an edge beyond it does not matter.
    void append_sentences(const Candidates& candidates, double final_t, std::vector<std::string>& sentences) const;

private:
    /// About what has no position, and so applies to every ray: inactive primitives and instances without a BLAS.
    std::vector<std::string> scene_sentences_;
};

}  // namespace rayfuzz
