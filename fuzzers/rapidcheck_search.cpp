#include <rapidcheck/detail/TestListenerAdapter.h>

#include "fuzzers/property_search.h"
#include "generators/rapidcheck.h"

namespace rayfuzz {

void search_counterexample(const CaseProperty& property, const Capabilities& capabilities, std::uint64_t seed,
                           int case_count) {
    const auto testable = [&] {
        const auto case_seed =
            *rc::gen::noShrink(rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint64_t>()));
        const PropertyOutcome outcome = property(*arbitrary_case(capabilities), case_seed);
        RC_PRE(outcome != PropertyOutcome::discarded);
        return outcome == PropertyOutcome::holds;
    };
    rc::detail::TestParams parameters;
    parameters.seed = seed;
    parameters.maxSuccess = case_count;
    rc::detail::TestListenerAdapter silent;
    // Without this RapidCheck reads its own configuration, and prints a seed that is not used.
    const std::unordered_map<std::string, rc::detail::Reproduce> nothing_to_reproduce;
    rc::detail::checkTestable(testable, rc::detail::TestMetadata{}, parameters, silent, nothing_to_reproduce);
}

}  // namespace rayfuzz
