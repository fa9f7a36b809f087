#include "oracle/history/repeat_check.h"

namespace rayfuzz {
namespace {

bool is_optional_event(std::span<const Event> events, std::size_t index) {
    return index < events.size() && (events[index].stage == Stage::report || events[index].stage == Stage::done);
}

bool is_same_invocation(const Event& a, const Event& b) {
    return a.stage == b.stage && (!a.has_primitive_id() || a.id == b.id) &&
           (a.stage != Stage::report || a.report == b.report);
}

/// The other integer values are functions of the primitive, and `check_events` has checked them.
bool have_different_integers(const Event& a, const Event& b) {
    const Fields common = a.has & b.has;
    return (common.has(Field::hit_kind) && a.hit_kind != b.hit_kind) ||
           (common.has(Field::accepted) && a.answer != b.answer) ||
           (common.has(Field::payload) && a.payload != b.payload) ||
           (common.has(Field::ray_flags) && a.ray_flags != b.ray_flags);
}

/// Returns the largest relative difference between the floating-point values that both events log.
float get_float_difference(const Event& a, const Event& b) {
    const Fields common = a.has & b.has;
    float difference = 0;
    const auto compare = [&](Field field, float x, float y) {
        if (!common.has(field) || !std::islessgreater(x, y)) return;
        const float magnitude = std::max(std::abs(x), std::abs(y));
        difference = std::max(difference, std::isinf(magnitude) ? 1 : std::abs(x - y) / magnitude);
    };
    compare(Field::t, a.t, b.t);
    compare(Field::t_current, a.t_current, b.t_current);
    for (std::size_t i = 0; i < 2; ++i) compare(Field::attributes, a.attributes[i], b.attributes[i]);
    for (std::size_t i = 0; i < 3; ++i) compare(Field::builtin, a.builtin[i], b.builtin[i]);
    return difference;
}

}  // namespace

std::optional<RayViolation> compare_identical_rays(std::span<const Event> events, std::span<const Event> earlier_events,
                                                   std::uint32_t earlier_ray_index) {
    const auto make_difference = [&](std::uint32_t index, bool is_precision) {
        const std::string_view format = index < events.size()
                                            ? "{event} differs from the trace of the identical ray {expected}"
                                            : "the ray has fewer events than the identical ray {expected}";
        return RayViolation{
            {Rule::trace_repeat, index, format, no_candidate, 0, static_cast<double>(earlier_ray_index)}, is_precision};
    };
    constexpr float max_rounding_difference = 0x1p-14F;
    std::optional<RayViolation> rounding_difference;
    std::uint32_t index = 0;
    std::uint32_t earlier_index = 0;
    while (index < events.size() || earlier_index < earlier_events.size()) {
        if (index < events.size() && earlier_index < earlier_events.size() &&
            is_same_invocation(events[index], earlier_events[earlier_index])) {
            const float difference = get_float_difference(events[index], earlier_events[earlier_index]);
            if (difference > max_rounding_difference ||
                have_different_integers(events[index], earlier_events[earlier_index]))
                return make_difference(index, false);
            if (difference > 0 && !rounding_difference) rounding_difference = make_difference(index, true);
            ++index;
            ++earlier_index;
        } else if (is_optional_event(events, index)) {
            ++index;
        } else if (is_optional_event(earlier_events, earlier_index)) {
            ++earlier_index;
        } else {
            return make_difference(index, false);
        }
    }
    return rounding_difference;
}

}  // namespace rayfuzz
