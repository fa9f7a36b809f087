// A case is a scene, the rays traced through it, and the behavior of its shaders. docs/formats.md describes each field.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "base/name_table.h"
#include "base/vector.h"
#include "scene/flags.h"
#include "scene/micromap.h"
#include "scene/transformation.h"
#include "scene/vertex_format.h"

namespace rayfuzz {

inline constexpr float infinity = std::numeric_limits<float>::infinity();

/// The verdict of the any-hit shader for a hit. `none` means that there is no any-hit shader.
enum class AnyHit : std::uint8_t { accept, ignore, end_search, none };
NameTable<AnyHit> get_name_table(AnyHit);

enum class PrimitiveKind : std::uint8_t { triangle, box };
NameTable<PrimitiveKind> get_name_table(PrimitiveKind);

struct Triangle {
    std::array<Vec3, 3> vertices;
    AnyHit any_hit = AnyHit::accept;
    MicromapIndex micromap;  ///< Has an effect only if the geometry has a linkage.

    bool is_inactive() const {
        return std::isnan(vertices[0].x) || std::isnan(vertices[1].x) || std::isnan(vertices[2].x);
    }
};

/// One ReportHit call of an intersection shader.
struct Report {
    enum class Placement : std::uint8_t {
        fixed,  ///< `value` is t.
        along,  ///< `value` runs from 0 where the ray enters the box to 1 where it leaves.
    };
    Placement placement = Placement::fixed;
    float value = 0;
    std::uint16_t hit_kind = 0;
    std::optional<AnyHit> any_hit;  ///< Overrides `Box::any_hit`.
};

struct Box {
    Vec3 min, max;
    AnyHit any_hit = AnyHit::accept;
    std::vector<Report> reports;

    bool is_inactive() const { return std::isnan(min.x); }
    bool is_inverted() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
    AnyHit any_hit_of(const Report& report) const { return report.any_hit.value_or(any_hit); }
};

enum class IndexFormat : std::uint8_t { none, uint16, uint32 };
NameTable<IndexFormat> get_name_table(IndexFormat);

/// The buffer layout of a geometry. `padding` and `offset` are in units of the format's alignment.
struct Layout {
    VertexFormat vertex_format = VertexFormat::r32g32b32_float;
    IndexFormat index_format = IndexFormat::none;
    std::uint32_t padding = 0;  ///< After each vertex or box.
    std::uint32_t offset = 0;   ///< Before each buffer.
    bool junk = false;          ///< Fills padding and unused components with nonzero bytes.
};

struct Geometry {
    PrimitiveKind kind = PrimitiveKind::triangle;
    GeometryFlags flags;
    std::optional<Transform> transform;
    std::vector<Triangle> triangles;
    std::vector<Box> boxes;
    Layout layout;
    bool closest_hit = true;  ///< Whether the hit group has a closest-hit shader.
    bool null_hit_group = false;
    std::optional<MicromapLinkage> linkage;

    std::size_t size() const { return triangles.size() + boxes.size(); }
};

enum class BuildStep : std::uint8_t { update, update_copy, compact, clone, serialize };
NameTable<BuildStep> get_name_table(BuildStep);

constexpr bool is_update(BuildStep step) {
    return step == BuildStep::update || step == BuildStep::update_copy;
}

/// The build flags and the operations that produce an acceleration structure.
struct Build {
    BuildFlags flags;
    std::vector<BuildStep> steps;  ///< Applied after the first build.
    float initial_scale = 1;       ///< Until the last update, every position is multiplied by this.
    bool dirty_memory = false;     ///< Scratch and destination memory start with nonzero bytes.

