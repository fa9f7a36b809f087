// Divides a batch into dispatches, and lays out their shader tables and launch grids.
#pragma once

#include <memory>

#include "shaders/program/script.h"
#include "targets/gpu/pipeline.h"

namespace rayfuzz::gpu {

/// Consecutive scenes that one launch traces.
struct DispatchGroup {
    std::size_t first_scene = 0, scene_count = 0;
    std::uint32_t first_ray = 0, ray_count = 0;
    const Pipeline* pipeline = nullptr;
    ShaderTables tables;
};

/// It refers to its cases and their pipelines, which must outlive it.
struct DispatchPlan {
    /// `pipelines` has one element for each case.
    DispatchPlan(std::span<const Case> cases, std::span<const std::shared_ptr<const Pipeline>> pipelines);
    DispatchPlan(const DispatchPlan&) = delete;
    DispatchPlan& operator=(const DispatchPlan&) = delete;

    std::vector<ShaderTable> tables;
    std::vector<shaders::ScriptScene> scenes;  ///< They point into `tables`.
    std::vector<DispatchGroup> groups;
    std::uint32_t ray_count = 0;
};

/// Returns a width, height and depth that cover `ray_count` rays. The maximum width is odd, so that the last wave of a
/// row is partly inactive.
std::array<std::uint32_t, 3> get_launch_grid(const Dispatch& dispatch, std::uint32_t ray_count);

/// Returns the same, unless the launch stage of `shape` needs another grid.
std::array<std::uint32_t, 3> get_launch_grid(const Dispatch& dispatch, std::uint32_t ray_count,
                                             const shaders::PipelineShape& shape);

}  // namespace rayfuzz::gpu
