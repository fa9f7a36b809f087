#include "oracle/history/event_check.h"

#include "oracle/rules/builtins.h"

namespace rayfuzz {
namespace {

/// Each `check_` method returns false after it has recorded a violation.
class EventChecker {
public:
    explicit EventChecker(const CheckContext& context)
        : context_(context), candidates_(context.candidates), ray_(candidates_.ray()) {}

    std::optional<ViolationRecord> find_violation() {
        if (context_.event_candidates.size() < context_.events.size())
            context_.event_candidates.resize(context_.events.size());
        for (; event_index_ < context_.events.size(); ++event_index_) {
            const Event& event = context_.events[event_index_];
            context_.event_candidates[event_index_] = no_candidate;
            if (!(event.stage != Stage::self_check && check_order(event) &&
                  (event.has_primitive_id() ? check_hit(event) : check_miss(event)) && check_ray_flags(event) &&
                  check_payload(event) && check_builtin(event))) {
                std::fill_n(context_.event_candidates.begin() + event_index_ + 1,
                            context_.events.size() - event_index_ - 1, no_candidate);
                return find_self_check_failure().value_or(violation_);
            }
        }
        return std::nullopt;
    }

private:
    /// A miscompiled shader can break any other rule too, so a failed self-check is the most precise diagnosis.
    RAYFUZZ_COLD std::optional<ViolationRecord> find_self_check_failure() const {
        const auto event = std::ranges::find(context_.events, Stage::self_check, &Event::stage);
        if (event == context_.events.end()) return std::nullopt;
        const SelfCheckFailure failure = event->get_self_check_failure();
        return ViolationRecord{.rule = Rule::value_program,
                               .event = static_cast<std::uint32_t>(event - context_.events.begin()),
                               .format = "{event} computes {actual}, not {expected}",
                               .actual = static_cast<double>(failure.actual),
                               .expected = static_cast<double>(failure.expected)};
    }

    RAYFUZZ_COLD bool fail(Rule rule, std::string_view format, double actual = 0, double expected = 0) {
        violation_ = {rule, event_index_, format, hit_, actual, expected};
        return false;
    }

    RAYFUZZ_COLD bool fail_duplicate() {
        return fail(Rule::trace_duplicate, "{event} repeats although the geometry forbids duplicates");
    }

    /// Passes if `event` omits `field`.
    bool check_value(const Event& event, Field field, std::uint32_t actual, std::uint32_t expected, Rule rule,
                     std::string_view format) {
        return (event.has.has(field) ? actual : expected) == expected || fail(rule, format, actual, expected);
    }

    bool check_order(const Event& event) {
        if (has_returned_ || (has_final_event_ && event.stage != Stage::done))
            return fail(Rule::trace_serial, "{event} comes after the end of the ray");
        has_final_event_ |= event.stage == Stage::closest_hit || event.stage == Stage::miss;
        has_returned_ = event.stage == Stage::done;
        return true;
    }

    bool check_miss(const Event& event) {
        hit_ = no_candidate;
        if (event.stage == Stage::done) return true;
        if (!context_.is_query() && !ray_.miss_shader)
            return fail(Rule::shader_null, "{event} runs although the miss record is null");
        if (!context_.get_logged_bound(event).contains(ray_.tmax))
            return fail(Rule::ray_param, "{event} sees the bound {actual}, not TMax {expected}", event.t_current,
                        ray_.tmax);
        return context_.is_query() ||
               check_value(event, Field::record, event.record, ray_.miss_index & 0xFFFF, Rule::table_miss,
                           "{event} runs from record {actual}, not {expected}");
    }

    bool check_hit(const Event& event) {
        // Consecutive events usually name the same primitive.
        if (hit_ == no_candidate || candidates_[hit_].id != event.id) {
            hit_ = candidates_.find(event.id);
            if (hit_ == no_candidate) return fail_unknown_primitive(event.id);
        }
        context_.event_candidates[event_index_] = hit_;
        Candidate& hit = candidates_[hit_];
        if (!check_reachable(event, hit)) return false;
        hit.first_event = std::min(hit.first_event, event_index_);
        previous_event_index_ = std::exchange(hit.last_event, event_index_);
        if (event.stage == Stage::intersection) ++hit.invocation_count;
        if (event.stage == Stage::any_hit) ++hit.any_hit_count;
        if (event.stage == Stage::closest_hit) hit.is_final_hit = true;

        const Instance& instance = *candidates_.scene().instance(event.id.instance).source;
        return check_value(event, Field::record, event.record, hit.classification.record, Rule::table_hit,
                           "{event} has record {actual}, not {expected}") &&
               check_value(event, Field::instance_id, event.instance_id, instance.id, Rule::value_instance_id,
                           "{event} sees the instance id {actual}, not {expected}") &&
               (hit.kind == Candidate::Kind::triangle ? check_triangle(event, hit) : check_box(event, hit));
    }

