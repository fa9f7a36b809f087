#pragma once

#include <filesystem>

#include "campaign/run_storage.h"
#include "platform/directory_lock.h"

namespace rayfuzz {

/// The --out directory of a run. It is locked for the lifetime of this object.
class OutputDirectory final : public RunStorage {
public:
    /// Throws InputError if another run holds the lock.
    explicit OutputDirectory(std::filesystem::path path);

    /// Moves the findings and the summary files of an earlier run to earlier/N.
    void archive_previous_run();

    void save_finding(const Finding& finding) override;
    void remove_finding(const std::string& id) override;
    void save_checkpoint(const Run& run) override;

    /// Writes the final version of every report.
    void finish(const Run& run);

private:
    std::filesystem::path path_;
    DirectoryLock lock_;
};

}  // namespace rayfuzz
