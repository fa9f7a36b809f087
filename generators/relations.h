// Metamorphic relations: transformations of a case that must not change the result of any ray. They need no oracle, so
// they apply to arbitrary floats.
#pragma once

#include <string>

#include "base/name_table.h"
#include "generators/choices.h"
#include "scene/capabilities.h"

namespace rayfuzz {

enum class Relation : std::uint8_t {
    repeat,              ///< The same input gives the same events. Only DXR guarantees this.
    inactive_primitive,  ///< Adding an inactive primitive changes no result.
    masked_instance,
    compaction,
    coherence_hint,
    winding,  ///< Inverting each instance's winding flag and swapping each ray's face cull changes no result.
};
NameTable<Relation> get_name_table(Relation);

bool is_relation_applicable(Relation relation, const Capabilities& capabilities);

/// Moves every coordinate off the lattice, and removes the features that hide a ray's result or make it
/// implementation-dependent.
Case perturb_coordinates(Case scene, Choices& choices);

Case apply_relation(Case scene, Relation relation);

/// Describes the first ray whose result in `transformed_trace` violates `relation`, or returns nullopt.
std::optional<std::string> find_relation_violation(Relation relation, const Case& scene, const Trace& trace,
                                                   const Trace& transformed_trace);

}  // namespace rayfuzz
