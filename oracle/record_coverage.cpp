#include "oracle/record_coverage.h"

#include "oracle/geometry/exact_distances.h"

namespace rayfuzz {

void record_rules(const CheckContext& context, Rules& rules) {
    using enum Rule;
    const auto mark = [&](Rule rule, bool exercised) {
        if (exercised) rules.add(rule);
    };
    const Candidates& candidates = context.candidates;
    const Case& scene = candidates.scene().source();
    int acceptable_count = 0;
    for (const Candidate& hit : candidates) {
        const bool report = hit.kind == Candidate::Kind::report;
        const bool is_kept = hit.intersects == Tristate::yes && !hit.is_culled() && hit.kind != Candidate::Kind::box;
        mark(hit.classification.rule, hit.intersects == Tristate::yes);
        mark(report ? extent_procedural : extent_triangle, is_kept && hit.in_range != Tristate::yes);
        mark(prim_degenerate, hit.primitive->shape == Shape::collinear);
        mark(tri_watertight, hit.uncertain_edges != 0 && hit.is_logged());
        mark(trace_duplicate, hit.any_hit_count > 0 && hit.classification.no_duplicate);
        mark(context.is_query() ? query_control : trace_stop, is_kept && hit.verdict == AnyHit::end_search);
        mark(context.is_query() ? query_commit : trace_report, is_kept && report);
        mark(trace_complete, is_kept && !hit.is_acceptable());
        acceptable_count += is_kept && hit.is_acceptable() ? 1 : 0;
    }
    mark(trace_closest, acceptable_count > 0);
    mark(trace_bound, acceptable_count > 1);
    mark(trace_tie, acceptable_count > 1 && has_uncertain_comparison(candidates));
    mark(trace_first, acceptable_count > 1 && context.flags.has(RayFlag::accept_first_hit_and_end_search));
    for (const Instance& instance :
         std::span(scene.instances).first(std::min<std::size_t>(scene.instances.size(), 8))) {
        mark(mask_and, (instance.mask & candidates.ray().mask & 0xFF) == 0);
        mark(prim_inactive, !instance.blas);
    }
    mark(value_program, !scene.program.transformations.empty());
    rules |= {trace_sound, trace_serial, end_shader};

    for (std::size_t i = 0; i < context.events.size(); ++i) {
        const Event& event = context.events[i];
        const bool triangle = context.event_candidates[i] != no_candidate &&
                              candidates[context.event_candidates[i]].kind == Candidate::Kind::triangle;
        mark(value_ids, event.has_primitive_id());
        mark(ray_param, event.has.has(Field::t));
        mark(facing_hitkind, event.has.has(Field::hit_kind));
        mark(event.stage == Stage::report ? report_t_current : trace_silent, event.has.has(Field::t_current));
        mark(event.stage == Stage::miss ? table_miss : table_hit, event.has.has(Field::record));
        mark(value_instance_id, event.has.has(Field::instance_id));
        mark(flags_readback, event.has.has(Field::ray_flags));
        mark(triangle ? tri_barycentrics : report_attributes, event.has.has(Field::attributes));
        mark(value_payload, event.has.has(Field::payload));
        mark(is_position_fetch(candidates.ray().builtin) ? value_position : value_builtin,
             event.has.has(Field::builtin));
        mark(report_result, event.has.has(Field::accepted));
        mark(query_opacity, event.has.has(Field::opaque));
    }
}

void record_decidedness(const Candidates& candidates, CoverageCounters& counters) {
    unsigned results = 0;  // A bit for each value of Tristate.
    for (const Candidate& hit : candidates) {
        const Tristate is_hit = logical_and(hit.intersects, hit.in_range);
        if (!hit.is_culled())
            results |= 1U << static_cast<unsigned>(
                           hit.classification.is_uncertain() ? logical_and(is_hit, Tristate::maybe) : is_hit);
    }
    const auto has_result = [&](Tristate result) { return (results >> static_cast<unsigned>(result) & 1) != 0; };
    if (has_result(Tristate::maybe))
        ++(has_result(Tristate::yes) ? counters.rays_partly_decided : counters.rays_undecided);
}

}  // namespace rayfuzz
