// A direct implementation of TraceRay and RayQuery that follows the control flow diagrams of the specification.
//
// It deliberately shares no rule logic with the oracle, because a mistake in shared code would go undetected.
#pragma once

#include <bit>

#include "scene/ambiguity.h"
#include "scene/script.h"
#include "scene/shader_table.h"
#include "targets/reference/chooser.h"
#include "targets/reference/faults.h"
#include "targets/reference/world.h"

namespace rayfuzz::reference {

struct Behaviour {
    Api api = Api::pipeline;
    Profile profile = Profile::dxr;
    /// The ambiguities for which it follows the other interpretation. For a partly settled one, it does so only in the
    /// part that is open.
    Ambiguities other_interpretations;
    /// The ambiguities about the event order for which the chooser selects an interpretation at each occurrence.
    Ambiguities varying_interpretations;
    std::vector<const Fault*> faults;
};

class Traverser {
public:
    /// `scene` must outlive the traverser.
    Traverser(const Case& scene, const Behaviour& behaviour);

    /// Appends the events of one ray.
    void trace(std::size_t ray_index, Chooser& chooser, std::vector<Event>& events);

private:
    struct Candidate {
        PrimitiveId id;
        TriangleIntersection intersection;  ///< For an AABB only t is set, to the entry distance.
        bool required = true;               ///< Whether the ray intersects it within the initial extents.
        bool culled = false;
        bool is_culled_only_by_opacity = false;
        bool opaque = false;
        bool front = false;
        std::uint32_t record = 0;
    };

    struct Hit {
        Candidate candidate;
        float t = 0;
        std::uint16_t hit_kind = 0;
        std::array<float, 2> attributes{};
    };

    /// What happens to the reports of one intersection shader invocation under NO_DUPLICATE_ANYHIT_INVOCATION.
    enum class Invocation : std::uint8_t {
        first,
        after_any_hit,  ///< The first invocation, after one of its reports has run any-hit.
        replayed,       ///< A rerun that reuses the earlier any-hit verdicts.
        discarded,      ///< A rerun that commits nothing.
    };

    // enumerate.cpp
    void collect_candidates();
    void collect_triangle(Candidate candidate, const Line& line, const Primitive& primitive);
    void collect_box(Candidate candidate, const Line& line, const Primitive& primitive);
    bool apply_force_flags(bool opaque) const;
    void apply_flags(Candidate& candidate, bool triangle);
    void add_candidate(const Candidate& candidate, bool may_repeat);

    // traverser.cpp
    void inject_process_faults();
    void visit_triangle(const Candidate& candidate);
    AnyHit get_verdict(const Candidate& candidate, AnyHit scripted) const;
    void run_any_hit(const Hit& hit);
    void commit(const Hit& hit);
    void end_search_if_requested();
    void finish();

    // micromap_lookup.cpp
    OpacityState read_micromap(const Candidate& candidate) const;
    /// Returns the state after the 2-state flags, or nullopt if no micromap applies.
    std::optional<OpacityState> get_opacity_state(const Candidate& candidate) const;

    // procedural.cpp
    void visit_box(const Candidate& candidate);
    void run_intersection_shader(const Candidate& candidate, const std::optional<BoxInterval>& box_interval);
    Invocation start_invocation(const Candidate& candidate);
    bool report_hit(const Hit& hit, Invocation& invocation);
    bool commit_procedural_hit(const Hit& hit);
    void confirm_procedural_hit(const Hit& hit);
    bool is_in_ray_interval(float t) const { return t >= ray().tmin && t <= bound_; }
    bool is_lost_at_extent(float t) const;
    void return_from_report(const Hit& hit, bool is_accepted, float previous_bound);

    // logging.cpp
    Event& log_event(Stage stage, const Candidate* candidate);
    Event& log_hit_event(Stage stage, const Hit& hit);
    void log_failed_self_checks();
    Vec3 fetch_position(PrimitiveId id) const;

    void select_primitive(PrimitiveId id);
    bool has_fault(Effect effect) const {
        for (const Fault* fault : behaviour_.faults) {
            if (fault->effect == effect && fault->applies(site_)) return true;
        }
        return false;
    }
    bool follows_other(Ambiguity ambiguity) const { return behaviour_.other_interpretations.has(ambiguity); }
    bool choose_other(Ambiguity ambiguity, float t) {
        return follows_other(ambiguity) || (behaviour_.varying_interpretations.has(ambiguity) && choose_option(t));
    }
    bool choose_option(float t) { return chooser_->choose_option(std::bit_cast<Key>(t) + 2, 2); }
    bool is_query() const { return behaviour_.api == Api::query; }
    bool forbids_duplicates() const {
        return site_.geometry->flags.has(GeometryFlag::no_duplicate_anyhit_invocation) &&
               !has_fault(Effect::duplicated);
    }
    const Ray& ray() const { return *site_.ray; }

    const Case& scene_;
    Behaviour behaviour_;
    ShaderTable table_;
    std::vector<Bvh> bvhs_;
    std::vector<DTransform> to_object_;

    // The state of the current ray.
    FaultSite site_;
    Chooser* chooser_ = nullptr;
    std::vector<Event>* events_ = nullptr;
    RayFlags flags_;
    float bound_ = 0;
    std::optional<Hit> committed_;
    bool ended_ = false;
    std::uint16_t payload_ = 0;
    std::size_t yielded_count_ = 0;
    std::optional<PrimitiveId> last_triangle_candidate_;
    std::vector<const Primitive*> primitives_;
    std::vector<Candidate> candidates_;
    std::vector<Visit> visits_;
    std::vector<PrimitiveId> invoked_boxes_;  ///< Only those that forbid duplicates.
};

}  // namespace rayfuzz::reference