    RAYFUZZ_COLD bool fail_unknown_primitive(PrimitiveId id) {
        if (ray_.null_tlas) return fail(Rule::end_shader, "{event} happens although the TLAS is null");
        const std::vector<Instance>& instances = candidates_.scene().source().instances;
        if (id.instance < instances.size() && !instances[id.instance].blas)
            return fail(Rule::prim_inactive, "{event} names an instance with no BLAS");
        return fail(Rule::value_ids, "{event} names a primitive that does not exist");
    }

    /// The ambiguity is open only for opacity culls. For masks and skip flags, the shader runs only under a pin.
    bool may_run_shader_when_culled(const Candidate& box) const {
        return !context_.is_query() && (box.classification.rule == Rule::opacity_cull
                                            ? context_.allows_other(Ambiguity::culled_box_shader)
                                            : context_.interpretations.requires_other(Ambiguity::culled_box_shader));
    }

    bool check_reachable(const Event& event, const Candidate& hit) {
        const bool is_intersection_shader = event.stage == Stage::intersection || event.stage == Stage::report;
        const Shape shape = hit.primitive->shape;
        if (shape >= Shape::inactive && hit.intersects == Tristate::no)
            return fail(Rule::prim_inactive, "{event} names an inactive primitive");
        if (hit.kind == Candidate::Kind::triangle) {
            if (is_intersection_shader)
                return fail(Rule::trace_sound, "{event} names a triangle, which has no intersection shader");
            if (shape == Shape::degenerate) return fail(Rule::prim_degenerate, "{event} names a triangle with no area");
            if (hit.intersects == Tristate::no)
                return fail(Rule::trace_sound, "{event} names a triangle that the ray misses");
        }
        if (hit.is_culled() && !(is_intersection_shader && may_run_shader_when_culled(hit)))
            return fail(hit.classification.rule, "{event} names a primitive that is culled");
        if (hit.classification.null_group)
            return fail(Rule::shader_null, "{event} runs although its hit record is null");
        if (event.stage == Stage::any_hit && (hit.classification.disposition != Disposition::any_hit ||
                                              (hit.kind == Candidate::Kind::triangle && hit.verdict == AnyHit::none))) {
            return fail(Rule::trace_sound, hit.classification.opaque
                                               ? "{event} names a primitive that is opaque"
                                               : "{event} names a primitive with no any-hit shader");
        }
        if (event.stage == Stage::closest_hit && !hit.classification.closest_hit)
            return fail(Rule::end_shader, "{event} runs although that shader is skipped or absent");
        return true;
    }

    /// Narrows the distance of `hit` to the t that `event` logs.
    RAYFUZZ_INLINE bool check_distance(const Event& event, CandidateIndex hit) {
        const Interval narrowed = intersect_intervals(context_.get_distance(hit), context_.get_logged_t(event));
        if (is_empty(narrowed)) return fail_distance(event, hit);
        context_.get_distance(hit) = narrowed;
        return true;
    }

    RAYFUZZ_COLD bool fail_distance(const Event& event, CandidateIndex hit) {
        const bool has_t = event.has.has(Field::t);
        if (has_t && is_empty(context_.get_logged_t(event)) && !std::isnan(event.t))
            return fail(Rule::ray_param, "{event} sees t_current = {actual} but t = {expected}", event.t_current,
                        event.t);
        const float actual = has_t ? event.t : event.t_current;
        if (candidates_[hit].t.contains(actual)) {
            return fail(Rule::ray_param, "{event} sees t = {actual}, but an earlier event of this hit saw {expected}",
                        actual, context_.get_nominal_t(hit));
        }
        return fail(Rule::ray_param, "{event} sees t = {actual}, not {expected}", actual, candidates_[hit].nominal_t);
    }

    bool check_triangle(const Event& event, const Candidate& triangle) {
        if (!check_distance(event, hit_) || !check_facing(event, triangle) || !check_barycentrics(event, triangle))
            return false;
        const bool is_duplicate = event.stage == Stage::any_hit && triangle.any_hit_count > 1;
        return !is_duplicate || !triangle.classification.no_duplicate ||
               (context_.is_query() && context_.allows_other(Ambiguity::no_duplicate_query)) || fail_duplicate();
    }

