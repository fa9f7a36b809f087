#include "campaign/corpus.h"

#include "base/json.h"
#include "platform/files.h"
#include "scene/io/case_io.h"

namespace rayfuzz {

std::vector<Batch> get_shipped_cases() {
    std::vector<Batch> cases;
    for (const auto& [path, text] : get_corpus_files()) {
        if (path.starts_with("findings/") || path.starts_with("regressions/"))
            cases.push_back(read_batch(JsonNode(parse_json(text))));
    }
    return cases;
}

std::vector<Batch> load_corpus(const std::filesystem::path& directory) {
    if (std::filesystem::exists(directory / "case.json") && std::filesystem::exists(directory / "report.md"))
        return {load_batch(directory / "case.json")};
    const bool is_output_directory = std::filesystem::exists(directory / "summary.json");
    std::vector<Batch> cases;
    for (const std::filesystem::path& path : list_directory(directory)) {
        if (is_directory(path))
            std::ranges::move(load_corpus(path), std::back_inserter(cases));
        else if (!is_output_directory && to_lower(path.extension().string()) == ".json")
            cases.push_back(load_batch(path));
    }
    return cases;
}

Baseline get_shipped_baseline(std::string_view driver) {
    for (const auto& [path, text] : get_corpus_files()) {
        if (!path.starts_with("baselines/")) continue;
        const Json json = parse_json(text);
        // The version of LLVM follows, in parentheses.
        if (driver.substr(0, driver.find(" (")) == JsonNode(json).at("driver").as_string())
            return read_baseline(JsonNode(json));
    }
    return {};
}

}  // namespace rayfuzz
