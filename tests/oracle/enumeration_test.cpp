// Requires `check` to accept exactly the traces that an exhaustive enumeration of the reference traverser produces.
// RAYFUZZ_ENUMERATION_CASES in the environment sets the number of cases for each profile and API.
#include <cstdlib>
#include <iostream>
#include <map>
#include <set>

#include "oracle/check.h"
#include "targets/reference/reference.h"
#include "tests/oracle/notation.h"
#include "tests/oracle/tiny_case.h"
#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

using Events = std::vector<Event>;

std::string_view to_bytes(std::span<const Event> events) {
    return {reinterpret_cast<const char*>(events.data()), events.size_bytes()};
}

bool is_optional(const Event& event) {
    return event.stage == Stage::report || event.stage == Stage::done;
}

/// Returns whether `events` is `run` with some of its optional events deleted.
bool is_trace_of(const Events& events, const Events& run) {
    std::size_t index = 0;
    for (const Event& event : run) {
        if (index < events.size() && to_bytes({&event, 1}) == to_bytes({&events[index], 1}))
            ++index;
        else if (!is_optional(event))
            return false;
    }
    return index == events.size();
}

/// Returns an upper bound on the number of repeated enumerations that `events` show.
std::size_t count_repeats(const Events& events) {
    std::set<PrimitiveId> primitives;
    std::set<PrimitiveId> boxes;
    std::size_t visit_count = 0;
    for (const Event& event : events) {
        if (event.stage == Stage::intersection) boxes.insert(event.id);
        if (event.stage == Stage::intersection || (event.stage == Stage::any_hit && !boxes.contains(event.id))) {
            primitives.insert(event.id);
            ++visit_count;
        }
    }
    return visit_count - primitives.size();
}

/// Selects the stages and values that a trace logs.
struct Projection {
    Stages stages;
    Fields fields;

    /// Omitted values are zeroed, so that events can be compared as bytes.
    Event apply(const Event& event) const {
        Event result{.stage = event.stage, .has = event.has & fields, .id = event.id, .report = event.report};
        if (result.has.has(Field::accepted | Field::opaque)) result.answer = event.answer;
        if (result.has.has(Field::t)) result.t = event.t;
        if (result.has.has(Field::hit_kind)) result.hit_kind = event.hit_kind;
        if (result.has.has(Field::t_current)) result.t_current = event.t_current;
        if (result.has.has(Field::record)) result.record = event.record;
        if (result.has.has(Field::attributes)) result.attributes = event.attributes;
        if (result.has.has(Field::payload)) result.payload = event.payload;
        return result;
    }

    Events apply(std::span<const Event> events) const {
        Events result;
        result.reserve(events.size());
        for (const Event& event : events) {
            if (event.stage == Stage::done ||
                stages.has(event.stage == Stage::report ? Stage::intersection : event.stage))
                result.push_back(apply(event));
        }
        return result;
    }
};

Projection draw_projection(Random& random) {
    Projection projection{shader_stages};
    if (!random.draw_chance(3)) projection.stages = Stages::from_bits(1 + random.draw_index(shader_stages.bits()));
    for (const Field field : {Field::t, Field::hit_kind, Field::t_current, Field::record, Field::attributes,
                              Field::accepted, Field::opaque}) {
        projection.fields.set(field, random.draw_chance(2));
    }
    // The payload is not checked unless any-hit is logged.
    projection.fields.set(Field::payload, projection.stages.has(Stage::any_hit) && random.draw_chance(4));
    return projection;
}

/// A set of traces that also contains each of its traces with any of the optional events deleted.
class TraceSet {
public:
    bool insert(const Events& events) {
        if (!keys_.emplace(to_bytes(events)).second) return false;
        traces_[get_required_key(events)].push_back(events);
        return true;
    }

    bool contains(const Events& events) const {
        const auto found = traces_.find(get_required_key(events));
        return found != traces_.end() &&
               std::ranges::any_of(found->second, [&](const Events& run) { return is_trace_of(events, run); });
    }

private:
    static std::string get_required_key(Events events) {
        std::erase_if(events, is_optional);
        return std::string(to_bytes(events));
    }

