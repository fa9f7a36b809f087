// The per-scene data that the oracle computes once, so that checking a ray is fast.
#pragma once

#include <optional>
#include <vector>

#include "oracle/geometry/bvh.h"
#include "oracle/geometry/shape.h"
#include "scene/shader_table.h"
#include "scene/trace.h"

namespace rayfuzz {

/// The relative error that a target is allowed on each coordinate: 16 single-precision roundings.
inline constexpr double base_relative_error = 0x1p-20;

struct PreparedPrimitive {
    std::array<DVec3, 3> points;  ///< In object space: the vertices, or the minimum and maximum of a box.
    DVec3 magnitude;              ///< For each axis, a bound on the terms that are summed to compute `points`.
    DVec3 extent;                 ///< The size of the bounding box.
    std::uint32_t geometry = 0, index = 0;
    const Box* box = nullptr;
    Shape shape = Shape::regular;
    AnyHit any_hit = AnyHit::accept;
    bool has_exact_encoding = false;  ///< The vertex format is not normalized, and the geometry transform is exact.
    bool has_fixed_report = false;    ///< An active box that reports a hit even if the ray misses it.
};

struct PreparedBlas {
    std::vector<PreparedPrimitive> primitives;
    std::vector<std::uint32_t> geometry_offsets;    ///< Indices into `primitives`, with a last entry for the end.
    std::vector<std::uint32_t> fixed_report_boxes;  ///< Indices into `primitives`.
    std::size_t report_count = 0;
    Bvh bvh;
    Bounds bounds;
};

struct PreparedInstance {
    const Instance* source = nullptr;
    const Geometry* geometries = nullptr;  ///< Those of the BLAS.
    const PreparedBlas* blas = nullptr;
    DTransform to_object;
    DTransform error_matrix;  ///< Maps the magnitudes of a world-space vector to its per-axis error in object space.
    DVec3 translation_magnitude;
    double axis_coupling = 0;  ///< The fraction of a vector's largest magnitude that every axis is assumed to have.
    double relative_error = 0;
    double to_world_norm = 1, to_object_norm = 1;  ///< The largest absolute row sums.
    bool has_exact_transform = false;
};

class PreparedScene {
public:
    /// `scene` must be valid and must outlive this object. Every error bound is multiplied by `error_scale`. The
    /// bounds of each primitive in the BVH are enlarged by `bounds_margin` times its size.
    explicit PreparedScene(const Case& scene, double error_scale = 1, double bounds_margin = 0);
    PreparedScene(const PreparedScene&) = delete;
    PreparedScene& operator=(const PreparedScene&) = delete;

    const Case& source() const { return source_; }
    const ShaderTable& table() const { return table_; }
    const PreparedInstance& instance(std::uint32_t index) const { return instances_[index]; }

    const Geometry& geometry(PrimitiveId id) const { return instances_[id.instance].geometries[id.geometry]; }

    bool has_collinear_triangles() const { return has_collinear_triangles_; }

    /// Returns null if the scene has no primitive `id`.
    const PreparedPrimitive* find(PrimitiveId id) const;

    /// Returns the number of primitives and reports, counted once for each instance.
    std::uint64_t get_max_candidate_count() const { return max_candidate_count_; }

    /// Returns the instances that have a box with a fixed report.
    std::span<const std::uint32_t> get_fixed_report_instances() const { return fixed_report_instances_; }

    /// The items are the instances. A scene with only a few has no top-level BVH.
    const std::optional<Bvh>& get_top_level_bvh() const { return top_level_bvh_; }

private:
    void build_top_level();

    const Case& source_;
    ShaderTable table_;
    std::vector<PreparedBlas> blas_;
    std::vector<PreparedInstance> instances_;
    bool has_collinear_triangles_ = false;
    std::uint64_t max_candidate_count_ = 0;
    std::vector<std::uint32_t> fixed_report_instances_;
    std::optional<Bvh> top_level_bvh_;
};

}  // namespace rayfuzz
