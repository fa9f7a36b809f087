// A trace is the sequence of events that the shaders of each ray logged.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "base/name_table.h"
#include "scene/case.h"

namespace rayfuzz {

/// A ray query uses the same stages: a candidate box is `intersection`, a candidate triangle is `any_hit`, a procedural
/// commit is `report`, and the committed result is `closest_hit` or `miss`.
enum class Stage : std::uint8_t {
    intersection = 1 << 0,
    any_hit = 1 << 1,
    closest_hit = 1 << 2,
    miss = 1 << 3,
    report = 1 << 4,  ///< ReportHit returned.
    done = 1 << 5,    ///< TraceRay returned.
    /// A self-check of a transformation failed. Such an event can occur anywhere, and is logged whatever `logged` is.
    self_check = 1 << 6,
};
NameTable<Stage> get_name_table(Stage);

/// The optional values of an event.
enum class Field : std::uint16_t {
    t = 1 << 0,
    hit_kind = 1 << 1,
    t_current = 1 << 2,
    record = 1 << 3,
    instance_id = 1 << 4,
    ray_flags = 1 << 5,
    attributes = 1 << 6,
    payload = 1 << 7,
    builtin = 1 << 8,
    accepted = 1 << 9,
    opaque = 1 << 10,
};
NameTable<Field> get_name_table(Field);

template <>
inline constexpr bool is_flag<Stage> = true;
template <>
inline constexpr bool is_flag<Field> = true;
using Stages = FlagSet<Stage>;
using Fields = FlagSet<Field>;

inline constexpr Stages shader_stages = Stage::intersection | Stage::any_hit | Stage::closest_hit | Stage::miss;

struct PrimitiveId {
    std::uint32_t instance = 0, geometry = 0, primitive = 0;

    friend auto operator<=>(const PrimitiveId&, const PrimitiveId&) = default;
};

struct SelfCheckFailure {
    std::uint32_t transformation = 0;  ///< The index into `Program::transformations`.
    std::uint32_t expected = 0, actual = 0;
};

/// Shaders write this layout directly, as sixteen 32-bit words.
struct Event {
    Stage stage = Stage::miss;
    std::uint8_t answer = 0;  ///< `accepted` for a report, `opaque` for a candidate box.
    Fields has;
    std::uint32_t ray = 0;  ///< The ray index. Valid only in a GPU log.
    PrimitiveId id;         ///< For a `self_check` event, the three words of SelfCheckFailure.
    float t = 0;
    std::uint16_t hit_kind = 0;
    std::uint16_t report = 0;  ///< For a `report` event, the index into `Box::reports`.
    float t_current = 0;       ///< The current TMax, in the stages that can read it.
    std::uint32_t record = 0;
    std::uint32_t instance_id = 0;
    std::uint16_t ray_flags = 0;
    std::uint16_t payload = 0;  ///< The number of earlier payload writes, modulo 2^16.
    std::array<float, 2> attributes{};
    Vec3 builtin;

    bool has_primitive_id() const { return stage != Stage::miss && stage != Stage::done && stage != Stage::self_check; }

    SelfCheckFailure get_self_check_failure() const { return {id.instance, id.geometry, id.primitive}; }
    static Event make_self_check(SelfCheckFailure failure) {
        return {.stage = Stage::self_check, .id = {failure.transformation, failure.expected, failure.actual}};
    }
};
static_assert(sizeof(Event) == 64);

enum class Profile : std::uint8_t { dxr, vulkan };
NameTable<Profile> get_name_table(Profile);
enum class Api : std::uint8_t { pipeline, query };
NameTable<Api> get_name_table(Api);

/// The properties of the implementation that produced a trace. They select the rules that the oracle applies.
struct Recording {
    Profile profile = Profile::dxr;
    Api api = Api::pipeline;
    Stages logged = shader_stages;
    bool watertight = true;  ///< False if the implementation does not guarantee one hit on a shared edge.
};

/// Returns the fields that a conforming shader logs at `stage`, given `ray.reads` and `ray.builtin`. `kind` is that
/// of the hit primitive, and matters only for position fetch.
Fields get_logged_fields(const Ray& ray, Stage stage, Api api, PrimitiveKind kind = PrimitiveKind::triangle);

struct Trace {
    Recording recording;
    std::vector<Event> events;        ///< The events of all rays, in ray order.
    std::vector<std::uint32_t> ends;  ///< For each ray, the index past its last event.

    std::size_t get_ray_count() const { return ends.size(); }

    std::span<const Event> get_ray_events(std::size_t ray) const {
        const std::uint32_t first = ray == 0 ? 0 : ends[ray - 1];
        return std::span(events).subspan(first, ends[ray] - first);
    }

    /// Clears the trace but keeps small allocations, so that it can be reused for the next batch.
    void reset(const Recording& next) {
        recording = next;
        events.clear();
        ends.clear();
        // Without this limit, every reused trace would grow to the size of the largest scene's trace.
        constexpr std::size_t max_retained_capacity = 8192;
        if (events.capacity() > max_retained_capacity) events.shrink_to_fit();
    }

    void end_ray() { ends.push_back(static_cast<std::uint32_t>(events.size())); }

    void add_ray(std::span<const Event> ray_events) {
        events.insert(events.end(), ray_events.begin(), ray_events.end());
        end_ray();
    }
};

}  // namespace rayfuzz
