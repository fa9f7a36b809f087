#include "triage/regression.h"

#include <set>

#include "generators/reduction_steps.h"

namespace rayfuzz {
namespace {

/// The result of a batch on the reference build.
class ReferenceResult {
public:
    ReferenceResult(Executor& reference, std::span<const Case> batch, std::size_t scene_index)
        : reference_(reference), scene_(batch[scene_index]) {
        if (reference.find_obstacle(batch)) return;
        const ExecutionResult result = reference.run_cases(batch);
        is_fatal_ = result.is_fatal();
        if (is_fatal_ || result.get_failures().empty()) return;
        // The result itself has only the first failure of each rule.
        for (const Violation& violation : check(scene_, result.traces[scene_index], reference.get_pins()))
            failing_rays_.insert(violation.ray);
    }

    bool has_failure(const Failure& failure) const {
        if (failure.is_fatal()) return is_fatal_;
        if (!is_fatal_) return failing_rays_.contains(failure.ray);
        if (scene_.rays.size() == 1) return true;
        // Another ray may have crashed the reference build, so the failing ray is tried by itself.
        const std::optional<Case> single_ray_case = apply_reduction_step(make_single_ray_step(failure.ray), scene_);
        return !single_ray_case || !reference_.run_cases({&*single_ray_case, 1}).get_failures().empty();
    }

    bool is_fatal() const { return is_fatal_; }

private:
    Executor& reference_;
    const Case& scene_;
    bool is_fatal_ = false;
    std::set<std::uint32_t> failing_rays_;
};

}  // namespace

bool fails_on_reference(Executor& reference, std::span<const Case> batch, const Failure& failure) {
    return ReferenceResult(reference, batch, failure.scene).has_failure(failure);
}

std::vector<Failure> find_regressions(Executor& executor, Executor& reference, const Case& scene) {
    const std::span batch(&scene, 1);
    const ExecutionResult result = executor.run_cases(batch);
    std::vector<Failure> failures = result.get_failures();
    if (failures.empty()) return {};
    const ReferenceResult reference_result(reference, batch, 0);
    // After a crash of the reference build each comparison costs a run, so only the first ray of each rule is compared.
    if (!result.is_fatal() && !reference_result.is_fatal()) {
        failures.clear();
        for (const Violation& violation : check(scene, result.traces[0], executor.get_pins()))
            failures.push_back(make_failure(violation, 0, result.traces[0]));
    }
    std::vector<Failure> regressions;
    for (const Failure& failure : failures) {
        if (std::ranges::count(regressions, failure.rule, &Failure::rule) == 0 &&
            !reference_result.has_failure(failure))
            regressions.push_back(failure);
    }
    return regressions;
}

}  // namespace rayfuzz
