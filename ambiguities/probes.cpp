#include "ambiguities/probes.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "base/json.h"
#include "campaign/corpus.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

Probe read_probe(std::string_view topic_id, const JsonNode& object) {
    object.allow_keys({"name", "api", "profile", "case"});
    Probe probe{object.at("name").as_string(), fmt::format("{}-{:08x}", topic_id, hash_json(object.at("case").json())),
                read_batch(object.at("case")).back()};
    object.read("api", probe.api);
    object.read("profile", probe.profile);
    return probe;
}

ProbeTopic read_probe_topic(const std::string& id, const JsonNode& document) {
    document.allow_keys({"title", "section", "statement", "wording", "freedom", "adapter", "probes"});
    ProbeTopic topic{
        id,
        document.at("title").as_string(),
        {document.at("section").as_string(), document.at("statement").as_string(), document.at("wording").as_string()}};
    document.read("freedom", topic.freedom);
    document.read("adapter", topic.is_adapter_choice);
    topic.probes = document.list("probes", [&](const JsonNode& object) { return read_probe(id, object); });
    return topic;
}

std::string describe_final_event(const Event& event) {
    if (event.stage == Stage::miss) return "miss";
    std::string text = fmt::format("hit {} at t = {}", format_primitive_id(event.id),
                                   std::isnan(event.t) ? "NaN" : fmt::format("{:.3g}", event.t));
    // A query has no hit kind for a procedural hit.
    if (event.has.has(Field::hit_kind) && event.hit_kind != 0) text += fmt::format(", kind {}", event.hit_kind);
    return text;
}

}  // namespace

std::uint32_t hash_json(const Json& json) {
    std::uint64_t hash = 0;
    for (const char character : format_json_line(json)) hash = mix_hash(hash, static_cast<unsigned char>(character));
    return static_cast<std::uint32_t>(hash >> 32);
}

const std::vector<ProbeTopic>& get_probe_topics() {
    static const std::vector<ProbeTopic> topics = [] {
        std::vector<ProbeTopic> list;
        for (const auto& [path, text] : get_corpus_files()) {
            if (path.starts_with("probes/"))
                list.push_back(
                    read_probe_topic(std::filesystem::path(path).stem().string(), JsonNode(parse_json(text))));
        }
        return list;
    }();
    return topics;
}

std::string format_primitive_id(PrimitiveId id) {
    return fmt::format("{}/{}/{}", id.instance, id.geometry, id.primitive);
}

std::string describe_answer(std::span<const Event> events) {
    std::set<PrimitiveId> any_hit_ids;
    std::map<std::uint16_t, bool> report_results;
    std::string answer = "no final shader";
    for (const Event& event : events) {
        if (event.stage == Stage::any_hit) any_hit_ids.insert(event.id);
        if (event.has.has(Field::accepted)) report_results.emplace(event.report, event.answer != 0);
        if (event.stage == Stage::closest_hit || event.stage == Stage::miss) answer = describe_final_event(event);
    }
    for (const PrimitiveId id : any_hit_ids) answer += "; any-hit for " + format_primitive_id(id);
    for (const auto& [report, is_accepted] : report_results)
        answer += fmt::format("; report {} returns {}", report, is_accepted);
    return answer;
}

std::map<std::string, std::set<std::string>> run_probes(Executor& executor) {
    std::map<std::string, std::set<std::string>> answers;
    if (executor.get_info().is_compile_only) return answers;
    const Capabilities capabilities = executor.get_info().capabilities;
    const Recording& recording = capabilities.recording;
    for (const ProbeTopic& topic : get_probe_topics()) {
        for (const Probe& probe : topic.probes) {
            if (probe.api.value_or(recording.api) != recording.api ||
                probe.profile.value_or(recording.profile) != recording.profile || capabilities.obstacle(probe.scene))
                continue;
            const ExecutionResult result = executor.run_cases({&probe.scene, 1});
            answers[probe.key] = {result.is_fatal() ? std::string(get_name(result.get_failures()[0].kind))
                                                    : describe_answer(result.traces[0].get_ray_events(0))};
        }
    }
    return answers;
}

}  // namespace rayfuzz