    std::set<std::string> keys_;
    std::map<std::string, std::vector<Events>> traces_;
};

void mutate_value(Event& event, const Event& donor, Random& random) {
    const float distance = random.draw_from({0.5F, 1.0F, 2.0F, 2.5F, 3.0F, infinity});
    switch (random.draw_index(9)) {
        case 0: event.t = distance; break;
        case 1: event.t_current = distance; break;
        case 2: event.hit_kind = random.draw_from<std::uint16_t>({1, 2, 254, 255}); break;
        case 3: event.answer ^= 1; break;
        case 4: event.attributes = donor.attributes; break;
        case 5: event.payload = static_cast<std::uint16_t>(random.draw_index(4)); break;
        case 6: event.record ^= 1; break;
        case 7:
            event.report = static_cast<std::uint16_t>(event.stage == Stage::report ? random.draw_index(3) : 0);
            break;
        default:
            if (event.has_primitive_id()) event.id = {random.draw_index(3), 0, random.draw_from({0U, 0U, 1U})};
    }
}

/// `donors` is a non-empty suffix of some legal trace of the same ray.
void mutate_trace(Events& events, std::span<const Event> donors, Random& random) {
    const Event& donor = donors[0];
    const std::uint32_t kind = events.empty() ? 0 : random.draw_index(10);
    if (kind == 0) {
        events.insert(events.begin() + random.draw_index(events.size() + 1), donor);
        return;
    }
    const auto position = events.begin() + random.draw_index(events.size());
    switch (kind) {
        case 1: events.erase(position); break;
        case 2: events.insert(position, Event(*position)); break;
        case 3: std::swap(*position, events[random.draw_index(events.size())]); break;
        case 4: *position = donor; break;
        case 5:
        case 6:
            events.erase(position, events.end());
            events.insert(events.end(), donors.begin(), donors.end());
            break;
        default: mutate_value(*position, donor, random);
    }
}

/// Returns the ambiguities about the event order for which the specification of `profile` allows both interpretations.
Ambiguities get_open_ambiguities(Profile profile) {
    using enum Ambiguity;
    if (profile == Profile::dxr)
        return {culled_box_shader, second_commit, accepted_repeat, omm_face_cull, omm_opacity_cull};
    return {procedural_tie, no_duplicate_unit, second_commit, shader_after_end, accepted_repeat, late_distance_test};
}

class Enumeration : public testing::TestWithParam<Recording> {
protected:
    static constexpr int max_run_count = 5'000;
    static constexpr int mutant_count = 300;
    static constexpr int foreign_trace_count = 40;

    /// Returns runs that are consistent in themselves, but follow other rules or belong to a slightly different ray.
    static std::vector<Events> make_foreign_traces(const Case& scene, const Projection& projection, Random& random) {
        std::vector<Events> traces;
        for (int i = 0; i < foreign_trace_count; ++i) {
            Case changed = scene;
            const Ray other = make_tiny_case(random, GetParam().api).rays[0];
            switch (random.draw_index(6)) {
                case 0: changed.rays[0].flags = other.flags; break;
                case 1: changed.rays[0].tmax = other.tmax; break;
                case 2: changed.rays[0].query_steps = other.query_steps; break;
                case 3: changed.instances[random.draw_index(changed.instances.size())].mask ^= 1; break;
                default: break;
            }
            const reference::Behaviour behaviour{.api = GetParam().api,
                                                 .profile = random.draw_from({Profile::dxr, Profile::vulkan}),
                                                 .varying_interpretations = Ambiguities::all()};
            traces.push_back(projection.apply(
                make_reference_target(behaviour, random.draw_index(1 << 20))->run_one(changed).events));
        }
        return traces;
    }

