#include "fuzzers/properties.h"

#include "fuzzers/property_search.h"
#include "scene/validate.h"

namespace rayfuzz {

PropertyResult check_relation(Worker& worker, Relation relation, std::uint64_t seed, int case_count) {
    const Capabilities capabilities = worker.get_info().capabilities;
    PropertyResult result;
    std::exception_ptr error_to_rethrow;
    const auto property = [&](const Case& generated, std::uint64_t case_seed) {
        Choices choices(case_seed);
        const Case scene = perturb_coordinates(generated, choices);
        const Case changed = apply_relation(scene, relation);
        if (error_to_rethrow || find_validation_error(scene) || find_validation_error(changed) ||
            capabilities.obstacle(changed))
            return PropertyOutcome::discarded;
        ExecutionResult before;
        ExecutionResult after;
        try {
            before = worker.run_cases({&scene, 1});
            after = worker.run_cases({&changed, 1});
        } catch (const std::runtime_error&) {
            error_to_rethrow = std::current_exception();
        }
        // A case that fails before the change is left to `fuzz`.
        if (error_to_rethrow || !before.get_failures().empty()) return PropertyOutcome::discarded;
        const std::optional<std::string> violation =
            after.is_fatal() ? "after the change " + after.get_failures()[0].message
                             : find_relation_violation(relation, scene, before.traces[0], after.traces[0]);
        if (violation) result = {result.passed_count, *violation, scene, changed};
        result.passed_count += result.violation.empty() ? 1 : 0;
        return violation ? PropertyOutcome::fails : PropertyOutcome::holds;
    };
    search_counterexample(property, capabilities, seed, case_count);
    if (error_to_rethrow) std::rethrow_exception(error_to_rethrow);
    return result;
}

}  // namespace rayfuzz
