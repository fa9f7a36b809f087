// The data that the reproducer templates are rendered with.
#pragma once

#include "base/json.h"
#include "reports/events.h"
#include "shaders/emitters/emit.h"
#include "shaders/specialization/specialize.h"

namespace rayfuzz::reproducers {

/// The buffers and builds of a Vulkan or D3D12 reproducer.
Json make_scene_data(const Case& scene, Profile profile);

/// The instances of the TLAS after its last update, or before it if `is_initial`.
Json make_instance_data(const Case& scene, Profile profile, bool is_initial);

/// The pipeline of `specialized` with its libraries and shader tables. `sources` are its shaders.
Json make_pipeline_data(const Case& scene, const shaders::SpecializedProgram& specialized,
                        std::span<const shaders::ShaderSource> sources);

/// The events and outcomes that a reproducer compares its log with.
Json make_log_data(const RayComparison& comparison, const shaders::PipelineShape& shape);

/// Everything that the Embree reproducer needs.
Json make_embree_data(const RayComparison& comparison);

}  // namespace rayfuzz::reproducers