    /// Returns the latest earlier event of the current triangle that logs `field`. Values that rounding may change are
    /// compared with it. Returns null if there is none, or if logged values need not be exact.
    const Event* find_earlier_event(Field field) const {
        if (context_.tolerance > 0 || previous_event_index_ == no_event) return nullptr;
        for (std::uint32_t index = previous_event_index_ + 1; index-- > candidates_[hit_].first_event;) {
            if (context_.event_candidates[index] == hit_ && context_.events[index].has.has(field))
                return &context_.events[index];
        }
        return nullptr;
    }

    bool check_facing(const Event& event, const Candidate& triangle) {
        constexpr std::string_view format = "{event} sees the hit kind {actual}, not {expected}";
        if (!event.has.has(Field::hit_kind)) return true;
        if (triangle.hit_kind != 0)
            return check_value(event, Field::hit_kind, event.hit_kind, triangle.hit_kind, Rule::facing_hitkind, format);

        // Rounding decides the facing of an edge-on triangle, but the hit kind and the face culls must agree on it.
        if (const Event* earlier = find_earlier_event(Field::hit_kind))
            return check_value(event, Field::hit_kind, event.hit_kind, earlier->hit_kind, Rule::facing_hitkind, format);
        if (event.hit_kind != hit_kind_front_face && event.hit_kind != hit_kind_back_face)
            return fail(Rule::facing_hitkind, format, event.hit_kind, hit_kind_front_face);
        for (const Tristate clockwise : {Tristate::yes, Tristate::no}) {
            const Classification face =
                candidates_.classifier().classify(event.id, clockwise, candidates_.get_opacity_states(triangle));
            if (face.hit_kind == event.hit_kind && face.disposition != Disposition::culled) return true;
        }
        return context_.tolerance > 0 || fail(Rule::facing_cull, "{event} sees the hit kind of a culled face");
    }

    bool check_barycentrics(const Event& event, const Candidate& triangle) {
        if (!event.has.has(Field::attributes)) return true;
        const Event* earlier = find_earlier_event(Field::attributes);
        for (std::size_t i = 0; i < 2; ++i) {
            const float actual = event.attributes[i];
            if (triangle.attribute_error < infinity &&
                !Interval::around(triangle.attributes[i], triangle.attribute_error).contains(actual)) {
                return fail(Rule::tri_barycentrics, "{event} sees the barycentric {actual}, not {expected}", actual,
                            triangle.attributes[i]);
            }
            if (earlier != nullptr && std::islessgreater(actual, earlier->attributes[i])) {
                return fail(Rule::tri_barycentrics,
                            "{event} sees the barycentric {actual}, but an earlier event of this hit saw {expected}",
                            actual, earlier->attributes[i]);
            }
        }
        return true;
    }

    bool check_box(const Event& event, const Candidate& box) {
        const bool forbids_duplicates =
            box.classification.no_duplicate && box.classification.disposition == Disposition::any_hit;
        if (event.stage == Stage::intersection) {
            if (box.invocation_count > 1 && forbids_duplicates && !context_.is_query() &&
                !context_.allows_usual(Ambiguity::no_duplicate_rerun)) {
                return fail_duplicate();
            }
            return check_value(event, Field::opaque, event.answer, box.classification.opaque, Rule::query_opacity,
                               "{event} has opaque = {actual}, not {expected}");
        }
        if (event.stage == Stage::report) {
            const CandidateIndex report = hit_ + 1 + event.report;
            if (event.report >= box.report_count || candidates_[report].intersects == Tristate::no)
                return fail(Rule::trace_sound, "{event} is a report that the shader does not make for this ray");
            return context_.matches_report(event, report) ? check_distance(event, report)
                                                          : fail_reported_values(event, report, report);
        }
        if (event.stage == Stage::any_hit && context_.is_query()) return fail(Rule::trace_sound, "{event} names a box");
        if (!check_reported_values(event, box)) return false;
        if (event.stage != Stage::any_hit || !forbids_duplicates || box.any_hit_count < 2) return true;
        // The history search finds the duplicates that these counts do not reveal.
        return (box.any_hit_count <= box.report_count && context_.allows_usual(Ambiguity::no_duplicate_unit)) ||
               fail_duplicate();
    }

    /// Checks that `event` matches one of the reports of `box`.
    bool check_reported_values(const Event& event, const Candidate& box) {
        const CandidateIndex first = hit_ + 1;
        const CandidateIndex last = hit_ + box.report_count;
        int match_count = 0;
        CandidateIndex match = no_candidate;
        for (CandidateIndex report = first; report <= last; ++report) {
            if (candidates_[report].intersects == Tristate::no || !context_.matches_report(event, report)) continue;
            ++match_count;
            match = report;
        }
        if (match_count == 0) return fail_reported_values(event, first, last);
        return match_count > 1 || check_distance(event, match);
    }