    /// Returns false if the case has too many runs to enumerate.
    bool check_case(std::uint32_t seed) {
        Random random(seed);
        const Case scene = make_tiny_case(random, GetParam().api);
        const Projection projection = draw_projection(random);
        // The t at which a box with a null hit group would be hit is arbitrary, so it cannot be enumerated.
        const bool is_pinned = random.draw_chance(5);
        Checker checker({.usual = is_pinned ? Ambiguities::all() : Ambiguities{Ambiguity::null_group_on_box}});
        const reference::Behaviour behaviour{
            .api = GetParam().api,
            .profile = GetParam().profile,
            .varying_interpretations = is_pinned ? Ambiguities{} : get_open_ambiguities(GetParam().profile)};

        TraceSet legal_set;
        std::vector<Events> legal_traces;
        int run_count = 0;
        const auto add_run = [&](std::span<const Event> run) {
            if (const Events events = projection.apply(run); legal_set.insert(events)) legal_traces.push_back(events);
            return ++run_count < max_run_count;
        };
        if (!for_each_legal_trace(scene, 0, behaviour, 2, add_run)) return false;

        const auto expect_verdict = [&](const Events& events) {
            Trace trace{.recording = GetParam()};
            trace.recording.logged = projection.stages;
            trace.add_ray(events);
            CoverageCounters unused;
            const std::vector<Violation> violations = checker.check(scene, trace, unused);
            bool is_enumerated = legal_set.contains(events);
            // A mutant can have more repeats than the enumerated runs. Up to a limit, the enumeration is then extended.
            if (violations.empty() && !is_enumerated && count_repeats(events) > 3) {
                ++undetermined_count_;
                return true;
            }
            for (std::uint32_t repeat_count = 3; violations.empty() && !is_enumerated && repeat_count <= 5;
                 ++repeat_count) {
                is_enumerated = !for_each_legal_trace(
                    scene, 0, behaviour, repeat_count,
                    [&](std::span<const Event> run) { return !is_trace_of(events, projection.apply(run)); });
            }
            ++(is_enumerated ? legal_count_ : illegal_count_);
            if (violations.empty() == is_enumerated) return true;
            ADD_FAILURE() << "seed " << seed << (is_pinned ? ", pinned: " : ": ")
                          << (is_enumerated ? violations[0].message : "an illegal trace is accepted") << '\n'
                          << format_json_line(case_to_json(scene)) << '\n'
                          << format_json_line(trace_to_json(trace));
            return false;
        };
        if (!std::ranges::all_of(legal_traces, expect_verdict) ||
            !std::ranges::all_of(make_foreign_traces(scene, projection, random), expect_verdict)) {
            return true;
        }
        for (int i = 0; i < mutant_count; ++i) {
            Events mutant = legal_traces[random.draw_index(legal_traces.size())];
            for (int count = random.draw_from({1, 1, 2}); count > 0; --count) {
                const Events& donors = legal_traces[random.draw_index(legal_traces.size())];
                if (!donors.empty())
                    mutate_trace(mutant, std::span(donors).subspan(random.draw_index(donors.size())), random);
            }
            if (!expect_verdict(projection.apply(mutant))) break;
        }
        return true;
    }

    std::uint64_t legal_count_ = 0, illegal_count_ = 0, undetermined_count_ = 0;
};

INSTANTIATE_TEST_SUITE_P(Reference, Enumeration,
                         testing::Values(dxr_pipeline, dxr_query, vulkan_pipeline, vulkan_query), format_test_name);

TEST_P(Enumeration, CheckAcceptsExactlyTheEnumeratedTraces) {
    const char* const configured_count = std::getenv("RAYFUZZ_ENUMERATION_CASES");
    const auto case_count =
        static_cast<std::uint32_t>(configured_count != nullptr ? std::stoul(configured_count) : 150);
    std::uint32_t skipped_count = 0;
    for (std::uint32_t seed = 0; seed < case_count; ++seed) skipped_count += check_case(seed) ? 0 : 1;
    std::cout << case_count << " cases, " << skipped_count << " too large to enumerate, " << legal_count_
              << " legal and " << illegal_count_ << " illegal traces, " << undetermined_count_
              << " with too many repeats\n";
    EXPECT_LT(undetermined_count_ * 20, legal_count_);
    EXPECT_LT(skipped_count * 10, case_count);
    EXPECT_GT(legal_count_, 50 * case_count);
    EXPECT_GT(illegal_count_, 50 * case_count);
}

}  // namespace
}  // namespace rayfuzz::test
