#include "oracle/check.h"

#include <fmt/format.h>

#include "base/input_error.h"
#include "oracle/geometry/candidate_collector.h"
#include "oracle/history/ray_check.h"
#include "oracle/history/repeat_check.h"
#include "oracle/history/violation_message.h"
#include "oracle/record_coverage.h"
#include "scene/identical_rays.h"

namespace rayfuzz {

/// The memory that is reused across cases.
struct CheckBuffers {
    CandidateCollector collector;
    std::array<Candidates, max_packet_size> packet;
    std::vector<CandidateIndex> event_candidates;
    HistorySearch search;
};

namespace {

/// Determining which interpretation a ray follows takes two more checks, so it is done for only a few rays of a scene.
constexpr int max_sampled_rays_per_scene = 4;

/// Rule coverage is expensive to compute, so it is recorded for about one packet in this many rays. The period is not a
/// multiple of the packet size, so that the sample includes every part of a scene.
constexpr std::uint64_t rule_sampling_period = 2011;

/// The number of ray-primitive tests that the searches without a BVH may take in one scene.
constexpr std::uint64_t max_exhaustive_test_count = std::uint64_t{1} << 27;

void require_trace_of_case(const Case& scene, const Trace& trace) {
    if (trace.get_ray_count() != scene.rays.size()) {
        throw InputError(
            fmt::format("rays: the trace has {} and the case has {}", trace.get_ray_count(), scene.rays.size()));
    }
    for (std::size_t i = 0; i < scene.rays.size() && trace.recording.api == Api::query && !scene.probe; ++i) {
        if (get_effective_flags(scene, scene.rays[i], Api::query).has(RayFlag::skip_closest_hit_shader))
            throw InputError(fmt::format("rays[{}]: a query cannot have SKIP_CLOSEST_HIT_SHADER [flags.query]", i));
    }
}

/// Checks the trace of one case.
class CaseChecker {
public:
    CaseChecker(const Case& scene, const Trace& trace, const Pins& pins, CheckBuffers& buffers,
                CoverageCounters& counters)
        : scene_(scene),
          trace_(trace),
          allowed_(trace.recording, pins),
          buffers_(buffers),
          counters_(counters),
          is_ray_legal_(scene.rays.size()) {
        if (trace.recording.profile == Profile::dxr) identical_rays_ = find_identical_rays(scene.rays);
    }

    std::vector<Violation> check_rays(Checker::Strategy strategy, Checker::ViolationFilter filter) {
        const bool is_exhaustive = strategy == Checker::Strategy::exhaustive;
        const CandidateScope scope = is_exhaustive                                      ? CandidateScope::everything
                                     : trace_.recording.logged.has(Stage::intersection) ? CandidateScope::required
                                                                                        : CandidateScope::possible;
        const std::span<const Ray> rays = scene_.source().rays;
        const std::size_t max_size = is_exhaustive ? 1 : CandidateCollector::get_packet_size(scene_);
        for (std::uint32_t index = 0; index < rays.size();) {
            const std::span packet = std::span(buffers_.packet).first(std::min(max_size, rays.size() - index));
            for (std::size_t i = 0; i < packet.size(); ++i)
                packet[i].reset(scene_, rays[index + i], trace_.recording.api, allowed_);
            const bool samples_rules = counters_.rays_checked % rule_sampling_period < max_packet_size;
            buffers_.collector.collect(packet, {.scope = scope,
                                                .omits_culled_hits = !samples_rules && !is_exhaustive,
                                                .combinations = is_exhaustive ? nullptr : &counters_.combinations});
            counters_.rays_checked += packet.size();
            for (std::size_t i = 0; i < packet.size(); ++i)
                counters_.rays_with_several_candidates += buffers_.collector.get_hit_count(i) > 1 ? 1 : 0;
            for (Candidates& candidates : packet)
                check_collected_ray(index++, candidates, scope, samples_rules, filter);
        }
        return std::move(violations_);
    }

private:
    void check_collected_ray(std::uint32_t index, Candidates& candidates, CandidateScope scope, bool samples_rules,
                             Checker::ViolationFilter filter) {
        const CheckContext context{
            .candidates = candidates,
            .interpretations = candidates.interpretations(),
            .recording = trace_.recording,
            .events = trace_.get_ray_events(index),
            .flags = get_effective_flags(scene_.source(), candidates.ray(), trace_.recording.api),
            .event_candidates = buffers_.event_candidates};
        std::optional<RayViolation> violation = check_ray(context, buffers_.search);
        // An edge-on triangle can commit at any t without an event, wherever it lies along the line of the ray.
        if (violation) {
            scope = take_widest_scope();
            violation = recheck_ray(context, scene_, allowed_, scope);
        }
        if (samples_rules) record_rules(context, counters_.rules);
        if (!violation && buffers_.search.has_exceeded_work_limit())
            ++counters_.rays_undecided;
        else
            record_decidedness(candidates, counters_);
        is_ray_legal_[index] = !violation;
        if (!violation) violation = check_repeat(index);
        if (!violation)
            sample_interpretations(context, scope);
        else if (filter == Checker::ViolationFilter::all ||
                 std::ranges::count(violations_, violation->record.rule, &Violation::rule) == 0)
            add_violation(index, *violation, context);
    }

