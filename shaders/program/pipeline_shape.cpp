#include "shaders/program/pipeline_shape.h"

namespace rayfuzz::shaders {

std::vector<std::uint32_t> find_groups(const PipelineShape& shape, GroupRole role) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t i = 0; i < shape.groups.size(); ++i) {
        if (shape.groups[i].role == role) indices.push_back(i);
    }
    return indices;
}

std::optional<std::uint32_t> find_hit_group(const PipelineShape& shape, const HitGroupKey& key, std::uint32_t record) {
    const auto has_key = [&](const ShaderGroup& group) { return group.role == GroupRole::hit && group.key == key; };
    const auto count = static_cast<std::uint32_t>(std::ranges::count_if(shape.groups, has_key));
    for (std::uint32_t i = 0, match_count = 0; i < shape.groups.size(); ++i) {
        if (has_key(shape.groups[i]) && match_count++ == record % count) return i;
    }
    return std::nullopt;
}

std::vector<std::string> get_entry_point_names(const PipelineShape& shape) {
    std::vector<std::string> names = shape.stages;
    for (const ShaderGroup& group : shape.groups) {
        for (const std::string* name : {&group.general, &group.any_hit, &group.closest_hit, &group.intersection}) {
            if (!name->empty() && std::ranges::count(names, *name) == 0) names.push_back(*name);
        }
    }
    return names;
}

}  // namespace rayfuzz::shaders
