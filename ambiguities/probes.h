// A probe is a minimal case for which the specification gives no answer or several. The probes are fixed, in
// corpus/probes, so answers from different machines can be compared.
#pragma once

#include <set>

#include "ambiguities/freedoms.h"
#include "base/json_fwd.h"
#include "execution/executor.h"

namespace rayfuzz {

struct Probe {
    std::string name;
    std::string key;  ///< Depends on `scene`, so that an answer to another version of the probe is never compared.
    Case scene;
    std::optional<Api> api;          ///< If set, the probe applies only to this API.
    std::optional<Profile> profile;  ///< If set, the input is invalid under the other profile.
};

/// The probes of one question.
struct ProbeTopic {
    std::string id, title;
    SpecPassage passage;
    std::optional<Freedom> freedom;  ///< The stated freedom that explains any difference between the answers.
    bool is_adapter_choice = false;  ///< Whether an adapter, such as Embree's, affects the answers.
    std::vector<Probe> probes;       ///< The simplest comes first.
};

/// The result is the same on every machine.
std::uint32_t hash_json(const Json& json);

const std::vector<ProbeTopic>& get_probe_topics();

/// Returns the instance, geometry and primitive indices, as in "0/1/2".
std::string format_primitive_id(PrimitiveId id);

/// Summarizes the events of a ray without the details that may always vary: repeats, intersection shader invocations
/// and the low digits of t. A pipeline and a query that agree have the same answer.
std::string describe_answer(std::span<const Event> events);

/// Returns the answer of `executor` to each probe that it can run, by `Probe::key`.
std::map<std::string, std::set<std::string>> run_probes(Executor& executor);

}  // namespace rayfuzz
