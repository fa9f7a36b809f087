// Finds the candidates of a packet of rays, one instance at a time, so that each step is a loop over many rays.
#pragma once

#include "oracle/flag_combinations.h"
#include "oracle/geometry/candidates.h"

namespace rayfuzz {

/// The limit on the primitives whose bounds one ray intersects, counted once for each instance, plus their reports.
inline constexpr std::size_t max_candidates_per_ray = 4'000'000;

/// Each scope includes the one before it.
enum class CandidateScope : std::uint8_t {
    required,  ///< The primitives that an implementation may be required to find.
    possible,  ///< Also the boxes that the ray misses, whose fixed reports count if they are enumerated.
    line,      ///< Also the primitives outside the extents of the ray, and those of masked instances.
    /// Also the edge-on triangles whose bounds the ray misses. All edge functions of a triangle are zero for any ray in
    /// its plane, so rounding can produce a hit at any distance from it. Takes time linear in the instanced primitives.
    everything,
};

struct CollectionOptions {
    CandidateScope scope = CandidateScope::required;
    /// Leaves out a certain hit that a ray flag culls. It cannot affect a legal trace.
    bool omits_culled_hits = false;
    FlagCombinations* combinations = nullptr;  ///< Receives those of the certain hits. The scope must exclude `line`.
};

class CandidateCollector {
public:
    /// Returns the largest packet for `scene` whose candidates cannot take much more memory than those of one ray.
    static std::size_t get_packet_size(const PreparedScene& scene);

    /// Fills each list of `packet`, which must have been reset to a ray of one scene. Throws InputError if a ray
    /// exceeds `max_candidates_per_ray`.
    void collect(std::span<Candidates> packet, const CollectionOptions& options);

    /// Returns the number of primitives that element `index` of the last packet certainly hits, culled or not.
    std::uint32_t get_hit_count(std::size_t index) const { return ray_states_[index].hit_count; }

private:
    struct WorldRay {
        DVec3 origin, direction;
        Interval range;  ///< The part of the ray that is in scope.
    };

    struct RayState {
        Candidates* candidates = nullptr;
        std::uint32_t combination_offset = 0;
        RayFlags omitting_flags;  ///< A certain hit that one of these flags culls is omitted.
        std::uint32_t hit_count = 0;
    };

    /// What the primitives of one geometry of the current instance have in common, for one winding.
    struct GeometrySurface {
        SurfaceProperties properties;
        FlagCombination combination;  ///< Has no ray flags.
        std::size_t combination_index = 0;
    };

    void collect_instances(RayMask rays);
    void collect_instance(std::uint32_t instance, RayMask rays);
    void transform_rays(const PreparedInstance& instance, RayMask rays);
    void add_pending_pairs(std::uint32_t instance);
    void add_triangles(std::uint32_t instance, std::span<const PreparedPrimitive> triangles,
                       std::span<const RayPrimitivePair> pairs);
    void add_boxes(std::uint32_t instance, std::span<const PreparedPrimitive> boxes,
                   std::span<const RayPrimitivePair> pairs);
    void add_micromap_triangle(RayState& ray, PrimitiveId id, const PreparedPrimitive& triangle, const TriangleHit& hit,
                               const GeometrySurface& surface) const;
    GeometrySurface get_surface(PrimitiveId id, std::optional<Tristate> clockwise) const;
    bool record_hit(RayState& ray, const GeometrySurface& surface, Tristate intersects, Tristate in_range) const;
    void add_missed_boxes(Candidates& candidates) const;

    std::span<Candidates> packet_;
    CollectionOptions options_;
    std::array<RayState, max_packet_size> ray_states_;
    std::optional<std::size_t> counted_candidates_;  ///< Set during the pass that only counts.
    std::array<WorldRay, max_packet_size> world_rays_;
    Bvh::Rays top_level_rays_;

    // The rays that reach the current instance.
    std::size_t ray_count_ = 0;
    std::array<RayState*, max_packet_size> instance_rays_{};
    ObjectRays object_rays_;
    Bvh::Rays bvh_rays_;

    static constexpr std::size_t max_pair_count = 256;
    std::size_t pair_count_ = 0;
    std::array<RayPrimitivePair, max_pair_count> pairs_;
    std::array<TriangleHit, max_pair_count> triangle_hits_;
    std::array<BoxHit, max_pair_count> box_hits_;
};

}  // namespace rayfuzz
