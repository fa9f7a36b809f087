// ambiguities.json.
#include <fmt/format.h>

#include "ambiguities/matrix.h"
#include "base/json.h"
#include "scene/io/case_io.h"

namespace rayfuzz {
namespace {

JsonNode copy_node(const JsonNode& node) {
    return node;
}

Json ambiguity_to_json(const AmbiguityMatrix& matrix, Ambiguity ambiguity, const Case& scene) {
    const AmbiguityDescription& description = get_description(ambiguity);
    return {{"id", get_name(ambiguity)},
            {"title", description.title},
            {"status", get_name(description.status)},
            {"ruling", description.ruling},
            {"api", get_name(get_ambiguity_api(ambiguity))},
            {"readings", to_json_array(description.interpretations,
                                       [](const Interpretation& interpretation) {
                                           return Json{{"name", interpretation.name},
                                                       {"says", interpretation.statement},
                                                       {"source", interpretation.source}};
                                       })},
            {"case", fmt::format("cases/{}.json", get_name(ambiguity))},
            {"answers", to_json_array(matrix.columns,
                                      [&](const MatrixColumn& column) {
                                          const MatrixCell& cell = column.cells[static_cast<std::size_t>(ambiguity)];
                                          return Json{{"target", column.target_description.name},
                                                      {"reading", format_cell(ambiguity, cell)},
                                                      {"stance", get_name(cell.observed)},
                                                      {"adapters_choice", cell.is_adapter_choice},
                                                      {"violates_ruling", cell.violates_ruling},
                                                      {"rays", cell.rays}};
                                      })},
            {"scene", case_to_json(scene)}};
}

Json discovery_to_json(const Discovery& discovery) {
    return {{"id", discovery.id},
            {"type", get_name(discovery.type)},
            {"title", discovery.title},
            {"api", get_name(discovery.api)},
            {"case", fmt::format("cases/{}.json", discovery.id)},
            {"behaviours", to_json_array(discovery.behaviours,
                                         [](const Discovery::TargetBehaviour& behaviour) {
                                             return Json{{"target", behaviour.target}, {"does", behaviour.description}};
                                         })},
            {"section", discovery.passage.section},
            {"statement", discovery.passage.statement},
            {"wording", discovery.passage.wording},
            {"topic", discovery.topic},
            {"scene", case_to_json(discovery.scene)}};
}

Json column_to_json(const MatrixColumn& column) {
    return {{"name", column.target_description.name},
            {"device", column.target_description.device},
            {"driver", column.target_description.driver},
            {"implementation", column.implementation},
            {"has_adapter", column.has_adapter},
            {"probes",
             to_json_array(column.probe_answers,
                           [](const auto& entry) { return Json{{"key", entry.first}, {"answers", entry.second}}; })},
            {"freedoms", to_json_array(column.freedom_usage, [](const auto& entry) {
                 const auto& [freedom, usage] = entry;
                 Json object{
                     {"id", get_name(freedom)}, {"opportunities", usage.opportunity_count}, {"uses", usage.use_count}};
                 if (usage.example) object["scene"] = case_to_json(*usage.example);
                 return object;
             })}};
}

MatrixColumn read_column(const JsonNode& object) {
    MatrixColumn column{
        {object.at("name").as_string(), object.at("device").as_string(), object.at("driver").as_string()}};
    object.read("implementation", column.implementation);
    object.read("has_adapter", column.has_adapter);
    for (const JsonNode& probe : object.list("probes", copy_node)) {
        for (const JsonNode& answer : probe.list("answers", copy_node))
            column.probe_answers[probe.at("key").as_string()].insert(answer.as_string());
    }
    for (const JsonNode& entry : object.list("freedoms", copy_node)) {
        FreedomUsage& usage = column.freedom_usage[entry.at("id").as<Freedom>()];
        entry.read("opportunities", usage.opportunity_count);
        entry.read("uses", usage.use_count);
        if (const std::optional<JsonNode> scene = entry.find("scene")) usage.example = read_batch(*scene).back();
    }
    return column;
}

Discovery read_discovery(const JsonNode& object) {
    const JsonNode id = object.at("id");
    // The id is used as a file name.
    if (id.as_string().find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
        id.fail("expected lower-case letters, digits and dashes");
    Discovery discovery{object.at("type").as<Discovery::Type>(),
                        id.as_string(),
                        object.at("title").as_string(),
                        object.at("api").as<Api>(),
                        read_batch(object.at("scene")).back(),
                        object.list("behaviours", [](const JsonNode& one) {
                            return Discovery::TargetBehaviour{one.at("target").as_string(), one.at("does").as_string()};
                        })};
    object.read("section", discovery.passage.section);
    object.read("statement", discovery.passage.statement);
    object.read("wording", discovery.passage.wording);
    object.read("topic", discovery.topic);
    return discovery;
}

void read_ambiguity(const JsonNode& object, AmbiguityMatrix& matrix) {
    const auto ambiguity = object.at("id").as<Ambiguity>();
    matrix.cases[ambiguity] = read_batch(object.at("scene")).back();
    const JsonNode answers = object.at("answers");
    if (answers.size() != matrix.columns.size()) answers.fail("expected one answer for each target");
    for (std::size_t i = 0; i < answers.size(); ++i) {
        const JsonNode rays = answers[i].at("rays");
        if (rays.size() != 2) rays.fail("expected two numbers");
        MatrixCell& cell = matrix.columns[i].cells[static_cast<std::size_t>(ambiguity)];
        cell = {.observed = answers[i].at("stance").as<ObservedInterpretation>(),
                .is_adapter_choice = answers[i].at("adapters_choice").as_bool(),
                .rays = {rays[0].as<std::uint64_t>(), rays[1].as<std::uint64_t>()}};
        answers[i].read("violates_ruling", cell.violates_ruling);
    }
}

}  // namespace

Json matrix_to_json(const AmbiguityMatrix& matrix) {
    return {{"format", format_version},
            {"targets", to_json_array(matrix.columns, column_to_json)},
            {"explained", to_json_array(matrix.explained_ray_counts,
                                        [](const auto& entry) {
                                            return Json{{"freedom", get_name(entry.first)}, {"rays", entry.second}};
                                        })},
            {"questions",
             to_json_array(matrix.cases,
                           [&](const auto& entry) { return ambiguity_to_json(matrix, entry.first, entry.second); })},
            {"discoveries", to_json_array(matrix.discoveries, discovery_to_json)}};
}

AmbiguityMatrix load_matrix(const std::filesystem::path& file) {
    AmbiguityMatrix matrix;
    read_json_file(file, [&](const JsonNode& document) {
        document.check_format_version();
        matrix.columns = document.at("targets").map(read_column);
        for (const JsonNode& entry : document.list("explained", copy_node))
            entry.read("rays", matrix.explained_ray_counts[entry.at("freedom").as<Freedom>()]);
        const JsonNode ambiguities = document.at("questions");
        for (std::size_t i = 0; i < ambiguities.size(); ++i) read_ambiguity(ambiguities[i], matrix);
        matrix.discoveries = document.list("discoveries", read_discovery);
    });
    return matrix;
}

}  // namespace rayfuzz