    /// Of the reports from `first` to `last`, the one that agrees with the most values of `event` determines which
    /// value is incorrect.
    RAYFUZZ_COLD bool fail_reported_values(const Event& event, CandidateIndex first, CandidateIndex last) {
        CandidateIndex any_report = no_candidate;
        const Candidate* same_t = nullptr;
        const Candidate* same_kind = nullptr;
        for (CandidateIndex index = first; index <= last; ++index) {
            const Candidate& report = candidates_[index];
            if (report.intersects == Tristate::no) continue;
            any_report = index;
            if (!context_.matches_t(event, index)) continue;
            same_t = &report;
            if (!event.has.has(Field::hit_kind) || event.hit_kind == report.hit_kind) same_kind = &report;
        }
        if (same_kind != nullptr) {
            const std::size_t i = event.attributes[0] == same_kind->attributes[0] ? 1 : 0;
            return fail(Rule::report_attributes, "{event} sees the attribute {actual}, but {expected} was reported",
                        event.attributes[i], same_kind->attributes[i]);
        }
        if (same_t != nullptr)
            return fail(Rule::facing_hitkind, "{event} sees the hit kind {actual}, but {expected} was reported",
                        event.hit_kind, same_t->hit_kind);
        if (any_report != no_candidate) return fail_distance(event, any_report);
        return fail(Rule::trace_sound, "{event} names a box that reports nothing for this ray");
    }

    bool check_ray_flags(const Event& event) {
        if (!event.has.has(Field::ray_flags)) return true;
        RayFlags expected = ray_.flags | candidates_.scene().source().program.constant_flags;
        if (expected.has(RayFlag::coherent_rays_hint)) {
            const bool has_hint = RayFlags::from_bits(event.ray_flags).has(RayFlag::coherent_rays_hint);
            const bool is_allowed = has_hint ? context_.allows_other(Ambiguity::page_hint_readback)
                                             : context_.allows_usual(Ambiguity::page_hint_readback);
            expected.set(RayFlag::coherent_rays_hint, has_hint == is_allowed);
        }
        return check_value(event, Field::ray_flags, event.ray_flags, expected.bits(), Rule::flags_readback,
                           "{event} sees the ray flags {actual}, not {expected}");
    }

    /// Each any-hit invocation increments the payload, so the count is known only if that stage is logged. The count
    /// after TraceRay returns depends on the final hit, and is checked by the history search.
    bool check_payload(const Event& event) {
        const bool has_payload =
            event.stage == Stage::any_hit || event.stage == Stage::closest_hit || event.stage == Stage::miss;
        if (!has_payload || context_.is_query() || !context_.is_logged(Stage::any_hit)) return true;
        return check_value(event, Field::payload, event.payload, payload_write_count_++, Rule::value_payload,
                           "{event} sees {actual} payload writes, not {expected}");
    }

    bool check_builtin(const Event& event) {
        if (!event.has.has(Field::builtin)) return true;
        const std::optional<ExpectedBuiltin> expected =
            get_expected_builtin(candidates_.scene(), ray_, hit_ == no_candidate ? nullptr : &event.id);
        for (std::size_t axis = 0; axis < 3 && expected; ++axis) {
            if (Interval::around(expected->value[axis], expected->error[axis]).contains(event.builtin[axis])) continue;
            const bool is_position = is_position_fetch(ray_.builtin);
            return fail(is_position ? Rule::value_position : Rule::value_builtin,
                        is_position ? "{event} sees {actual} in the vertex position, not {expected}"
                                    : "{event} sees {actual} in the built-in, not {expected}",
                        event.builtin[axis], expected->value[axis]);
        }
        return true;
    }

    const CheckContext& context_;
    Candidates& candidates_;
    const Ray& ray_;
    std::uint32_t event_index_ = 0;
    CandidateIndex hit_ = no_candidate;              ///< The primitive of the current event.
    std::uint32_t previous_event_index_ = no_event;  ///< The previous event of `hit_`.
    std::uint16_t payload_write_count_ = 0;
    bool has_final_event_ = false, has_returned_ = false;
    ViolationRecord violation_;
};

}  // namespace

std::optional<ViolationRecord> check_events(const CheckContext& context) {
    return EventChecker(context).find_violation();
}

}  // namespace rayfuzz
