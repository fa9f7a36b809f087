// A freedom is a behaviour that the specification lets an implementation choose.
#pragma once

#include <map>
#include <optional>

#include "ambiguities/spec_passage.h"
#include "oracle/predict.h"

namespace rayfuzz {

enum class Freedom : std::uint8_t {
    traversal_order,
    rounding,
    enlarged_aabb,
    distant_aabb,
    repeated_intersection,
    repeated_any_hit,
    unrepeatable_order,
    barycentric_range,
};
NameTable<Freedom> get_name_table(Freedom);

struct FreedomDescription {
    std::string title;
    SpecPassage passage;    ///< Its wording removes the freedom.
    bool is_stated = true;  ///< If false, the freedom exists only because no rule excludes it.
};

const FreedomDescription& get_description(Freedom freedom);

/// Counts rays.
struct FreedomUsage {
    std::uint64_t opportunity_count = 0;  ///< Those on which the freedom could have been observed.
    std::uint64_t use_count = 0;
    /// A minimized case with a use, or with an opportunity if `use_count` is 0.
    std::optional<Case> example;

    void add(const FreedomUsage& other);
};

/// Returns the usage of each freedom in `trace`, which must be legal, without examples.
std::map<Freedom, FreedomUsage> count_freedom_usage(const Case& scene, const Trace& trace);

/// Returns a stated freedom that lets implementations run different shaders for the ray of `prediction`.
std::optional<Freedom> find_explaining_freedom(const RayPrediction& prediction);

}  // namespace rayfuzz