    bool has_update() const { return std::ranges::any_of(steps, is_update); }
};

struct Blas {
    std::vector<Geometry> geometries;
    Build build;
};

struct Instance {
    std::optional<std::uint32_t> blas;
    InstanceFlags flags;
    std::uint32_t mask = 0xFF;
    std::uint32_t id = 0;
    std::uint32_t record_gap = 0;  ///< The number of unused hit records before the records of this instance.
    Transform transform;
};

/// The values that a ray's shaders read and log in addition to the indices, t and the hit kind.
enum class Read : std::uint16_t {
    ray_flags = 1 << 0,
    instance_id = 1 << 1,
    record = 1 << 2,
    attributes = 1 << 3,
    payload = 1 << 4,
    t_current = 1 << 5,
    report_result = 1 << 6,
    t_after_report = 1 << 7,
};
NameTable<Read> get_name_table(Read);

/// Additional operations of a ray's shaders. They do not affect which hits are legal.
enum class Action : std::uint8_t {
    nested = 1 << 0,    ///< Traced from within the previous ray's shaders.
    call = 1 << 1,      ///< Closest hit and miss run a callable shader before they read anything.
    scribble = 1 << 2,  ///< The intersection shader overwrites its attributes after each report.
    restart = 1 << 3,   ///< The query object was used and aborted before.
};
NameTable<Action> get_name_table(Action);

template <>
inline constexpr bool is_flag<Read> = true;
template <>
inline constexpr bool is_flag<Action> = true;
using Reads = FlagSet<Read>;
using Actions = FlagSet<Action>;

inline constexpr Reads all_reads = Reads::from_bits(0xFF);

/// The one vector built-in that a ray's shaders log. Matrices are read by column.
enum class Builtin : std::uint8_t {
    none,
    t_min,
    world_ray_origin,
    world_ray_direction,
    object_ray_origin,
    object_ray_direction,
    object_to_world_0,
    object_to_world_1,
    object_to_world_2,
    object_to_world_3,
    world_to_object_0,
    world_to_object_1,
    world_to_object_2,
    world_to_object_3,
    // Position fetch: a vertex of the hit triangle in object space. Nothing is read for a box.
    triangle_vertex_0,
    triangle_vertex_1,
    triangle_vertex_2,
};
NameTable<Builtin> get_name_table(Builtin);

constexpr bool is_position_fetch(Builtin builtin) {
    return builtin >= Builtin::triangle_vertex_0;
}

/// Returns the index of the vertex that a position fetch reads.
constexpr std::size_t get_fetched_vertex(Builtin builtin) {
    return static_cast<std::size_t>(builtin) - static_cast<std::size_t>(Builtin::triangle_vertex_0);
}

struct Ray {
    Vec3 origin, direction;
    float tmin = 0;
    float tmax = infinity;
    RayFlags flags;
    // These four are passed unmasked to TraceRay, which must ignore their high bits.
    std::uint32_t mask = 0xFF;
    std::uint32_t contribution = 0;
    std::uint32_t multiplier = 1;
    std::uint32_t miss_index = 0;
    bool miss_shader = true;
    bool null_tlas = false;
    Reads reads = all_reads;
    Builtin builtin = Builtin::none;
    Actions actions;
    std::optional<std::uint8_t> query_steps;  ///< A query is abandoned after this many candidates.

    friend bool operator==(const Ray&, const Ray&) = default;
};

/// The properties that are fixed when the shaders are compiled.
struct Program {
    PipelineFlags pipeline_flags;
    RayFlags constant_flags;  ///< Added to each ray as a compile-time constant or template argument.
    bool deep = false;        ///< Large payload, indexed local arrays, recursion, callables, arrays of queries.
    bool library = false;     ///< Linked from a pipeline library or collection.
    bool shared_intersection =
        false;  ///< Hit groups with and without any-hit use the same intersection shader instead of copies.
    std::vector<Transformation> transformations;  ///< Applied in order to the base program.

    friend bool operator==(const Program&, const Program&) = default;
};

struct Dispatch {
    std::uint32_t dimensions = 1;
    std::uint32_t record_padding = 0;  ///< Extra 32-byte units in each shader record.
    bool indirect = false;

    friend bool operator==(const Dispatch&, const Dispatch&) = default;
};

struct Case {
    std::vector<Blas> blas;
    std::vector<Instance> instances;
    std::vector<Ray> rays;
    Build tlas_build;
    Program program;
    Dispatch dispatch;
    bool probe = false;    ///< The case has unspecified input, so its trace is recorded but not checked.
    Build micromap_build;  ///< Applies to every micromap array. It has only flags and copy steps.

    std::size_t get_primitive_count() const {
        std::size_t count = 0;
        for (const Blas& structure : blas) {
            for (const Geometry& geometry : structure.geometries) count += geometry.size();
        }
        return count;
    }
};

/// Cases that run in one submission, in order. A bug may depend on the other cases of its batch.
using Batch = std::vector<Case>;

}  // namespace rayfuzz
