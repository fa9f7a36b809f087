// RapidCheck generators for cases. This file is header-only, so that only its users depend on RapidCheck.
#pragma once

#include <rapidcheck.h>

#include "base/json.h"
#include "generators/generate.h"
#include "generators/reduction_steps.h"
#include "scene/io/case_io.h"

namespace rayfuzz {

/// Prints a counterexample as a case file. RapidCheck finds this function by argument-dependent lookup.
inline void showValue(const Case& scene, std::ostream& out) {  // NOLINT(*-identifier-naming)
    out << format_json(case_to_json(scene));
}

/// Generates small valid cases within `capabilities`, and shrinks them with the minimizer's reduction steps.
inline rc::Gen<Case> arbitrary_case(const Capabilities& capabilities = Capabilities::of({})) {
    constexpr std::size_t choices = 2048;
    const auto bytes = rc::gen::noShrink(rc::gen::container<std::vector<std::uint8_t>>(
        choices, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>())));
    const auto cases = rc::gen::map(bytes, [=](const std::vector<std::uint8_t>& choice_bytes) {
        return generate_case_from_bytes(choice_bytes, capabilities);
    });
    return rc::gen::shrink(cases, [](const Case& scene) {
        return rc::seq::mapMaybe(
            rc::seq::fromContainer(get_reduction_steps(scene)), [scene](const ReductionStep& step) {
                // Only steps that shorten the JSON text are offered, so that shrinking terminates.
                const std::optional<Case> smaller = apply_reduction_step(step, scene);
                const bool is_shorter = smaller && format_json_line(case_to_json(*smaller)).size() <
                                                       format_json_line(case_to_json(scene)).size();
                return is_shorter ? rc::Maybe<Case>(*smaller) : rc::Nothing;
            });
    });
}

}  // namespace rayfuzz
