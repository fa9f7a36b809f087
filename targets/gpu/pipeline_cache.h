#pragma once

#include <list>
#include <memory>

#include "targets/gpu/pipeline.h"

namespace rayfuzz::gpu {

/// Keeps the most recently used pipelines. A campaign returns to base programs all the time but never to an earlier
/// generated one, so each kind has its own capacity.
class PipelineCache {
public:
    static constexpr std::size_t base_program_capacity = 24;
    static constexpr std::size_t generated_program_capacity = 3;

    /// Returns null if no pipeline serves `request`. Otherwise marks that pipeline as the most recently used.
    std::shared_ptr<const Pipeline> find(const shaders::ProgramRequest& request);
    bool contains(const shaders::ProgramRequest& request) const;
    void insert(const shaders::ProgramRequest& request, std::shared_ptr<const Pipeline> pipeline);

private:
    struct Entry {
        shaders::ProgramRequest request;
        std::shared_ptr<const Pipeline> pipeline;
    };

    std::list<Entry> entries_;  ///< The most recently used is first.
};

}  // namespace rayfuzz::gpu
