// DXR's rules for one ray, applied from within Embree's callbacks. Embree has no ray flags and no shaders.
//
// The flag rules are stated again here, on purpose: a mistake shared with the oracle would cancel out.
#pragma once

#include <set>

#include "scene/shader_table.h"
#include "scene/trace.h"

namespace rayfuzz::embree {

/// The data that all rays of one case share.
struct CaseContext {
    explicit CaseContext(const Case& source);

    const Case& scene;
    ShaderTable table;
    std::vector<Transform> to_object;
};

class RayState {
public:
    void begin_ray(const CaseContext& case_context, const Ray& ray);

    /// Returns whether the ray needs only the hit-or-miss result of rtcOccluded.
    bool is_shadow_ray() const { return accepts_first_hit_ && skips_closest_hit_; }
    float get_current_t() const { return current_t_; }

    /// `vertices` points to the triangle in Embree's buffer, and `facing` is the dot product of Embree's normal and the
    /// ray. Returns whether the hit commits.
    bool process_triangle(PrimitiveId id, const Vec3* vertices, float t, std::array<float, 2> barycentrics,
                          float facing);
    /// Runs the intersection shader with Embree's object-space ray. Returns whether a report commits.
    bool process_box(PrimitiveId id, const Box& box, Vec3 origin, Vec3 direction);

    /// `embree_hit` is the hit that Embree itself returned. Returns the ray's events.
    std::span<const Event> end_ray(const std::optional<PrimitiveId>& embree_hit);
    std::optional<PrimitiveId> get_committed_id() const {
        return has_hit_ ? std::optional(committed_.id) : std::nullopt;
    }

private:
    struct Hit {
        PrimitiveId id;
        std::uint32_t record = 0;
        bool opaque = false;
        float t = 0;
        std::uint16_t hit_kind = 0;
        std::array<float, 2> attributes{};
        const Vec3* vertices = nullptr;  ///< Null for a box.
    };

    /// Returns nothing if the search has ended or the ray flags cull the primitive. Does not apply face culling.
    /// `is_opaque` is the opacity before the force flags.
    std::optional<Hit> make_candidate(PrimitiveId id, bool is_opaque, RayFlag skip) const;
    const Geometry& get_geometry(PrimitiveId id) const;
    bool try_commit(const Hit& hit, AnyHit scripted, bool run_any_hit);
    bool check_duplicate(PrimitiveId id);
    Event& log_event(Stage stage, const Hit* hit);

    const CaseContext* case_context_ = nullptr;
    const Ray* ray_ = nullptr;
    RayFlags flags_;
    bool accepts_first_hit_ = false, skips_closest_hit_ = false;
    bool has_hit_ = false, has_ended_ = false;
    float current_t_ = 0;
    std::uint16_t payload_ = 0;
    Hit committed_;
    std::set<PrimitiveId> visited_primitives_;
    std::vector<Event> events_;
};

}  // namespace rayfuzz::embree
