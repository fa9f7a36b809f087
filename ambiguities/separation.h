// A separating case is one on which the two interpretations of an ambiguity permit different traces.
#pragma once

#include "base/name_table.h"
#include "oracle/rules/interpretations.h"

namespace rayfuzz {

/// The interpretations under which a trace is legal.
enum class ObservedInterpretation : std::uint8_t {
    usual,
    other,
    either,  ///< The trace is legal under both interpretations.
    neither,
    inconsistent,
    cannot_run,
};
NameTable<ObservedInterpretation> get_name_table(ObservedInterpretation);

ObservedInterpretation observe_interpretation(Ambiguity ambiguity, const Case& scene, const Trace& trace);

/// Returns the API with which the separating case of `ambiguity` is traced.
Api get_ambiguity_api(Ambiguity ambiguity);

/// Returns the trace of the reference traverser when it follows the interpretation `kind`.
Trace trace_with_interpretation(Ambiguity ambiguity, InterpretationKind kind, const Case& scene);

/// Searches generated cases for a separating case, and minimizes it.
std::optional<Case> derive_separating_case(Ambiguity ambiguity);

/// Returns the separating case stored in corpus/ambiguities.
std::optional<Case> get_shipped_separating_case(Ambiguity ambiguity);

}  // namespace rayfuzz
