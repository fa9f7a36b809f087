#include "ambiguities/compare.h"

#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ambiguities/freedom_sampling.h"
#include "ambiguities/probes.h"
#include "base/names.h"
#include "generators/generate.h"
#include "generators/reduction_steps.h"
#include "scene/io/trace_io.h"
#include "triage/minimize.h"

namespace rayfuzz {
namespace {

/// Lists the distinct invocations of `events` in order. Unlike `describe_answer`, it has no distances, since generated
/// cases are not exactly representable.
std::string describe_invocations(std::span<const Event> events, Api api) {
    std::vector<std::string> steps;
    std::set<std::pair<PrimitiveId, std::uint16_t>> reports;
    for (const Event& event : events) {
        if (event.stage == Stage::intersection || event.stage == Stage::done ||
            (event.stage == Stage::report && !reports.emplace(event.id, event.report).second))
            continue;
        std::string step = replace_underscores(get_stage_name(event.stage, api));
        if (event.has_primitive_id()) step += " " + format_primitive_id(event.id);
        if (event.has.has(Field::accepted)) step += event.answer != 0 ? " accepted" : " rejected";
        if (event.has.has(Field::hit_kind) && event.stage == Stage::closest_hit)
            step += fmt::format(" of kind {}", event.hit_kind);
        if (event.has.has(Field::ray_flags)) step += fmt::format(" with flags {:#x}", event.ray_flags);
        if (std::ranges::count(steps, step) == 0) steps.push_back(std::move(step));
    }
    return steps.empty() ? "no shader" : fmt::format("{}", fmt::join(steps, ", "));
}

/// A ray on which independent implementations are legal but differ.
struct Divergence {
    std::size_t ray = 0;
    std::optional<Freedom> freedom;  ///< The stated freedom that explains it.
    std::vector<Discovery::TargetBehaviour> behaviours;
};

class TargetComparer {
public:
    TargetComparer(std::span<Worker* const> workers, const ComparisonConfig& config, AmbiguityMatrix& matrix)
        : workers_(workers), config_(config), matrix_(matrix), capabilities_(workers[0]->get_info().capabilities) {
        for (Worker* worker : workers)
            capabilities_ = intersect_capabilities(capabilities_, worker->get_info().capabilities);
    }

    void run() {
        // With a single primitive, no difference is masked by the traversal order.
        std::array streams{
            CaseStream(config_.seed, restrict_to_base_program(capabilities_), config_.avoided, SceneSize::single),
            CaseStream(config_.seed, restrict_to_base_program(capabilities_), config_.avoided, SceneSize::small)};
        const Instant end = now() + config_.time;
        for (std::uint64_t index = 0; now() < end; ++index) {
            const Case scene = streams[index % streams.size()].at(index / streams.size());
            std::optional<std::size_t> unexplained_ray;
            for (const Divergence& divergence : find_divergences(scene)) {
                if (divergence.freedom)
                    ++matrix_.explained_ray_counts[*divergence.freedom];
                else
                    unexplained_ray = divergence.ray;
            }
            if (!unexplained_ray) continue;
            if (const auto single_ray_case = apply_reduction_step(make_single_ray_step(*unexplained_ray), scene))
                examine_case(*single_ray_case, end + config_.time);
        }
    }

private:
    std::vector<Divergence> find_divergences(const Case& scene) {
        std::vector<Trace> traces;
        for (Worker* worker : workers_) {
            if (worker->get_info().capabilities.obstacle(scene)) return {};
            ExecutionResult result = worker->run_cases({&scene, 1});
            if (!result.get_failures().empty()) return {};
            traces.push_back(std::move(result.traces[0]));
        }
        std::vector<Divergence> divergences;
        const std::vector<RayPrediction> predictions = predict(scene, capabilities_.recording);
        for (std::size_t ray = 0; ray < scene.rays.size(); ++ray) {
            Divergence divergence{ray, find_explaining_freedom(predictions[ray])};
            for (std::size_t i = 0; i < workers_.size(); ++i) {
                divergence.behaviours.push_back(
                    {format_target_label(workers_[i]->get_description()),
                     describe_invocations(traces[i].get_ray_events(ray), capabilities_.recording.api)});
            }
            if (do_implementations_differ(divergence)) divergences.push_back(std::move(divergence));
        }
        if (scene.rays.size() <= 2 && !divergences.empty() && is_explained_by_ambiguity(scene, traces)) return {};
        return divergences;
    }

    bool do_implementations_differ(const Divergence& divergence) const {
        for (std::size_t a = 0; a < workers_.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                if (divergence.behaviours[a].description != divergence.behaviours[b].description &&
                    workers_[a]->get_info().implementation != workers_[b]->get_info().implementation)
                    return true;
            }
        }
        return false;
    }

    /// This is decided for a whole trace, so `scene` should have one ray, or one and its nested ray.
    bool is_explained_by_ambiguity(const Case& scene, std::span<const Trace> traces) const {
        return std::ranges::any_of(config_.listed.values(), [&](Ambiguity ambiguity) {
            const auto other_count = std::ranges::count_if(traces, [&](const Trace& trace) {
                return observe_interpretation(ambiguity, scene, trace) == ObservedInterpretation::other;
            });
            return other_count > 0 && other_count < std::ssize(traces);
        });
    }

    std::optional<Divergence> find_unexplained_divergence(const Case& scene) {
        for (Divergence& divergence : find_divergences(scene)) {
            if (!divergence.freedom) return std::move(divergence);
        }
        return std::nullopt;
    }

    /// Minimizes `scene`, and adds a discovery unless an earlier one has the same trigger.
    void examine_case(const Case& scene, Instant deadline) {
        const auto diverges = [&](const Batch& batch) { return find_unexplained_divergence(batch[0]).has_value(); };
        Batch batch{scene};
        if (!diverges(batch) || !minimize(batch, diverges, deadline)) return;
        const std::optional<Divergence> divergence = find_unexplained_divergence(batch[0]);
        if (!divergence) return;

        const Features features = get_features(batch[0]);
        const Features trigger = features - ordinary_features();
        std::vector<std::string_view> names;
        std::vector<std::string_view> phrases;
        for (const Feature feature : (trigger.empty() ? features : trigger).values()) {
            names.push_back(get_name(feature));
            phrases.push_back(get_description(feature));
        }
        const Api api = capabilities_.recording.api;
        const std::string id = fmt::format("divergence-{}-{}", fmt::join(names, "-"), get_name(api));
        if (std::ranges::count(matrix_.discoveries, id, &Discovery::id) > 0) return;
        matrix_.discoveries.push_back(
            {.id = id,
             .title = fmt::format("Legal runs differ with {}", fmt::join(phrases, " and ")),
             .api = api,
             .scene = batch[0],
             .behaviours = divergence->behaviours,
             .passage = {api == Api::query ? "TraceRayInline control flow" : "TraceRay control flow",
                         "No rule selects one of the answers, and no stated freedom allows the difference.",
                         fmt::format("With {}, it is unspecified which of the results above a ray has.",
                                     fmt::join(phrases, " and "))}});
    }

    std::span<Worker* const> workers_;
    const ComparisonConfig& config_;
    AmbiguityMatrix& matrix_;
    Capabilities capabilities_;
};

}  // namespace

void compare_targets(std::span<Worker* const> workers, const ComparisonConfig& config, AmbiguityMatrix& matrix) {
    const bool are_independent = std::ranges::any_of(workers, [&](Worker* worker) {
        return worker->get_info().implementation != workers[0]->get_info().implementation;
    });
    if (are_independent) TargetComparer(workers, config, matrix).run();
}

}  // namespace rayfuzz
