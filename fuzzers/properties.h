// The metamorphic relations as RapidCheck properties of a target.
#pragma once

#include "execution/worker.h"
#include "generators/relations.h"

namespace rayfuzz {

struct PropertyResult {
    int passed_count = 0;
    std::string violation;      ///< Empty if the property held.
    Case scene, changed_scene;  ///< The shrunk counterexample.
};

PropertyResult check_relation(Worker& worker, Relation relation, std::uint64_t seed, int case_count);

}  // namespace rayfuzz
