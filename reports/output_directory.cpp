#include "reports/output_directory.h"

#include <spdlog/spdlog.h>

#include "base/json.h"
#include "campaign/run_io.h"
#include "reports/finding_report.h"
#include "reports/run_report.h"

namespace rayfuzz {

namespace fs = std::filesystem;

OutputDirectory::OutputDirectory(fs::path path) : path_(std::move(path)), lock_(path_) {
    if (!lock_.try_acquire())
        throw InputError(path_.string() + ": another run is writing there; give each its own --out");
}

void OutputDirectory::archive_previous_run() {
    constexpr std::array summary_files{"summary.json", "summary.md", "junit.xml", "index.html"};
    if (list_directory(path_ / "findings").empty()) {
        // The old summary is removed, so that it is not mistaken for the result of a run that gets killed.
        if (!fs::exists(path_ / summary_files[0])) return;
        for (const char* name : summary_files) fs::remove(path_ / name);
        return;
    }
    int archive_number = 1;
    while (fs::exists(path_ / "earlier" / std::to_string(archive_number))) ++archive_number;
    const fs::path archive = path_ / "earlier" / std::to_string(archive_number);
    fs::create_directories(archive);
    rename_path(path_ / "findings", archive / "findings");
    for (const char* name : summary_files) {
        if (fs::exists(path_ / name)) rename_path(path_ / name, archive / name);
    }
    spdlog::warn("the findings of an earlier run are now in {}", archive.string());
}

void OutputDirectory::save_finding(const Finding& finding) {
    const fs::path directory = path_ / "findings" / finding.id;
    const Files files = render_finding_report(finding);
    write_directory(directory, files);
    std::vector<fs::path> optional_files = list_directory(directory / "repro");
    optional_files.push_back(directory / "trace.json");
    for (const fs::path& optional_file : optional_files) {
        if (!files.contains(optional_file.lexically_relative(directory).generic_string()))
            fs::remove_all(optional_file);
    }
}

void OutputDirectory::remove_finding(const std::string& id) {
    remove_directory(path_ / "findings" / id);
}

void OutputDirectory::save_checkpoint(const Run& run) {
    write_file(path_ / "summary.json", format_json(summary_to_json(run)));
}

void OutputDirectory::finish(const Run& run) {
    fs::create_directories(path_ / "findings");
    for (const Finding& finding : run.findings) save_finding(finding);
    // Findings that a killed process left unminimized have since been saved under their final ids.
    for (const fs::path& directory : list_directory(path_ / "findings")) {
        if (directory.string().ends_with("-unminimized")) remove_directory(directory);
    }
    write_files(path_, render_run_report(run));
    save_checkpoint(run);
}

}  // namespace rayfuzz