    /// Collects the candidates of the ray of `context` again, and checks it.
    std::optional<RayViolation> recheck_ray(const CheckContext& context, const PreparedScene& scene,
                                            const AllowedInterpretations& allowed, CandidateScope scope) {
        context.candidates.reset(scene, context.candidates.ray(), trace_.recording.api, allowed);
        buffers_.collector.collect({&context.candidates, 1}, {scope});
        return check_ray(context, buffers_.search);
    }

    /// Returns the widest scope that the remaining exhaustive tests allow, and counts the tests that it takes.
    CandidateScope take_widest_scope() {
        exhaustive_test_count_ += scene_.get_max_candidate_count();
        return exhaustive_test_count_ <= max_exhaustive_test_count ? CandidateScope::everything : CandidateScope::line;
    }

    void add_violation(std::uint32_t index, const RayViolation& violation, CheckContext context) {
        const ViolationRecord& record = violation.record;
        violations_.push_back(
            {index, record.event, record.rule, violation.is_precision, format_violation(record, context)});
        if (violation.is_precision || is_ray_legal_[index]) return;
        if (!relaxed_scene_) relaxed_scene_.emplace(scene_.source(), relaxed_error_scale);
        context.tolerance = relaxed_tolerance;
        violations_.back().is_precision = !recheck_ray(context, *relaxed_scene_, allowed_, take_widest_scope()) &&
                                          !buffers_.search.has_exceeded_work_limit();
    }

    std::optional<RayViolation> check_repeat(std::uint32_t index) {
        if (identical_rays_.empty() || !identical_rays_[index]) return std::nullopt;
        const std::uint32_t earlier_index = *identical_rays_[index];
        if (!is_ray_legal_[earlier_index]) return std::nullopt;
        counters_.rules.add(Rule::trace_repeat);
        return compare_identical_rays(trace_.get_ray_events(index), trace_.get_ray_events(earlier_index),
                                      earlier_index);
    }

    void sample_interpretations(const CheckContext& context, CandidateScope scope) {
        if (sampled_ray_count_ == max_sampled_rays_per_scene) return;
        const Ambiguities consulted = context.interpretations.get_consulted() & allowed_.get_open();
        if (consulted.empty()) return;
        ++sampled_ray_count_;
        for (const Ambiguity ambiguity : consulted.values()) {
            const auto is_legal_under = [&](InterpretationKind kind) {
                return !recheck_ray(context, scene_, allowed_.with_pin(ambiguity, kind), scope);
            };
            // A ray that is legal under neither interpretation alone follows both.
            auto& [usual_count, other_count] = counters_.interpretations[static_cast<std::size_t>(ambiguity)];
            usual_count += is_legal_under(InterpretationKind::other) ? 0 : 1;
            other_count += is_legal_under(InterpretationKind::usual) ? 0 : 1;
        }
    }

    const PreparedScene scene_;
    std::optional<PreparedScene> relaxed_scene_;
    const Trace& trace_;
    const AllowedInterpretations allowed_;
    CheckBuffers& buffers_;
    CoverageCounters& counters_;
    std::vector<std::optional<std::uint32_t>> identical_rays_;  ///< Empty if the profile does not require repeats.
    std::vector<bool> is_ray_legal_;                            ///< Without regard to identical rays.
    std::vector<Violation> violations_;
    std::uint64_t exhaustive_test_count_ = 0;
    int sampled_ray_count_ = 0;
};

}  // namespace

struct Checker::Implementation {
    Pins pins;
    Strategy strategy;
    CheckBuffers buffers;
};

Checker::Checker(const Pins& pins, Strategy strategy) : implementation_(std::make_unique<Implementation>()) {
    implementation_->pins = pins;
    implementation_->strategy = strategy;
    implementation_->buffers.search = HistorySearch(strategy == Strategy::fastest);
}

Checker::Checker(Checker&& other) noexcept = default;
Checker& Checker::operator=(Checker&& other) noexcept = default;
Checker::~Checker() = default;

std::vector<Violation> Checker::check(const Case& scene, const Trace& trace, CoverageCounters& counters,
                                      ViolationFilter filter) {
    require_trace_of_case(scene, trace);
    if (scene.probe) return {};
    ++counters.scenes;
    const auto initial_interpretation_counts = counters.interpretations;
    auto& [pins, strategy, buffers] = *implementation_;
    std::vector<Violation> violations = CaseChecker(scene, trace, pins, buffers, counters).check_rays(strategy, filter);
    // A hit that a bug loses can look like one that another interpretation culls, so the sample is discarded.
    if (!violations.empty()) counters.interpretations = initial_interpretation_counts;
    return violations;
}

std::vector<Violation> check(const Case& scene, const Trace& trace, const Pins& pins) {
    CoverageCounters unused;
    return Checker(pins).check(scene, trace, unused);
}

}  // namespace rayfuzz
