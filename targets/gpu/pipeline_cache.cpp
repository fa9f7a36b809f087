#include "targets/gpu/pipeline_cache.h"

namespace rayfuzz::gpu {

std::shared_ptr<const Pipeline> PipelineCache::find(const shaders::ProgramRequest& request) {
    const auto found = std::ranges::find(entries_, request, &Entry::request);
    if (found == entries_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, found);
    return found->pipeline;
}

bool PipelineCache::contains(const shaders::ProgramRequest& request) const {
    return std::ranges::count(entries_, request, &Entry::request) > 0;
}

void PipelineCache::insert(const shaders::ProgramRequest& request, std::shared_ptr<const Pipeline> pipeline) {
    entries_.push_front({request, std::move(pipeline)});
    std::size_t base_count = 0;
    std::size_t generated_count = 0;
    entries_.remove_if([&](const Entry& entry) {
        return entry.request.program.transformations.empty() ? ++base_count > base_program_capacity
                                                             : ++generated_count > generated_program_capacity;
    });
}

}  // namespace rayfuzz::gpu
