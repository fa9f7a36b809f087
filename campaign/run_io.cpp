#include "campaign/run_io.h"

#include <fmt/format.h>

#include "base/json.h"

namespace rayfuzz {
namespace {

constexpr std::string_view hex_digits = "0123456789abcdef";

/// The digits after those of tier 1.1 are written only up to the last nonzero one.
std::string format_combinations(const FlagCombinations& combinations) {
    std::string text(FlagCombinations::tier_1_1_count / 4, '0');
    combinations.for_each_index([&](std::size_t bit) {
        text.resize(std::max(text.size(), bit / 4 + 1), '0');
        text[bit / 4] = hex_digits[hex_digits.find(text[bit / 4]) | 1U << bit % 4];
    });
    return text;
}

FlagCombinations read_combinations(const JsonNode& node) {
    constexpr std::size_t min_length = FlagCombinations::tier_1_1_count / 4;
    constexpr std::size_t max_length = FlagCombinations::total_count / 4;
    const std::string& text = node.as_string();
    if (text.size() < min_length || text.size() > max_length || text.find_first_not_of(hex_digits) != std::string::npos)
        node.fail(fmt::format("expected {} to {} hex digits", min_length, max_length));
    FlagCombinations combinations;
    for (std::size_t bit = 0; bit < 4 * text.size(); ++bit) {
        if ((hex_digits.find(text[bit / 4]) >> bit % 4 & 1) != 0) combinations.add(bit);
    }
    return combinations;
}

/// Calls `visit(key, count)` for each plain count.
void visit_counts(Is<TargetRun> auto& target, const auto& visit) {
    visit("scenes", target.counters.scenes);
    visit("rays_checked", target.counters.rays_checked);
    visit("rays_undecided", target.counters.rays_undecided);
    visit("rays_partly_decided", target.counters.rays_partly_decided);
    visit("rays_meeting_two", target.counters.rays_with_several_candidates);
    visit("scenes_skipped", target.scenes_skipped);
    visit("replayed", target.replayed);
    visit("next_scene", target.next_scene);
    visit("flag_combinations_possible", target.combinations_possible);
}

/// Calls `visit(key, count)` for each count that a stored summary may lack.
void visit_optional_counts(Is<TargetRun> auto& target, const auto& visit) {
    visit("scenes_compiled_only", target.scenes_compiled_only);
    visit("programs_compiled", target.programs_compiled);
    visit("failures_not_triaged", target.failures_not_triaged);
}

Json target_to_json(const TargetRun& target) {
    const CoverageCounters& counters = target.counters;
    Json object{{"name", target.target_description.name},
                {"device", target.target_description.device},
                {"driver", target.target_description.driver}};
    if (!target.error.empty()) object["error"] = target.error;
    const auto write_count = [&](const char* key, std::uint64_t count) { object[key] = count; };
    visit_counts(target, write_count);
    visit_optional_counts(target, write_count);
    for (const Activity activity : get_all_values<Activity>()) {
        const double seconds = target.times.contains(activity) ? target.times.at(activity).count() : 0;
        object["job_seconds"][get_name(activity)] = std::round(seconds * 1000) / 1000;
    }
    object["held_back"] = to_json_array(target.held_back, [](const HeldBackTrigger& held_back) {
        return Json{{"features", names_to_json(held_back.trigger.values())}, {"scenes", held_back.scene_count}};
    });
    Json& rays_by_feature = object["rays_by_feature"] = Json::object();
    for (const Feature feature : target.features_possible.values())
        rays_by_feature[get_name(feature)] = counters.rays_by_feature[static_cast<std::size_t>(feature)];
    Json interpretations = Json::array();
    for (const Ambiguity ambiguity : Ambiguities::all().values()) {
        const std::string_view shown = get_observed_interpretation(counters, ambiguity);
        if (!shown.empty())
            interpretations.push_back({{"question", get_name(ambiguity)},
                                       {"reading", shown},
                                       {"rays", counters.interpretations[static_cast<std::size_t>(ambiguity)]}});
    }
    object.update({{"flag_combinations", counters.combinations.count()},
                   {"rules_exercised", rules_to_json(counters.rules)},
                   {"rules_missed", rules_to_json(target.rules_possible - counters.rules)},
                   {"features_exercised", names_to_json((counters.features & target.features_possible).values())},
                   {"features_missed", names_to_json((target.features_possible - counters.features).values())},
                   {"readings", interpretations},
                   {"baseline_passed", target.passed_entry_ids},
                   {"unfinished",
                    to_json_array(target.unfinished, [](SceneRange range) { return Json{range.first, range.count}; })},
                   {"flag_combinations_met", format_combinations(counters.combinations)}});
    return object;
}

TargetRun read_target(const JsonNode& object) {
    TargetRun target{.target_description = {object.at("name").as_string(), object.at("device").as_string(),
                                            object.at("driver").as_string()}};
    CoverageCounters& counters = target.counters;
    object.read("error", target.error);
    visit_counts(target, [&](const char* key, std::uint64_t& count) { count = object.at(key).as<std::uint64_t>(); });
    visit_optional_counts(target, [&](const char* key, std::uint64_t& count) { object.read(key, count); });
    if (const std::optional<JsonNode> times = object.find("job_seconds")) {
        for (const Activity activity : get_all_values<Activity>())
            target.times[activity] = Seconds(times->at(get_name(activity)).as_double());
    }
    target.held_back = object.list("held_back", [](const JsonNode& held_back) {
        return HeldBackTrigger{held_back.at("features").as_enum_set<Features>(),
                               held_back.at("scenes").as<std::uint64_t>()};
    });
    counters.combinations = read_combinations(object.at("flag_combinations_met"));
    counters.rules = read_rules(object.at("rules_exercised"));
    counters.features = object.at("features_exercised").as_enum_set<Features>();
    target.rules_possible = counters.rules | read_rules(object.at("rules_missed"));
    target.features_possible = counters.features | object.at("features_missed").as_enum_set<Features>();
    if (const std::optional<JsonNode> counts = object.find("rays_by_feature")) {
        for (const Feature feature : target.features_possible.values())
            counts->read(get_name(feature), counters.rays_by_feature[static_cast<std::size_t>(feature)]);
    }
    const auto pair = [](const JsonNode& node) {
        if (node.size() != 2) node.fail("expected two numbers");
        return std::array{node[0].as<std::uint64_t>(), node[1].as<std::uint64_t>()};
    };
    for (const JsonNode& interpretation : object.list("readings", [](const JsonNode& node) { return node; })) {
        counters.interpretations[static_cast<std::size_t>(interpretation.at("question").as<Ambiguity>())] =
            pair(interpretation.at("rays"));
    }
    for (const std::string& id : object.list("baseline_passed", &JsonNode::as<std::string>))
        target.passed_entry_ids.insert(id);
    for (const auto [first, count] : object.list("unfinished", pair)) target.unfinished.push_back({first, count});
    return target;
}

Run read_summary(const JsonNode& document) {
    document.check_format_version();
    Run run{.mode = document.at("command").as<Mode>(),
            .seed = document.at("seed").as<std::uint64_t>(),
            .pins = read_pins(document)};
    run.shard.count = document.at("shards").as<std::uint32_t>();
    run.shard.number = static_cast<std::uint32_t>(document.at("shard").as_unsigned(run.shard.count));
    if (run.shard.number == 0) document.at("shard").fail("shards count from 1");
    document.read("scene_limit", run.scene_limit);
    document.read("time_limit", run.time_limit);
    document.read("steering", run.steering);
    run.filter.required = document.list("require", &JsonNode::as_enum_set<Features>);
    if (const std::optional<JsonNode> excluded = document.find("exclude"))
        run.filter.excluded = excluded->as_enum_set<Features>();
    document.read("seconds", run.seconds);
    document.read("complete", run.complete);
    run.targets = document.at("targets").map(read_target);
    run.warnings = document.list("warnings", &JsonNode::as<std::string>);
    document.read("scene", run.scene_file);
    document.read("against", run.reference_target);
    for (const EntryState state : get_all_values<EntryState>()) {
        const auto read_entry = [&](const JsonNode& entry) {
            return EntryResult{entry.at("id").as_string(), entry.at("title").as_string(), entry.at("note").as_string(),
                               state};
        };
        std::ranges::move(document.list(get_name(state), read_entry), std::back_inserter(run.entry_results));
    }
    return run;
}

}  // namespace

Json summary_to_json(const Run& run) {
    Json object{{"format", format_version},
                {"rayfuzz", RAYFUZZ_VERSION},
                {"command", get_name(run.mode)},
                {"seed", run.seed},
                {"seconds", std::round(run.seconds * 1000) / 1000},
                {"complete", run.complete},
                {"shard", run.shard.number},
                {"shards", run.shard.count},
                {"steering", run.steering},
                {"pins", pins_to_json(run.pins)},
                {"warnings", run.warnings}};
    if (run.scene_limit) object["scene_limit"] = *run.scene_limit;
    if (run.time_limit) object["time_limit"] = *run.time_limit;
    for (const Features alternatives : run.filter.required)
        object["require"].push_back(names_to_json(alternatives.values()));
    if (!run.filter.excluded.empty()) object["exclude"] = names_to_json(run.filter.excluded.values());
    if (!run.scene_file.empty()) object["scene"] = run.scene_file;
    if (!run.reference_target.empty()) object["against"] = run.reference_target;
    object["findings"] = to_json_array(run.findings, finding_to_summary_json);
    for (const EntryState state : get_all_values<EntryState>()) object[get_name(state)] = Json::array();
    for (const EntryResult& entry : run.entry_results)
        object[get_name(entry.state)].push_back({{"id", entry.id}, {"title", entry.title}, {"note", entry.note}});
    object["targets"] = to_json_array(run.targets, target_to_json);
    return object;
}

// The findings come from their own directories, which after a kill may be newer than the summary.
Run load_run(const std::filesystem::path& directory) {
    Run run;
    read_json_file(directory / "summary.json", [&](const JsonNode& document) {
        run = read_summary(document);
        for (const std::string& id :
             document.list("findings", [](const JsonNode& finding) { return finding.at("id").as_string(); })) {
            if (run.complete && !std::filesystem::exists(directory / "findings" / id))
                throw InputError(fmt::format("its finding {} is missing from findings/", id));
        }
    });
    for (const std::filesystem::path& path : list_directory(directory / "findings")) {
        if (is_directory(path)) run.findings.push_back(load_finding(path));
    }
    return run;
}

}  // namespace rayfuzz
