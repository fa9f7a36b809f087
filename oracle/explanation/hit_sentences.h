// Puts the classification of a hit, and the result of a ray, into sentences.
#pragma once

#include "oracle/explanation/phrases.h"
#include "oracle/geometry/candidates.h"
#include "oracle/predict.h"

namespace rayfuzz {

class HitDescriber {
public:
    /// `open_ambiguities` are mentioned where they affect a hit.
    HitDescriber(const Candidates& candidates, const Recording& recording, Ambiguities open_ambiguities)
        : candidates_(candidates), recording_(recording), open_ambiguities_(open_ambiguities) {}

    /// `is_behind_result` states that `hit` is farther than every legal final hit.
    std::string describe_hit(const Candidate& hit, bool is_behind_result) const;
    /// Says why a ray has several legal outcomes.
    std::string describe_choice(const RayPrediction& prediction) const;
    /// `final_hit` is null for a miss.
    std::string describe_outcome(const Candidate* final_hit, bool is_only_outcome) const;

private:
    std::string describe_intersection(const Candidate& hit) const;
    std::string describe_cull(const Candidate& hit) const;
    std::string describe_facing(const Candidate& hit) const;
    std::string describe_opacity(const Candidate& hit) const;
    std::string describe_unforced_opacity(const Candidate& hit) const;
    std::string describe_box(const Candidate& box) const;
    std::string describe_any_hit(const Candidate& hit) const;
    std::string describe_final_shader(const Candidate* final_hit) const;

    /// Each returns a clause such as "CULL_OPAQUE is set on the ray". One of `flags` must be set.
    std::string describe_ray_flag(RayFlags flags) const;
    std::string describe_instance_flag(const Candidate& hit, InstanceFlags flags) const;

    bool is_query() const { return recording_.api == Api::query; }
    RayFlags get_ray_flags() const {
        return get_effective_flags(candidates_.scene().source(), candidates_.ray(), recording_.api);
    }
    const Instance& get_instance(const Candidate& hit) const {
        return *candidates_.scene().instance(hit.id.instance).source;
    }

    const Candidates& candidates_;
    Recording recording_;
    Ambiguities open_ambiguities_;
};

}  // namespace rayfuzz
