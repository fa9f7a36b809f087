#pragma once

#include "campaign/run.h"

namespace rayfuzz {

/// Persists a run while it is in progress.
class RunStorage {
public:
    virtual ~RunStorage() = default;
    virtual void save_finding(const Finding& finding) = 0;
    virtual void remove_finding(const std::string& id) = 0;
    virtual void save_checkpoint(const Run& run) = 0;
};

/// Stores nothing, for callers that need only the returned run.
class NullRunStorage final : public RunStorage {
public:
    void save_finding(const Finding& /*finding*/) override {}
    void remove_finding(const std::string& /*id*/) override {}
    void save_checkpoint(const Run& /*run*/) override {}
};

}  // namespace rayfuzz
