#include "targets/gpu/dispatch_plan.h"

#include <cmath>

namespace rayfuzz::gpu {
namespace {

constexpr std::uint32_t divide_up(std::uint32_t dividend, std::uint32_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

}  // namespace

DispatchPlan::DispatchPlan(std::span<const Case> cases, std::span<const std::shared_ptr<const Pipeline>> pipelines) {
    // A scene's contributions are offset by the records of the earlier scenes of its dispatch, and must fit 24 bits.
    constexpr std::uint32_t max_record_count = 1U << 22;
    tables.reserve(cases.size());
    std::uint32_t record_count = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
        const Case& scene = cases[i];
        const ShaderTable& table = tables.emplace_back(scene);
        if (i == 0 || pipelines[i] != pipelines[i - 1] || pipelines[i]->binds_single_tlas() ||
            scene.dispatch != cases[i - 1].dispatch || record_count + table.size() > max_record_count) {
            groups.push_back({.first_scene = i, .first_ray = ray_count, .pipeline = pipelines[i].get()});
            record_count = 0;
        }
        scenes.push_back({&scene, &table, record_count});
        record_count += static_cast<std::uint32_t>(table.size());
        ++groups.back().scene_count;
        groups.back().ray_count += static_cast<std::uint32_t>(scene.rays.size());
        ray_count += static_cast<std::uint32_t>(scene.rays.size());
    }
}

std::array<std::uint32_t, 3> get_launch_grid(const Dispatch& dispatch, std::uint32_t ray_count) {
    if (dispatch.dimensions == 1) return {ray_count, 1, 1};
    const std::uint32_t width = std::min(61U, divide_up(ray_count, 2 * dispatch.dimensions - 2));
    const std::uint32_t rows = divide_up(ray_count, width);
    const std::uint32_t height = dispatch.dimensions == 2 ? rows : std::min(3U, divide_up(rows, 2));
    return {width, height, divide_up(rows, height)};
}

std::array<std::uint32_t, 3> get_launch_grid(const Dispatch& dispatch, std::uint32_t ray_count,
                                             const shaders::PipelineShape& shape) {
    if (shape.launch_stage == ShaderStage::vertex) return {ray_count, 1, 1};
    const auto [width, height, depth] = get_launch_grid(dispatch, ray_count);
    constexpr std::uint32_t max_workgroup_count = 65535;
    const bool has_too_many_workgroups =
        shape.launch_stage == ShaderStage::compute &&
        std::max({divide_up(width, shape.workgroup_size), height, depth}) > max_workgroup_count;
    if (shape.launch_stage != ShaderStage::fragment && !has_too_many_workgroups) return {width, height, depth};
    const auto side = static_cast<std::uint32_t>(std::ceil(std::sqrt(ray_count)));
    return {side, divide_up(ray_count, side), 1};
}

}  // namespace rayfuzz::gpu
