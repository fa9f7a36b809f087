#include "ambiguities/discoveries.h"

#include "tests/support/helpers.h"

namespace rayfuzz::test {
namespace {

const ProbeTopic& get_topic(std::string_view id) {
    return *std::ranges::find(get_probe_topics(), id, &ProbeTopic::id);
}

/// Returns the results of a machine with one target, which gives `answers` to the first probes of the topic.
AmbiguityMatrix make_machine(const std::string& name, const std::string& implementation, std::string_view topic_id,
                             const std::vector<std::string>& answers) {
    MatrixColumn column{{name, "device", "driver"}, implementation};
    for (std::size_t i = 0; i < answers.size(); ++i)
        column.probe_answers[get_topic(topic_id).probes[i].key] = {answers[i]};
    return {.columns = {column}};
}

std::vector<Discovery> merge_machines(std::vector<AmbiguityMatrix> machines) {
    AmbiguityMatrix matrix;
    for (AmbiguityMatrix& machine : machines) merge_matrix(matrix, std::move(machine));
    return matrix.discoveries;
}

TEST(Probes, HaveDistinctKeysAndAPassage) {
    std::set<std::string> keys;
    for (const ProbeTopic& topic : get_probe_topics()) {
        EXPECT_FALSE(topic.passage.wording.empty() || topic.probes.empty()) << topic.id;
        for (const Probe& probe : topic.probes) EXPECT_TRUE(keys.insert(probe.key).second) << probe.key;
    }
    EXPECT_GT(keys.size(), 70U);
}

TEST(DerivedDiscoveries, ShowTheFirstProbeOnWhichMachinesDiffer) {
    const std::vector<Discovery> discoveries =
        merge_machines({make_machine("a", "first", "infinite_box", {"miss", "miss", "miss"}),
                        make_machine("b", "second", "infinite_box", {"miss", "hit", "crash"})});
    ASSERT_EQ(discoveries.size(), 1U);
    EXPECT_EQ(discoveries[0].id, "silence-infinite_box");
    EXPECT_EQ(case_to_json(discoveries[0].scene), case_to_json(get_topic("infinite_box").probes[1].scene));
    EXPECT_EQ(discoveries[0].behaviours,
              (std::vector<Discovery::TargetBehaviour>{{"a (driver)", "miss"}, {"b (driver)", "hit"}}));
}

TEST(DerivedDiscoveries, NeedTwoImplementations) {
    EXPECT_TRUE(merge_machines({make_machine("a", "same", "infinite_box", {"miss"}),
                                make_machine("b", "same", "infinite_box", {"hit"})})
                    .empty());
}

TEST(DerivedDiscoveries, OmitADifferenceThatAFreedomExplainsButNotAnAgreement) {
    const AmbiguityMatrix first = make_machine("a", "first", "triangle_tie", {"hit 0"});
    const AmbiguityMatrix agreeing = make_machine("b", "second", "triangle_tie", {"hit 0"});
    EXPECT_EQ(merge_machines({first, agreeing}).at(0).id, "unused_freedom-triangle_tie");
    EXPECT_TRUE(merge_machines({first, agreeing, make_machine("c", "third", "triangle_tie", {"hit 1"})}).empty());
}

TEST(DerivedDiscoveries, ReportAFreedomThatNoImplementationUses) {
    const auto make_usage = [](const std::string& name, std::uint64_t opportunity_count, std::uint64_t use_count) {
        AmbiguityMatrix machine = make_machine(name, name, "triangle_tie", {});
        machine.columns[0].freedom_usage[Freedom::repeated_any_hit] = {opportunity_count, use_count,
                                                                       get_topic("triangle_tie").probes[0].scene};
        return machine;
    };
    EXPECT_EQ(merge_machines({make_usage("a", 5000, 0), make_usage("b", 1000, 0)}).at(0).id,
              "unused_freedom-repeated_any_hit");
    EXPECT_TRUE(merge_machines({make_usage("a", 5000, 0), make_usage("b", 999, 0)}).empty());
    EXPECT_TRUE(merge_machines({make_usage("a", 5000, 0), make_usage("b", 5000, 0), make_usage("c", 10, 1)}).empty());
}

TEST(FreedomUsage, CountsRepeatsOrderAndMissedAabbs) {
    const Case scene = parse_case(R"({"blas": [
            {"geometries": [{"any_hit": "ignore", "triangles": [[[-1, -1, 1], [-1, 3, 1], [3, -1, 1]], [[-1, -1, 2], [-1, 3, 2], [3, -1, 2]]]}]},
            {"geometries": [{"aabbs": [{"min": [2, -1, 1], "max": [3, 1, 3]}]}]}],
        "instances": [{"blas": 0}, {"blas": 1}],
        "rays": [{"origin": [0, 0, 0], "direction": [0, 0, 1]}, {"origin": [0, 0.5, 0], "direction": [0, 0, 1]}]})");
    const Event first{.stage = Stage::any_hit, .id = {0, 0, 0}, .t = 1};
    const Event second{.stage = Stage::any_hit, .id = {0, 0, 1}, .t = 2};
    Trace trace;
    trace.add_ray(std::array{first, second, second});
    trace.add_ray(std::array{second, first, Event{.stage = Stage::intersection, .id = {1, 0, 0}}});
    std::map<Freedom, std::pair<int, int>> counts;
    for (const auto& [freedom, usage] : count_freedom_usage(scene, trace))
        counts[freedom] = {static_cast<int>(usage.use_count), static_cast<int>(usage.opportunity_count)};
    EXPECT_EQ(counts, (std::map<Freedom, std::pair<int, int>>{{Freedom::traversal_order, {1, 2}},
                                                              {Freedom::enlarged_aabb, {1, 1}},
                                                              {Freedom::repeated_intersection, {0, 1}},
                                                              {Freedom::repeated_any_hit, {1, 2}}}));
    EXPECT_EQ(find_explaining_freedom(predict(scene)[0]), Freedom::traversal_order);
}

}  // namespace
}  // namespace rayfuzz::test
