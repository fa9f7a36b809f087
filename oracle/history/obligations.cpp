#include "oracle/history/obligations.h"

#include <limits>

namespace rayfuzz {
namespace {

/// Returns the limit for a candidate at `t` that is also required if the final hit is at exactly `t`.
/// That is a value between `t` and the next lower float. std::nextafter would be much slower.
double get_inclusive_limit(double t) {
    return t > 0 ? t * (1 - 0x1p-52) : t * (1 + 0x1p-52) - std::numeric_limits<double>::min();
}

}  // namespace

Obligations::Obligations(const CheckContext& context) : context_(context) {
    int edge_triangle_count = 0;
    for (CandidateIndex i = 0; i < context.candidates.size(); i += 1 + context.candidates[i].report_count) {
        const Candidate& candidate = context.candidates[i];
        edge_triangle_count += candidate.uncertain_edges != 0 ? 1 : 0;
        // The history search has applied every hit that has an event, and every report of its invocation.
        if (candidate.invocation_count > 0 || candidate.any_hit_count > 0) continue;
        if (candidate.intersects != Tristate::yes || !is_required(candidate)) continue;
        candidate.kind == Candidate::Kind::box ? add_box(i)
                                               : add_triangle(i, Rule::trace_complete, Rule::trace_closest);
    }
    if (edge_triangle_count > 1) add_shared_edges();
}

bool Obligations::is_required(const Candidate& hit) const {
    return !hit.is_culled() && !hit.classification.may_be_culled && hit.in_range == Tristate::yes;
}

void Obligations::add_triangle(CandidateIndex index, Rule rule_if_unlogged, Rule rule_if_nearer) {
    const Candidate& triangle = context_.candidates[index];
    if (triangle.is_acceptable())
        nearest_limit_.tighten({triangle.t.hi, index, rule_if_nearer});
    else if (triangle.any_hit_count == 0 && context_.is_logged(Stage::any_hit))
        nearest_limit_.tighten({triangle.t.hi, index, rule_if_unlogged});
}

void Obligations::add_box(CandidateIndex index) {
    const Candidate& box = context_.candidates[index];
    if (box.primitive->shape != Shape::regular) return;
    if (box.classification.null_group) {
        if (box.is_null_group_hit && context_.interpretations.requires_other(Ambiguity::null_group_on_box))
            nearest_limit_.tighten({box.leave.hi, index});
        return;
    }

    for (CandidateIndex i = index + 1; i <= index + box.report_count; ++i) {
        const Candidate& report = context_.candidates[i];
        if (report.intersects == Tristate::yes && is_required(report)) add_report(i, box.t.hi);
    }
    // The ray interval is closed for AABBs under both profiles.
    if (context_.is_logged(Stage::intersection))
        nearest_limit_.tighten({get_inclusive_limit(box.t.hi), index, Rule::trace_complete});
}

/// A report is required only if its AABB is, that is, if the final hit is no nearer than `box_entry_t`.
void Obligations::add_report(CandidateIndex index, double box_entry_t) {
    const double box_limit = get_inclusive_limit(box_entry_t);
    const Candidate& report = context_.candidates[index];
    const bool is_vulkan = context_.recording.profile == Profile::vulkan;
    const bool may_drop_at_tmax =
        is_vulkan && report.t.hi >= context_.candidates.ray().tmax && context_.allows_other(Ambiguity::procedural_tie);
    if (report.is_acceptable() && !may_drop_at_tmax) {
        const double limit = std::max(report.t.hi, box_limit);
        nearest_limit_.tighten({limit, index, Rule::trace_closest});
        tie_limit_.tighten({std::max(report.t.hi, box_entry_t), index});
    }

    // Even a report that loses a tie reaches any-hit, which logs an event or ends the search.
    const bool has_any_hit_event =
        report.verdict != AnyHit::none && !context_.is_query() && context_.is_logged(Stage::any_hit);
    if (has_any_hit_event || report.verdict == AnyHit::end_search) {
        const bool excludes_tie = !is_vulkan && context_.interpretations.requires_other(Ambiguity::procedural_tie);
        const double limit = excludes_tie ? report.t.hi : get_inclusive_limit(report.t.hi);
        nearest_limit_.tighten({std::max(limit, box_limit), index, Rule::trace_complete});
    }
}

std::optional<ViolationRecord> Obligations::check(CandidateIndex final_hit, Interval bound,
                                                  bool is_first_at_bound) const {
    const auto event_count = static_cast<std::uint32_t>(context_.events.size());
    if (nearest_limit_.is_exceeded(final_hit, bound)) {
        // A lost hit is a more useful diagnosis than a shader that did not run.
        const DistanceLimit limit =
            tie_limit_.is_exceeded(final_hit, bound) && nearest_limit_.rule == Rule::trace_complete ? tie_limit_
                                                                                                    : nearest_limit_;
        const std::string_view format =
            limit.rule == Rule::trace_complete   ? "{hit} is within the final ray interval but reaches no shader"
            : limit.rule == Rule::tri_watertight ? "the ray hits no triangle at the shared edge or vertex of {hit}"
            : final_hit == no_candidate          ? "the ray misses although {hit} must be accepted"
                                        : "the ray ends at t = {actual} although {hit} is nearer and must be accepted";
        return ViolationRecord{limit.rule, event_count, format, limit.hit,
                               final_hit == no_candidate ? 0 : context_.get_nominal_t(final_hit)};
    }
    // The last report at a distance wins the tie, so the final hit must be able to follow the unlogged report.
    if (tie_limit_.hit != no_candidate && is_first_at_bound && bound.lo >= tie_limit_.t &&
        !context_.allows_other(Ambiguity::procedural_tie)) {
        return ViolationRecord{Rule::trace_tie, event_count, "{hit} is as near as the final hit and must replace it",
                               tie_limit_.hit};
    }
    return std::nullopt;
}

}  // namespace rayfuzz
