#pragma once

#include "oracle/rules/classify.h"

namespace rayfuzz {

using CandidateIndex = std::int32_t;
inline constexpr CandidateIndex no_candidate = -1;
inline constexpr std::uint32_t no_event = UINT32_MAX;

/// A triangle, a box or a report that one ray may intersect.
struct Candidate {
    enum class Kind : std::uint8_t { triangle, box, report };

    PrimitiveId id;
    Kind kind = Kind::triangle;
    Tristate intersects = Tristate::no;  ///< Ignores the extents. For a report: whether the shader makes it.
    Tristate in_range = Tristate::no;    ///< Whether it is within the initial extents of the ray.
    AnyHit verdict = AnyHit::none;
    Classification classification;
    std::uint16_t report = 0;        ///< The index of a report in `Box::reports`.
    std::uint16_t report_count = 0;  ///< The number of reports of a box.
    std::uint16_t hit_kind = 0;
    std::uint8_t uncertain_edges = 0;
    Tristate clockwise = Tristate::maybe;
    Interval t;  ///< For a box, where the ray enters.
    Interval leave;
    double nominal_t = 0;
    const PreparedPrimitive* primitive = nullptr;
    std::array<float, 2> attributes{};
    float attribute_error = 0;
    bool is_null_group_hit = false;  ///< The box is a hit only if a null hit group is interpreted as opaque.

    // What the events of the current trace state about this candidate.
    bool is_final_hit = false;
    std::uint32_t any_hit_count = 0;
    std::uint32_t invocation_count = 0;
    std::uint32_t first_event = no_event, last_event = no_event;
    Interval distance;  ///< `t`, narrowed by the logged values. An intersection has one t in all events.

    bool is_culled() const { return classification.disposition == Disposition::culled; }
    bool is_acceptable() const { return verdict != AnyHit::ignore; }
    /// Returns whether the triangle may be opaque although `verdict` is that of any-hit. One ray has one lookup for it.
    bool may_commit_as_opaque() const { return classification.may_skip_any_hit && any_hit_count == 0; }
    bool is_logged() const { return any_hit_count > 0 || invocation_count > 0 || is_final_hit; }
};

}  // namespace rayfuzz
